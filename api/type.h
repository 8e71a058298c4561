// The type of a value. A type is a size and a shape: the operation says whether it is a float.
#pragma once

#include <cstdint>

namespace gcnc {

// Numbered as in LLVM's AMDGPU target.
enum class AddressSpace : uint8_t {
  Flat = 0,
  Global = 1,
  Local = 3,  // LDS
  Constant = 4,
  Private = 5,     // scratch
  Constant32 = 6,  // a 32-bit pointer to constant memory; an option gives the upper half
};

// In registers and in memory a vector's elements are packed from bit 0 up, without padding.
class Type {
 public:
  static constexpr unsigned kMaxElementBits = 1024;
  static constexpr unsigned kMaxElements = 1024;

  // Not a valid type. Factories return it for a width or count that is zero or over the limit.
  constexpr Type() = default;

  static constexpr Type scalar(unsigned bits) {
    return bits <= kMaxElementBits ? Type(bits, 0, 0) : Type();
  }
  static constexpr Type pointer(AddressSpace space) {
    const bool wide = space == AddressSpace::Flat || space == AddressSpace::Global ||
                      space == AddressSpace::Constant;
    return {wide ? 64U : 32U, 0, static_cast<unsigned>(space) + 1};
  }
  // A vector of one element is that element.
  static constexpr Type vector(unsigned count, Type element) {
    if (count == 0 || count > kMaxElements || !element.isValid() || element.isVector()) return {};
    return {element.elementBits_, count == 1 ? 0 : count, element.spacePlusOne_};
  }
  static constexpr Type i1() { return scalar(1); }
  static constexpr Type i8() { return scalar(8); }
  static constexpr Type i16() { return scalar(16); }
  static constexpr Type i32() { return scalar(32); }
  static constexpr Type i64() { return scalar(64); }
  static constexpr Type f16() { return scalar(16); }
  static constexpr Type f32() { return scalar(32); }
  static constexpr Type f64() { return scalar(64); }

  constexpr bool isValid() const { return elementBits_ != 0; }
  constexpr bool isVector() const { return count_ != 0; }
  // True for a vector of pointers too.
  constexpr bool isPointer() const { return spacePlusOne_ != 0; }
  constexpr AddressSpace addressSpace() const {
    return static_cast<AddressSpace>(spacePlusOne_ - 1);
  }
  constexpr unsigned count() const { return isVector() ? count_ : 1; }
  constexpr Type element() const { return {elementBits_, 0, spacePlusOne_}; }
  constexpr unsigned elementBits() const { return elementBits_; }
  constexpr unsigned bits() const { return elementBits() * count(); }
  constexpr unsigned bytes() const { return (bits() + 7) / 8; }
  constexpr unsigned dwords() const { return (bits() + 31) / 32; }

  constexpr bool operator==(const Type&) const = default;

 private:
  constexpr Type(unsigned elementBits, unsigned count, unsigned spacePlusOne)
      : elementBits_(elementBits), count_(count), spacePlusOne_(spacePlusOne) {}

  uint32_t elementBits_ : 16 = 0;
  uint32_t count_ : 12 = 0;
  uint32_t spacePlusOne_ : 4 = 0;
};

}  // namespace gcnc
