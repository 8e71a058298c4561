// Vectors, and values made of pieces that do not fill whole words.
#include <algorithm>
#include <bit>

#include "gcnc/legalizer/known.h"
#include "gcnc/legalizer/lowerings.h"

namespace gcnc::legalizer {
namespace {

Pieces piecesOf(Rewriter& r, const Inst& inst) {
  const std::span<Expr> pieces = r.array<Expr>(inst.useCount);
  for (unsigned i = 0; i < inst.useCount; ++i) pieces[i] = r.operand(inst, i);
  return pieces;
}

// An index that is out of range gives an unspecified result, so its upper bits may go.
Int indexOperand(Rewriter& r, const Inst& inst) {
  return zext(r.operand(inst, inst.useCount - 1), s32);
}

// The values below `count` that an index can have.
struct Candidates {
  Candidates(Int index, uint64_t count)
      : end(std::min(count, uint64_t{1} << unsignedWidth(index))) {
    const LowBits known = knownLowBits(index);
    first = known.bits;
    stride = uint64_t{1} << known.count;
  }

  uint64_t first;
  uint64_t stride;
  uint64_t end;
};

// Each unknown bit of the index halves the choices.
template <typename T>
Int pick(Rewriter& r, std::span<const T> choices, Int index) {
  const auto [first, stride, end] = Candidates(index, choices.size());
  if (first >= end) return Expr(choices[0]);
  const std::span<Int> left = r.array<Int>(end);
  for (uint64_t i = first; i < end; i += stride) left[i] = Expr(choices[i]);
  for (uint64_t bit = stride; first + bit < end; bit *= 2) {
    const Int isSet = ne(index & bit, 0);
    for (uint64_t i = first; i + bit < end; i += 2 * bit)
      left[i] = select(isSet, left[i + bit], left[i]);
  }
  return left[first];
}

// Packs again only the word that changes. `type`'s elements must not straddle words.
Expr repackWord(Rewriter& r, Expr vector, Pieces elements, unsigned index) {
  const Type type = vector.type();
  const unsigned perWord = 32 / type.elementBits();
  const unsigned first = index / perWord * perWord;
  const Pieces neighbors = elements.subspan(first, std::min(perWord, type.count() - first));
  const std::span<Int> words = r.scratch.copy(r.words(vector));
  const Expr packed = r.concatenate(neighbors, Type::scalar(neighbors.size() * type.elementBits()));
  words[index / perWord] = r.words(packed)[0];
  const Expr result = r.fromWords(words, type);
  r.noteElements(result, elements);
  return result;
}

}  // namespace

// An operand that is no vector, such as Select's one condition, goes to every element.
Expr scalarize(Rewriter& r, const Inst& inst) {
  constexpr unsigned kMaxUses = 3;
  std::array<Pieces, kMaxUses> sources;
  std::array<ir::Operand, kMaxUses> uses;
  for (unsigned n = 0; n < inst.useCount; ++n) {
    uses[n] = inst.uses()[n];
    if (uses[n].isValue() && r.operand(inst, n).type().isVector())
      sources[n] = r.elements(r.operand(inst, n));
  }

  const Type type = r.resultType(inst);
  const Type secondType = inst.defCount == 2 ? r.resultType(inst, 1) : Type();
  const std::span<Expr> results = r.array<Expr>(type.count());
  const std::span<Expr> secondResults = r.array<Expr>(inst.defCount == 2 ? type.count() : 0);
  const std::span<const ir::Operand> operands(uses.data(), inst.useCount);
  for (unsigned i = 0; i < type.count(); ++i) {
    for (unsigned n = 0; n < inst.useCount; ++n) {
      if (!sources[n].empty()) uses[n] = sources[n][i];
    }
    if (inst.defCount == 1) {
      results[i] = r.emit(inst.op, type.element(), operands, inst.aux, inst.flags);
    } else {
      const TwoResults both = r.emitTwo(inst.op, type.element(), secondType.element(), operands);
      results[i] = both.first;
      secondResults[i] = both.second;
    }
  }
  if (inst.defCount == 2) r.replace(inst.def(1), r.fromElements(secondResults, secondType));
  return r.fromElements(results, type);
}

Expr lowerMerge(Rewriter& r, const Inst& inst) {
  return r.concatenate(piecesOf(r, inst), r.resultType(inst));
}

Expr lowerUnmerge(Rewriter& r, const Inst& inst) {
  const unsigned width = r.resultType(inst).bits();
  for (unsigned i = 0; i < inst.defCount; ++i)
    r.replace(inst.def(i), r.slice(r.operand(inst, 0), i * width, r.resultType(inst, i)));
  return {};
}

Expr lowerBuildVector(Rewriter& r, const Inst& inst) {
  return r.fromElements(piecesOf(r, inst), r.resultType(inst));
}

Expr lowerExtractElement(Rewriter& r, const Inst& inst) {
  const Expr vector = r.operand(inst, 0);
  const Type type = vector.type();
  const Int index = indexOperand(r, inst);
  if (const std::optional<uint64_t> known = index.constant())
    return r.element(vector, std::min<uint64_t>(*known, type.count() - 1));

  const unsigned width = type.elementBits();
  if (width >= 32 || !std::has_single_bit(width)) return pick(r, r.elements(vector), index);
  const Int position = index << std::countr_zero(width);
  const Words words = r.words(vector);
  if (words.size() == 1) return trunc(words[0] >> position, type.element());
  const Int word = pick(r, words, position >> 5);
  return trunc(word >> (position & 31), type.element());
}

Expr lowerInsertElement(Rewriter& r, const Inst& inst) {
  const auto [vector, element] = operandsAs<Expr, 2>(r, inst);
  const Type type = vector.type();
  const Int index = indexOperand(r, inst);
  const std::span<Expr> elements = r.scratch.copy(r.elements(vector));
  if (const std::optional<uint64_t> known = index.constant()) {
    if (*known >= type.count()) return vector;
    elements[*known] = element;
    if (type.elementBits() < 32 && 32 % type.elementBits() == 0)
      return repackWord(r, vector, elements, *known);
  } else {
    const auto [first, stride, end] = Candidates(index, elements.size());
    for (uint64_t i = first; i < end; i += stride)
      elements[i] = select(eq(index, i), Int(element), Int(elements[i]));
  }
  return r.fromElements(elements, type);
}

}  // namespace gcnc::legalizer
