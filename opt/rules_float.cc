// Rules for floats. Without a flag's leave, a rewrite changes at most which NaN comes out.
#include <algorithm>
#include <array>
#include <utility>

#include "gcnc/opt/fold.h"
#include "gcnc/opt/rules.h"

namespace gcnc::opt {

using namespace ir;

namespace {

constexpr uint64_t oneOf(unsigned width) {
  return width == 16 ? 0x3c00 : width == 32 ? 0x3f80'0000 : 0x3ff0'0000'0000'0000;
}

bool keepsDenormals(const Function& fn, unsigned width) {
  const FloatMode& mode = fn.attributes.floatMode;
  return width == 32 ? mode.keepsDenormals32 : mode.keepsDenormals16And64;
}

// These never give a signalling NaN, nor a denormal that the mode would flush.
bool givesCanonical(Op op) {
  switch (op) {
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul:
    case Op::Fma:
    case Op::FMad:
    case Op::FCanonicalize:
    case Op::SIToFP:
    case Op::UIToFP: return true;
    default: return false;
  }
}

constexpr uint16_t kFreeAlgebra = kNoNaNs | kNoSignedZeros | kAllowContract | kAllowReassociation;

// Whether it may be rewritten as if floats were real numbers.
bool isLoose(const Rewriter& r, const Inst& inst) {
  return (inst.flags & kFreeAlgebra) == kFreeAlgebra && !r.isLegal;
}

// x * 1, x + -0 and x - 0 only make x canonical. Legal code may be using them for just that.
Value withoutIdentity(Rewriter& r, const Candidate& c) {
  const std::optional<uint64_t> bits = r.fn.constantOf(c[1]);
  if (!bits) return {};
  const uint64_t sign = uint64_t{1} << (c.width - 1);
  const Op op = c.inst.op;
  const uint64_t identity = op == Op::FMul ? oneOf(c.width) : op == Op::FAdd ? sign : 0;
  const bool isOtherZero = op != Op::FMul && *bits == (identity ^ sign);
  if (*bits != identity && !(isOtherZero && c.inst.has(kNoSignedZeros))) return {};
  const Inst& source = r.fn.defOf(c[0]);
  const bool isCanonical = givesCanonical(source.op) && isPure(source);
  return isCanonical || isLoose(r, c.inst) || (!r.isLegal && keepsDenormals(r.fn, c.width))
             ? c[0]
             : Value{};
}

// What the product of the first two operands comes to without a multiplication of its own.
Value cheaperProduct(Rewriter& r, const Candidate& c) {
  const std::optional<uint64_t> factor = r.fn.constantOf(c[1]);
  if (!factor) return {};
  const uint64_t sign = uint64_t{1} << (c.width - 1);
  if ((*factor & ~sign) == 0) return c[1];
  if (*factor == oneOf(c.width)) return c[0];
  if (*factor == (oneOf(c.width) | sign)) return r.make(Op::FNeg, c.type, {c[0]});
  const WithConstant inner = r.matchConstant(c[0], Op::FMul);
  if (!r.fn.isConstant(c[0]) && !(inner && isLoose(r, r.fn.defOf(c[0])))) return {};
  const Value first = inner ? r.fn.defOf(c[0]).use(1) : c[0];
  const Value both = r.make(Op::FMul, c.type, {first, c[1]});
  if (!r.fn.isConstant(both)) return {};
  return inner ? r.make(Op::FMul, c.type, {inner.value, both}, 0, c.inst.flags) : both;
}

// A dot product starts with a plain multiplication, which can take the addend for nothing. Only
// one that has just been computed moves, since its factors then stay alive until here.
Value addedAtStart(Rewriter& r, const Candidate& c, unsigned side) {
  constexpr unsigned kMaxTerms = 4;
  constexpr unsigned kMaxAge = 24;
  const std::span<Inst* const> placed = r.block().insts;
  const auto recent = placed.last(std::min<size_t>(placed.size(), kMaxAge));
  std::array<const Inst*, kMaxTerms> terms{};
  unsigned count = 0;
  for (Value rest = c[side]; count == 0 || terms[count - 1]->op != Op::FMul; ++count) {
    const Inst& term = r.fn.defOf(rest);
    if ((term.op != Op::FMulAdd && term.op != Op::FMul) || count == kMaxTerms ||
        !r.hasOneUse(rest) || !isLoose(r, term) || std::ranges::find(recent, &term) == recent.end())
      return {};
    terms[count] = &term;
    rest = term.uses().back().value();
  }
  // Selection fuses a lone product too, but two make a dot product that a later sum may extend.
  if (count == 1 && r.match(c[1 - side], Op::FMul) == nullptr) return {};
  const auto withSign = [&](Value value, unsigned operand) {
    return c.inst.op == Op::FSub && operand == 1 ? r.make(Op::FNeg, c.type, {value}) : value;
  };
  Value sum = withSign(c[1 - side], 1 - side);
  while (count-- > 0) {
    const Inst& term = *terms[count];
    sum = r.make(Op::FMulAdd, c.type, {term.use(0), withSign(term.use(1), side), sum}, 0,
                 c.inst.flags);
  }
  return sum;
}

// The signs cancel exactly, and an instruction without modifiers is shorter.
void cancelSigns(Rewriter& r, const Candidate& c) {
  const Inst* first = r.match(c[0], Op::FNeg);
  if (first == nullptr || !(r.fn.isConstant(c[1]) || r.match(c[1], Op::FNeg) != nullptr)) return;
  c.inst.uses()[1] = r.make(Op::FNeg, c.type, {c[1]});
  c.inst.uses()[0] = first->use(0);
}

}  // namespace

Value simplifySign(Rewriter& r, const Candidate& c) {
  const Inst& def = r.fn.defOf(c[0]);
  if (def.op == Op::FNeg)
    return c.inst.op == Op::FNeg ? def.use(0) : r.make(Op::FAbs, c.type, {def.use(0)});
  return def.op == Op::FAbs && c.inst.op == Op::FAbs ? c[0] : Value{};
}

Value simplifyFloatSum(Rewriter& r, const Candidate& c) {
  if (const Value same = withoutIdentity(r, c)) return same;
  if (!isLoose(r, c.inst)) return {};
  if (c.inst.op == Op::FSub && r.fn.constantOf(c[0]) == 0) return r.make(Op::FNeg, c.type, {c[1]});
  const Value sum = addedAtStart(r, c, 1);
  return sum ? sum : addedAtStart(r, c, 0);
}

Value simplifyFMul(Rewriter& r, const Candidate& c) {
  cancelSigns(r, c);
  return isLoose(r, c.inst) ? cheaperProduct(r, c) : withoutIdentity(r, c);
}

Value simplifyFMulAdd(Rewriter& r, const Candidate& c) {
  cancelSigns(r, c);
  if (!isLoose(r, c.inst)) return {};
  if (r.fn.constantOf(c[2]) == 0) return r.make(Op::FMul, c.type, {c[0], c[1]}, 0, c.inst.flags);
  const Value product = cheaperProduct(r, c);
  return product ? r.make(Op::FAdd, c.type, {product, c[2]}, 0, c.inst.flags) : Value{};
}

// Multiplying by a rounded reciprocal is off by 1.5 ulp at most.
Value simplifyFDiv(Rewriter& r, const Candidate& c) {
  const std::optional<uint64_t> divisor = r.fn.constantOf(c[1]);
  const std::optional<Reciprocal> factor = divisor ? reciprocalOf(*divisor, c.width) : std::nullopt;
  if (!factor || !(factor->isExact || c.inst.has(kAllowReciprocal | kRelaxedPrecision))) return {};
  return r.make(Op::FMul, c.type, c[0], factor->bits, c.inst.flags & ~kRelaxedPrecision);
}

Value simplifyFCanonicalize(Rewriter& r, const Candidate& c) {
  const Inst& source = r.fn.defOf(c[0]);
  return givesCanonical(source.op) && isPure(source) ? c[0] : Value{};
}

Value simplifyFCmp(Rewriter& r, const Candidate& c) {
  const FloatPredicate predicate = c.inst.floatPredicate();
  if (predicate == FloatPredicate::False || predicate == FloatPredicate::True)
    return r.fn.constant(s1, predicate == FloatPredicate::True);
  if (r.fn.isConstant(c[0]) && !r.fn.isConstant(c[1])) {
    constexpr uint64_t kGreater = 2;
    constexpr uint64_t kLess = 4;
    std::swap(c.inst.uses()[0], c.inst.uses()[1]);
    if (((c.inst.aux & kGreater) != 0) != ((c.inst.aux & kLess) != 0))
      c.inst.aux ^= kGreater | kLess;
  }
  return {};
}

}  // namespace gcnc::opt
