// Integer casts, and doing an operation at a greater width.
#include <algorithm>

#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

// Repeats `inst` with each operand whose signature has `letter` passed through `widen`.
template <typename Widen>
Expr repeatWider(Rewriter& r, const Inst& inst, char letter, Type wide, uint16_t flags,
                 Widen widen) {
  const std::string_view signature = signatureOf(inst.op);
  const std::string_view letters = signature.substr(inst.defCount + 1);
  std::array<ir::Operand, 3> uses;
  for (unsigned i = 0; i < inst.useCount; ++i)
    uses[i] = letters[i] == letter ? ir::Operand(widen(r.operand(inst, i))) : inst.uses()[i];
  return r.emit(inst.op, signature[0] == letter ? wide : r.resultType(inst),
                std::span<const ir::Operand>(uses.data(), inst.useCount), inst.aux, flags);
}

Expr widenInteger(Rewriter& r, const Inst& inst, Op extension) {
  const Type wide = widened(r.operand(inst, 0).type());
  // What the flags promise of the old width says nothing of the junk above it.
  const uint16_t flags = extension == Op::AnyExt ? 0 : inst.flags & ir::kExact;
  const Int result =
      repeatWider(r, inst, 'T', wide, flags, [&](Int x) { return resize(extension, x, wide); });
  return trunc(result, r.resultType(inst));
}

}  // namespace

Expr widenWithJunk(Rewriter& r, const Inst& inst) { return widenInteger(r, inst, Op::AnyExt); }
Expr widenWithZeros(Rewriter& r, const Inst& inst) { return widenInteger(r, inst, Op::ZExt); }
Expr widenWithSign(Rewriter& r, const Inst& inst) { return widenInteger(r, inst, Op::SExt); }

Expr widenCompare(Rewriter& r, const Inst& inst) {
  return widenInteger(r, inst, inst.intPredicate() >= IntPredicate::Sgt ? Op::SExt : Op::ZExt);
}

// f32 has more than twice the digits of f16, so one basic operation rounded twice is still right.
Expr widenHalf(Rewriter& r, const Inst& inst) {
  const Float result =
      repeatWider(r, inst, 'F', s32, inst.flags, [](Float x) { return convertFloat(x, s32); });
  return convertFloat(result, r.resultType(inst));
}

// A register keeps its bits, so only a value that gets no register needs to be pinned down.
Expr lowerFreeze(Rewriter& r, const Inst& inst) {
  const Expr x = r.operand(inst, 0);
  const auto isUndef = [&](Expr piece) { return r.fn.isUndef(piece.value); };
  if (x.bits() <= 32 && isUndef(x)) return r.expr(r.fn.constant(x.type(), 0));
  if (x.bits() <= 32 && !x.type().isVector()) return x;

  const Words words = r.words(x);
  const std::span<Int> frozen = r.array<Int>(words.size());
  std::replace_copy_if(words.begin(), words.end(), frozen.begin(), isUndef, r.constant(s32, 0));
  // The elements of `x` may be undefined too, so its replacement must be a new value.
  const Pieces elements = x.type().isVector() ? r.knownElements(x) : Pieces();
  if (std::any_of(elements.begin(), elements.end(), isUndef))
    return r.emitLegal(Op::Copy, x.type(), {r.fromWords(frozen, x.type())});
  return std::any_of(words.begin(), words.end(), isUndef) ? r.fromWords(frozen, x.type()) : x;
}

Expr lowerTruncToBool(Rewriter& r, const Inst& inst) {
  return ne(r.extendInWord(Op::ZExt, r.words(r.operand(inst, 0))[0], 1), 0);
}

Expr lowerBoolExtension(Rewriter& r, const Inst& inst) {
  const Op extension = inst.op == Op::SExt ? Op::SExt : Op::ZExt;
  return resize(inst.op, resize(extension, r.operand(inst, 0), s32), r.resultType(inst));
}

Expr lowerExtension(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  const Type type = r.resultType(inst);
  const Words source = r.words(x);
  const size_t last = source.size() - 1;
  const Int top = r.extendInWord(inst.op, source[last], x.bits() - 32 * last);
  if (last == 0 && type.bits() <= 64) return trunc(resize(inst.op, top, widened(type)), type);

  const std::span<Int> words = r.array<Int>(type.dwords());
  std::copy(source.begin(), source.end(), words.begin());
  words[last] = top;
  if (words.size() > source.size()) {
    std::ranges::fill(words.subspan(source.size()),
                      inst.op == Op::SExt ? signMask(top) : r.constant(s32, 0));
  }
  return r.fromWords(words, type);
}

Expr lowerSExtInReg(Rewriter& r, const Inst& inst) {
  const Int x = r.operand(inst, 0);
  return sext(trunc(x, Type::scalar(inst.immediate(1))), x.type());
}

Expr lowerUnsignedResize(Rewriter& r, const Inst& inst) {
  return zext(r.operand(inst, 0), r.resultType(inst));
}

}  // namespace gcnc::legalizer
