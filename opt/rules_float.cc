// Rules for floats. Without a flag's leave, a rewrite changes at most which NaN comes out.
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

}  // namespace

Value simplifySign(Rewriter& r, const Candidate& c) {
  const Inst& def = r.fn.defOf(c[0]);
  if (def.op == Op::FNeg)
    return c.inst.op == Op::FNeg ? def.use(0) : r.make(Op::FAbs, c.type, {def.use(0)});
  return def.op == Op::FAbs && c.inst.op == Op::FAbs ? c[0] : Value{};
}

// x * 1, x + -0 and x - 0 only make x canonical. Legal code may be using them for just that.
Value simplifyFloatIdentity(Rewriter& r, const Candidate& c) {
  const std::optional<uint64_t> bits = r.fn.constantOf(c[1]);
  if (!bits) return {};
  const uint64_t sign = uint64_t{1} << (c.width - 1);
  const Op op = c.inst.op;
  const uint64_t identity = op == Op::FMul ? oneOf(c.width) : op == Op::FAdd ? sign : 0;
  const bool isOtherZero = op != Op::FMul && *bits == (identity ^ sign);
  if (*bits != identity && !(isOtherZero && c.inst.has(kNoSignedZeros))) return {};
  const Inst& source = r.fn.defOf(c[0]);
  const bool isCanonical = givesCanonical(source.op) && isPure(source);
  return isCanonical || (!r.isLegal && keepsDenormals(r.fn, c.width)) ? c[0] : Value{};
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
