#include "gcnc/legalizer/known.h"

#include <algorithm>
#include <bit>

namespace gcnc::legalizer {
namespace {

using ir::Function;
using ir::Value;

constexpr unsigned kSearchDepth = 4;

unsigned widthOf(const Function& fn, Value value, bool isSigned, unsigned depth);

// Both return the whole width if the instruction proves nothing.
unsigned unsignedWidthOfResult(const Function& fn, const Inst& def, unsigned bits, unsigned depth) {
  const auto of = [&](unsigned index) { return widthOf(fn, def.use(index), false, depth); };
  const auto amount = [&] {
    return std::min<uint64_t>(fn.constantOf(def.use(1)).value_or(0), bits);
  };
  switch (def.op) {
    case Op::ZExt:
    case Op::Trunc: return of(0);
    case Op::And:
    case Op::UMin: return std::min(of(0), of(1));
    case Op::Or:
    case Op::Xor:
    case Op::UMax: return std::max(of(0), of(1));
    case Op::Select: return std::max(of(1), of(2));
    case Op::Add: return std::max(of(0), of(1)) + 1;
    case Op::Mul: return of(0) + of(1);
    case Op::Shl: return fn.isConstant(def.use(1)) ? of(0) + amount() : bits;
    case Op::LShr: return std::max<int>(static_cast<int>(of(0) - amount()), 0);
    case Op::UMulH: return std::max(of(0) + of(1), bits) - bits;
    case Op::ZExtLoad: return def.mark == kUndecidedExtension ? bits : def.access().narrowBytes * 8;
    case Op::Merge: return def.useCount == 2 && fn.constantOf(def.use(1)) == 0 ? of(0) : bits;
    default: return bits;
  }
}

unsigned signedWidthOfResult(const Function& fn, const Inst& def, unsigned bits, unsigned depth) {
  const auto of = [&](unsigned index) { return widthOf(fn, def.use(index), true, depth); };
  switch (def.op) {
    case Op::SExt:
    case Op::Trunc: return of(0);
    case Op::SExtInReg: return def.immediate(1);
    case Op::SExtLoad: return def.access().narrowBytes * 8;
    case Op::SMin:
    case Op::SMax: return std::max(of(0), of(1));
    case Op::Select: return std::max(of(1), of(2));
    case Op::Add:
    case Op::Sub: return std::max(of(0), of(1)) + 1;
    case Op::AShr: {
      const uint64_t amount = fn.constantOf(def.use(1)).value_or(0);
      return amount < bits ? bits - amount : bits;
    }
    default: return unsignedWidthOfResult(fn, def, bits, depth) + 1;
  }
}

unsigned widthOf(const Function& fn, Value value, bool isSigned, unsigned depth) {
  const ir::ValueInfo& info = fn.info(value);
  const unsigned bits = info.type.bits();
  if (info.type.isVector()) return bits;
  const unsigned unsignedBits = bits - info.facts.leadingZeros;
  const unsigned recorded =
      isSigned ? std::min(bits - info.facts.signCopies, unsignedBits + 1) : unsignedBits;
  if (depth == 0) return recorded;
  const auto ofResult = isSigned ? signedWidthOfResult : unsignedWidthOfResult;
  return std::min(recorded, ofResult(fn, *info.def, bits, depth - 1));
}

LowBits lowBitsOfResult(Op op, LowBits a, LowBits b) {
  const unsigned count = std::min(a.count, b.count);
  switch (op) {
    case Op::Add: return {count, a.bits + b.bits};
    case Op::And: return {count, a.bits & b.bits};
    case Op::Or: return {count, a.bits | b.bits};
    default: return {std::min<unsigned>(count, std::countr_zero(a.bits ^ b.bits)), a.bits};
  }
}

LowBits lowBitsOf(const Function& fn, ir::Operand operand, unsigned depth) {
  if (!operand.isValue()) return {};  // a phi may not be filled in yet
  const Inst& def = fn.defOf(operand.value());
  if (def.op == Op::Constant) return {32, def.aux};
  const LowBits recorded{fn.info(operand.value()).facts.trailingZeros};
  const bool isTracked =
      def.op == Op::Add || def.op == Op::And || def.op == Op::Or || def.op == Op::Phi;
  if (depth == 0 || !isTracked || def.useCount != 2) return recorded;
  const LowBits found = lowBitsOfResult(def.op, lowBitsOf(fn, def.uses()[0], depth - 1),
                                        lowBitsOf(fn, def.uses()[1], depth - 1));
  return found.count > recorded.count ? found : recorded;
}

bool isSignalingNaN(uint64_t bits, unsigned width) {
  const unsigned mantissaBits = width == 16 ? 10 : width == 32 ? 23 : 52;
  const uint64_t infinity = lowBits(width - 1) & ~lowBits(mantissaBits);
  const uint64_t magnitude = bits & lowBits(width - 1);
  return magnitude > infinity && (magnitude >> (mantissaBits - 1) & 1) == 0;
}

bool maybeSignaling(const Function& fn, Value value, unsigned depth) {
  const Inst& def = fn.defOf(value);
  const auto of = [&](unsigned index) {
    return depth == 0 || maybeSignaling(fn, def.use(index), depth - 1);
  };
  switch (def.op) {
    case Op::Constant: return isSignalingNaN(def.aux, fn.typeOf(value).bits());
    case Op::FNeg:
    case Op::FAbs:
    case Op::FCopySign: return of(0);
    case Op::Select: return of(1) || of(2);
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::Fma:
    case Op::FMad:
    case Op::FCanonicalize:
    case Op::FMinHw:
    case Op::FMaxHw:
    case Op::FPExt:
    case Op::FPTrunc:
    case Op::SIToFP:
    case Op::UIToFP:
    case Op::FLdexp:
    case Op::FFloor:
    case Op::FCeil:
    case Op::FTrunc:
    case Op::FRint:
    case Op::Rcp:
    case Op::Rsq:
    case Op::SqrtHw:
    case Op::Exp2Hw:
    case Op::Log2Hw:
    case Op::SinHw:
    case Op::CosHw:
    case Op::DivFixup: return false;
    default: return true;
  }
}

}  // namespace

unsigned unsignedWidth(Int x) { return widthOf(x.builder->fn, x.value, false, kSearchDepth); }
unsigned signedWidth(Int x) { return widthOf(x.builder->fn, x.value, true, kSearchDepth); }

LowBits knownLowBits(Int x) {
  const LowBits known = lowBitsOf(x.builder->fn, x, kSearchDepth);
  return {known.count, known.bits & lowBits(known.count)};
}

bool maybeSignaling(Float x) { return maybeSignaling(x.builder->fn, x.value, kSearchDepth); }

bool maybeDenormal(Float x) {
  const Op op = x.def().op;
  return op != Op::FPExt && op != Op::SIToFP && op != Op::UIToFP && op != Op::FrexpMant;
}

}  // namespace gcnc::legalizer
