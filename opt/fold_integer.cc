#include <bit>

#include "gcnc/opt/fold.h"
#include "gcnc/opt/predicates.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {
namespace {

using namespace ir;

std::optional<uint64_t> foldUnary(Op op, uint64_t a, unsigned width) {
  const int64_t signedA = signExtend(a, width);
  switch (op) {
    case Op::Freeze:
    case Op::Bitcast:
    case Op::Trunc:
    case Op::ZExt:
    case Op::PtrToInt:
    case Op::IntToPtr: return a;
    case Op::AnyExt:  // small negative numbers stay inline constants
    case Op::SExt: return signedA;
    case Op::Abs: return signedA < 0 ? -a : a;
    case Op::Ctlz:
    case Op::CtlzZeroUndef: return width - std::bit_width(a);
    case Op::Cttz:
    case Op::CttzZeroUndef: return a == 0 ? width : std::countr_zero(a);
    case Op::Ctpop: return std::popcount(a);
    case Op::FindHighBit: return a == 0 ? UINT32_MAX : width - std::bit_width(a);
    case Op::FindLowBit: return a == 0 ? UINT32_MAX : std::countr_zero(a);
    default: return std::nullopt;
  }
}

std::optional<uint64_t> foldDivision(Op op, uint64_t a, uint64_t b, unsigned width) {
  if (b == 0) return std::nullopt;
  if (op == Op::UDiv) return a / b;
  if (op == Op::URem) return a % b;
  const int64_t divisor = signExtend(b, width);
  if (divisor == -1) return op == Op::SDiv ? -a : 0;  // would trap on the host for the least number
  return op == Op::SDiv ? signExtend(a, width) / divisor : signExtend(a, width) % divisor;
}

std::optional<uint64_t> foldBinary(const Inst& inst, uint64_t a, uint64_t b, unsigned width) {
  const int64_t signedA = signExtend(a, width);
  const int64_t signedB = signExtend(b, width);
  switch (inst.op) {
    case Op::Add:
    case Op::PtrAdd: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::UMulH: return static_cast<uint64_t>(static_cast<unsigned __int128>(a) * b >> width);
    case Op::SMulH: return static_cast<uint64_t>(__int128{signedA} * signedB >> width);
    case Op::UDiv:
    case Op::SDiv:
    case Op::URem:
    case Op::SRem: return foldDivision(inst.op, a, b, width);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    // In legal code the hardware masks the amount; elsewhere any answer will do.
    case Op::Shl: return a << (b % width);
    case Op::LShr: return a >> (b % width);
    case Op::AShr: return signedA >> (b % width);
    case Op::SMin: return signedA < signedB ? a : b;
    case Op::SMax: return signedA > signedB ? a : b;
    case Op::UMin: return a < b ? a : b;
    case Op::UMax: return a > b ? a : b;
    case Op::USubSat: return a > b ? a - b : 0;
    case Op::ICmp: return holds(inst.intPredicate(), a, b, width);
    default: return std::nullopt;
  }
}

std::optional<uint64_t> foldTernary(Op op, uint64_t a, uint64_t b, uint64_t c, unsigned width) {
  const unsigned amount = c % width;
  switch (op) {
    case Op::FShl: return amount == 0 ? a : a << amount | b >> (width - amount);
    case Op::FShr: return amount == 0 ? b : a << (width - amount) | b >> amount;
    case Op::Ubfe:
    case Op::Sbfe:
      if (c == 0 || c >= width || b + c > width) return std::nullopt;
      return op == Op::Ubfe ? a >> b & lowBits(c) : signExtend(a >> b, c);
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<uint64_t> foldInteger(const Function& fn, const Inst& inst, unsigned width) {
  const auto operand = [&](unsigned index) { return fn.defOf(inst.use(index)).aux; };
  if (inst.op == Op::SExtInReg) return signExtend(operand(0), inst.immediate(1));
  const unsigned sourceWidth = fn.typeOf(inst.use(0)).bits();
  if (inst.useCount == 1) return foldUnary(inst.op, operand(0), sourceWidth);
  if (!inst.uses().back().isValue()) return std::nullopt;
  if (inst.useCount == 2) return foldBinary(inst, operand(0), operand(1), sourceWidth);
  if (inst.useCount == 3) return foldTernary(inst.op, operand(0), operand(1), operand(2), width);
  return std::nullopt;
}

}  // namespace gcnc::opt
