// Rules for putting values together, taking them apart and reading them as another type.
#include <array>

#include "gcnc/opt/rules.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {

using namespace ir;

namespace {

// These keep the work for each instruction constant.
constexpr unsigned kMaxSearchSteps = 16;
constexpr unsigned kMaxSearchedPieces = 64;
constexpr unsigned kMaxRebuiltElements = 16;

bool isConcatenation(const Inst& inst) {
  return inst.op == Op::Merge || inst.op == Op::BuildVector;
}

// Steps to the operand that holds the wanted bits, if there is one.
bool descend(const Rewriter& r, Value& whole, unsigned& offset, unsigned size) {
  const Inst& def = r.fn.defOf(whole);
  if (def.op == Op::Bitcast) {
    whole = def.use(0);
    return true;
  }
  if (def.op == Op::ZExt || def.op == Op::SExt || def.op == Op::AnyExt) {
    if (r.fn.typeOf(whole).isVector() || offset + size > r.widthOf(def.use(0))) return false;
    whole = def.use(0);
    return true;
  }
  if (def.op == Op::InsertElement) {
    const std::optional<uint64_t> index = r.fn.constantOf(def.use(2));
    if (!index || size != r.widthOf(def.use(1)) || offset % size != 0) return false;
    whole = def.use(*index == offset / size ? 1 : 0);
    if (*index == offset / size) offset = 0;
    return true;
  }
  if (!isConcatenation(def) || def.useCount > kMaxSearchedPieces) return false;
  // In legal code the pieces may differ in size.
  unsigned start = 0;
  for (const Operand& piece : def.uses()) {
    const unsigned end = start + r.widthOf(piece.value());
    if (offset >= start && offset + size <= end) {
      whole = piece.value();
      offset -= start;
      return true;
    }
    start = end;
  }
  return false;
}

Value mergeConstants(Rewriter& r, const Candidate& c) {
  uint64_t bits = 0;
  unsigned offset = 0;
  for (const Operand& piece : c.inst.uses()) {
    const std::optional<uint64_t> constant = r.fn.constantOf(piece.value());
    if (!constant) return {};
    bits |= *constant << offset;
    offset += r.widthOf(piece.value());
  }
  return r.fn.constant(c.type, bits);
}

// The value of which the operands are all the pieces, in order.
Value originOfPieces(const Rewriter& r, const Candidate& c) {
  const Inst& last = r.fn.defOf(c.inst.uses().back().value());
  if (last.op != Op::Unmerge && last.op != Op::ExtractElement) return {};
  const Value whole = last.use(0);
  if (r.widthOf(whole) != c.width) return {};
  for (unsigned n = 0; n < c.inst.useCount; ++n) {
    const Inst& def = r.fn.defOf(c[n]);
    const bool isPiece = def.op == Op::ExtractElement ? r.fn.constantOf(def.use(1)) == n
                         : def.op == Op::Trunc
                             ? n == 0 && c.inst.useCount == 2 && !r.fn.typeOf(whole).isVector()
                             : &def == &last && last.op == Op::Unmerge &&
                                   def.defCount == c.inst.useCount && def.def(n) == c[n];
    if (!isPiece || def.use(0) != whole) return {};
  }
  return whole;
}

}  // namespace

Value pieceOf(Rewriter& r, Value whole, unsigned offset, Type type) {
  const unsigned size = type.bits();
  const Value original = whole;
  unsigned steps = 0;
  while (steps++ < kMaxSearchSteps && r.widthOf(whole) != size) {
    if (!descend(r, whole, offset, size)) break;
  }
  const Inst& def = r.fn.defOf(whole);
  if (def.op == Op::Undef) return r.fn.undef(type);
  if (def.op == Op::Constant) return r.fn.constant(type, def.aux >> offset);
  if (r.widthOf(whole) == size) return r.reinterpret(whole, type);

  const Type wholeType = r.fn.typeOf(whole);
  if (!r.isSame(type, Type::scalar(size)) || !r.isSame(wholeType, Type::scalar(wholeType.bits())))
    return {};
  if (offset == 0) return whole != original ? r.make(Op::Trunc, type, {whole}) : Value{};
  if (size != 32 || offset != 32 || wholeType.bits() != 64) return {};
  if (r.factsOf(whole).leadingZeros >= 32) return r.fn.constant(type, 0);
  if (def.op == Op::SExt && r.widthOf(def.use(0)) == 32)
    return r.make(Op::AShr, s32, def.use(0), 31);
  return def.op == Op::AnyExt && r.widthOf(def.use(0)) <= 32 ? r.fn.undef(type) : Value{};
}

Value simplifyReinterpretation(Rewriter& r, const Candidate& c) {
  if (r.widthOf(c[0]) != c.width) return {};
  if (r.isSame(r.fn.typeOf(c[0]), c.type)) return c[0];
  const Inst& def = r.fn.defOf(c[0]);
  if (def.op == Op::Undef) return r.fn.undef(c.type);
  if (def.op == Op::Constant) return r.fn.constant(c.type, def.aux);
  const bool isChain = def.op == Op::Bitcast || def.op == Op::PtrToInt || def.op == Op::IntToPtr;
  return isChain && r.fn.typeOf(def.use(0)) == c.type ? def.use(0) : Value{};
}

Value simplifyMerge(Rewriter& r, const Candidate& c) {
  if (const Value constant = c.width <= 64 ? mergeConstants(r, c) : Value{}) return constant;
  if (const Value whole = originOfPieces(r, c)) return r.reinterpret(whole, c.type);
  if (c.inst.useCount != 2 || !r.isSame(c.type, s64) || !r.isSame(r.fn.typeOf(c[0]), s32))
    return {};
  if (r.fn.constantOf(c[1]) == 0) return r.make(Op::ZExt, s64, {c[0]});
  const WithConstant signs = r.matchConstant(c[1], Op::AShr);
  return signs.value == c[0] && signs.constant == 31 ? r.make(Op::SExt, s64, {c[0]}) : Value{};
}

Value simplifyExtractElement(Rewriter& r, const Candidate& c) {
  const std::optional<uint64_t> index = r.fn.constantOf(c[1]);
  if (!index || *index >= r.fn.typeOf(c[0]).count()) return {};
  return pieceOf(r, c[0], *index * c.width, c.type);
}

// A chain of insertions becomes one BuildVector.
Value simplifyInsertElement(Rewriter& r, const Candidate& c) {
  const std::optional<uint64_t> index = r.fn.constantOf(c[2]);
  const unsigned count = c.type.count();
  const Op source = r.fn.defOf(c[0]).op;
  if (!index || *index >= count || count > kMaxRebuiltElements ||
      (source != Op::BuildVector && source != Op::Undef && source != Op::Constant))
    return {};
  std::array<Operand, kMaxRebuiltElements> elements;
  for (unsigned n = 0; n < count; ++n) {
    elements[n] = n == *index ? c[1]
                  : source == Op::BuildVector
                      ? r.fn.defOf(c[0]).use(n)
                      : pieceOf(r, c[0], n * c.type.elementBits(), c.type.element());
  }
  return r.make(Op::BuildVector, c.type, std::span<const Operand>(elements.data(), count));
}

}  // namespace gcnc::opt
