// How the interpreter holds a value in the lanes of a wave, and what an operation is given.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "gcnc/ir/function.h"
#include "gcnc/sim/interpreter/interpreter.h"
#include "gcnc/support/bits.h"

namespace gcnc::sim {

// Up to 64 bits, and which of them are undefined.
struct Cell {
  bool operator==(const Cell&) const = default;

  uint64_t bits = 0;
  uint64_t undefined = 0;
};

inline constexpr uint64_t kAllBits = ~uint64_t{0};
inline constexpr Cell kJunk{0xa5c396e1d2b4785b, kAllBits};

// The numbers of the set bits of a mask, as a range.
class LaneSet {
 public:
  explicit LaneSet(uint64_t mask) : mask_(mask) {}

  uint64_t mask() const { return mask_; }
  bool contains(unsigned lane) const { return lane < 64 && (mask_ >> lane & 1) != 0; }
  unsigned first() const { return std::countr_zero(mask_); }

  LaneSet begin() const { return *this; }
  static LaneSet end() { return LaneSet(0); }
  unsigned operator*() const { return first(); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const LaneSet&) const = default;

 private:
  uint64_t mask_;
};

// A view of one value in every lane. Bits past its width are zero and defined.
struct LaneValues {
  unsigned words() const { return (bits + 63) / 64; }
  unsigned count() const { return bits / elementBits; }
  Cell* of(unsigned lane) const { return cells + size_t{lane} * stride; }
  // For a value of at most 64 bits.
  Cell get(unsigned lane) const { return *of(lane); }
  void set(unsigned lane, Cell cell) const {
    *of(lane) = {cell.bits & lowBits(bits), cell.undefined & lowBits(bits)};
  }

  // `width` is 1 to 64.
  Cell field(unsigned lane, unsigned offset, unsigned width) const {
    const Cell* cell = of(lane) + offset / 64;
    const unsigned shift = offset % 64;
    Cell result{cell->bits >> shift, cell->undefined >> shift};
    if (shift + width > 64) {
      result.bits |= cell[1].bits << (64 - shift);
      result.undefined |= cell[1].undefined << (64 - shift);
    }
    return {result.bits & lowBits(width), result.undefined & lowBits(width)};
  }
  void setField(unsigned lane, unsigned offset, unsigned width, Cell value) const {
    const auto blend = [](Cell& cell, uint64_t mask, Cell with) {
      cell.bits ^= (cell.bits ^ with.bits) & mask;
      cell.undefined ^= (cell.undefined ^ with.undefined) & mask;
    };
    Cell* cell = of(lane) + offset / 64;
    const unsigned shift = offset % 64;
    blend(*cell, lowBits(width) << shift, {value.bits << shift, value.undefined << shift});
    if (shift + width > 64) {
      blend(cell[1], lowBits(shift + width - 64),
            {value.bits >> (64 - shift), value.undefined >> (64 - shift)});
    }
  }

  void copyField(unsigned lane, unsigned offset, const LaneValues& from, unsigned fromLane,
                 unsigned fromOffset, unsigned width) const {
    for (unsigned done = 0; done < width; done += 64) {
      const unsigned step = std::min(width - done, 64U);
      setField(lane, offset + done, step, from.field(fromLane, fromOffset + done, step));
    }
  }
  void fillField(unsigned lane, unsigned offset, unsigned width, Cell pattern) const {
    for (unsigned done = 0; done < width; done += 64)
      setField(lane, offset + done, std::min(width - done, 64U), pattern);
  }
  // From a value of the same width.
  void copy(unsigned lane, const LaneValues& from, unsigned fromLane) const {
    for (unsigned i = 0; i < words(); ++i) of(lane)[i] = from.of(fromLane)[i];
  }
  void fill(unsigned lane, Cell pattern) const { fillField(lane, 0, bits, pattern); }
  void markUndefined(unsigned lane) const {
    for (unsigned i = 0; i < words(); ++i) of(lane)[i].undefined = lowBits(bits - 64 * i);
  }

  // An element as an integer of wide_integer.h. Sets `isUndefined` if any of its bits is.
  template <typename Int>
  Int element(unsigned lane, unsigned index, bool& isUndefined) const {
    if (elementBits <= 64) {
      const Cell cell =
          bits == elementBits ? get(lane) : field(lane, index * elementBits, elementBits);
      isUndefined |= cell.undefined != 0;
      return Int{cell.bits};
    }
    Int result{0};
    for (unsigned done = 0; done < elementBits; done += 64) {
      const Cell cell = field(lane, index * elementBits + done, std::min(elementBits - done, 64U));
      isUndefined |= cell.undefined != 0;
      result = result | Int{cell.bits} << done;
    }
    return result;
  }
  template <typename Int>
  void setElement(unsigned lane, unsigned index, const Int& value, bool isUndefined) const {
    const uint64_t undefined = isUndefined ? kAllBits : 0;
    if (bits == elementBits && bits <= 64)
      return set(lane, {static_cast<uint64_t>(value), undefined});
    for (unsigned done = 0; done < elementBits; done += 64) {
      setField(lane, index * elementBits + done, std::min(elementBits - done, 64U),
               {static_cast<uint64_t>(value >> done), undefined});
    }
  }

  Cell* cells = nullptr;  // null for an operand that is no value
  unsigned stride = 0;    // zero if all lanes share their cells
  unsigned bits = 0;
  unsigned elementBits = 0;
};

// One execution of an instruction with at most two results and four values among its operands.
struct Step {
  const ir::Inst& inst;
  LaneSet lanes;
  std::array<LaneValues, 2> out;
  std::array<LaneValues, 4> in;
  const InterpreterOptions& options;
  ir::FloatMode floatMode;
  bool isLegalized;  // shifts mask their amount, and conversions saturate
  bool& isInexact;
};

// Each of these is false if the operation is not one of its own.
bool runIntegerOperation(const Step& step);
bool runFloatOperation(const Step& step);
bool runHardwareOperation(const Step& step);
bool runCrossLaneOperation(const Step& step);
bool runSubgroupOperation(const Step& step);

// The value that an atomic operation leaves in memory.
Cell combineFloats(AtomicOp op, unsigned width, Cell old, Cell operand, ir::FloatMode mode);

}  // namespace gcnc::sim
