// The words of MIR, which printer and parser share.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gcnc/amdgcn/abi/machine_op.h"
#include "gcnc/ir/function.h"

namespace gcnc::mir {

using Words = std::span<const std::string_view>;

// The spellings of an enumeration, by value.
Words wordsOf(IntPredicate);
Words wordsOf(FloatPredicate);
Words wordsOf(Ordering);
Words wordsOf(Scope);
Words wordsOf(AtomicOp);
Words wordsOf(Bank);
Words wordsOf(ir::Convention);
Words wordsOf(ir::Extension);

// The spellings of Inst::flags, by bit.
Words flagWordsOf(ir::Op op);

// The inline constants from isa::kFirstFloatCode on.
Words inlineFloatWords();

std::optional<unsigned> indexOf(Words words, std::string_view word);

template <typename Enum>
std::string_view wordOf(Enum value) {
  return wordsOf(value)[static_cast<size_t>(value)];
}

template <typename Enum>
std::optional<Enum> enumNamed(std::string_view word) {
  const std::optional<unsigned> index = indexOf(wordsOf(Enum{}), word);
  return index ? std::optional(static_cast<Enum>(*index)) : std::nullopt;
}

// Without the dollar sign: sgpr0_sgpr1, vcc_lo, noreg.
std::string registerName(isa::Reg reg);
std::optional<isa::Reg> registerNamed(std::string_view name);

inline constexpr std::string_view kAtomicRmwPrefix = "G_ATOMICRMW_";
inline constexpr std::string_view kOwnSpaceSuffix = "one-as";

// Whether `aux` is a MemoryAccess.
constexpr bool hasMemoryOperand(ir::Op op) { return op >= ir::Op::Load && op <= ir::Op::ImageLod; }

struct ModifierField {
  std::string_view name;
  int32_t (*get)(const isa::Modifiers&);
  void (*set)(isa::Modifiers&, int32_t);
};
std::span<const ModifierField> modifierFields();

// Each of these calls `visit` with the key and the member of every field of a record.

template <typename Visitor>
void forEachField(ir::Attributes& attributes, Visitor visit) {
  visit("convention", attributes.convention);
  visit("keepsDenormals32", attributes.floatMode.keepsDenormals32);
  visit("keepsDenormals16And64", attributes.floatMode.keepsDenormals16And64);
  visit("ieee", attributes.floatMode.isIeee);
  visit("maxWorkgroupSize", attributes.maxWorkgroupSize);
  visit("workgroupSize", attributes.workgroupSize);
  visit("maxVgprs", attributes.maxVgprs);
  visit("maxSgprs", attributes.maxSgprs);
  visit("minWaves", attributes.minWaves);
  visit("exported", attributes.isExported);
  visit("weak", attributes.isWeak);
  visit("hidden", attributes.isHidden);
  visit("uniformWorkgroups", attributes.hasUniformWorkgroups);
  visit("runtimeServices", attributes.runtimeServices);
  visit("reservedInputs", attributes.reservedInputs);
  visit("constant32HighBits", attributes.constant32HighBits);
  visit("reservedLdsBytes", attributes.reservedLdsBytes);
  visit("reservedPixelInputs", attributes.reservedPixelInputs);
  visit("colorFormats", attributes.colorFormats);
  visit("readParameters", attributes.readParameters);
  visit("ownsExports", attributes.ownsExports);
  visit("userSgprs", attributes.userSgprs);
  visit("scratchAddressSgpr", attributes.scratchAddressSgpr);
  visit("scratchOffsetSgpr", attributes.scratchOffsetSgpr);
}

template <typename Visitor>
void forEachField(ir::Parameter& parameter, Visitor visit) {
  visit("name", parameter.name);
  visit("type", parameter.type);
  visit("bank", parameter.bank);
  visit("firstRegister", parameter.firstRegister);
  visit("float", parameter.isFloat);
  visit("extension", parameter.extension);
  visit("primitiveMask", parameter.isPrimitiveMask);
  visit("pixelInput", parameter.pixelInput);
  visit("pointeeSize", parameter.pointeeBytes);
  visit("pointeeAlignment", parameter.pointeeAlign);
  visit("offset", parameter.offset);
}

template <typename Visitor>
void forEachField(ir::StackObject& object, Visitor visit) {
  visit("size", object.bytes);
  visit("alignment", object.align);
}

template <typename Visitor>
void forEachField(ir::Global& global, Visitor visit) {
  visit("name", global.name);
  visit("addrspace", global.space);
  visit("size", global.bytes);
  visit("alignment", global.align);
  visit("data", global.data);
}

template <typename Visitor>
void forEachField(Type& variable, Visitor visit) {
  visit("type", variable);
}

// The key that says that a function has reached each stage after Generic.
inline constexpr std::array<std::string_view, 3> kStageKeys{"legalized", "regBankSelected",
                                                            "selected"};

}  // namespace gcnc::mir
