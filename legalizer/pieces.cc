// Takes values apart into words, elements and bit fields, and puts them together again.
#include <algorithm>

#include "gcnc/ir/diagnostic.h"
#include "gcnc/legalizer/known.h"
#include "gcnc/legalizer/rewriter.h"

namespace gcnc::legalizer {
namespace {

bool hasWholeWordElements(Type type) { return type.isVector() && type.elementBits() % 32 == 0; }

template <typename T>
ir::Operands operandsOf(Rewriter& r, std::span<const T> values) {
  const std::span<ir::Operand> operands = r.array<ir::Operand>(values.size());
  std::copy(values.begin(), values.end(), operands.begin());
  return std::span<const ir::Operand>(operands);
}

// Collects bit fields in words that start out empty.
class Packer {
 public:
  Packer(Rewriter& r, Type type) : r_(r), words_(r.array<Int>(type.dwords())), end_(type.bits()) {}

  void append(Expr piece) {
    const unsigned bits = piece.bits();
    if (r_.fn.isUndef(piece.value)) {
      position_ += bits;
    } else if (bits == 1) {
      deposit(position_ / 32, select(Int(piece), uint64_t{1} << position_ % 32, 0));
      ++position_;
    } else {
      const Words words = r_.words(piece);
      for (unsigned i = 0; i < words.size(); ++i)
        appendWord(words[i], std::min(bits - 32 * i, 32U));
    }
  }

  Words finish() {
    for (Int& word : words_) {
      if (!word) word = r_.expr(r_.fn.undef(s32));
    }
    return words_;
  }

 private:
  void appendWord(Int word, unsigned width) {
    const unsigned offset = position_ % 32;
    const bool junkFallsOff = offset + width == 32 || position_ + width == end_;
    if (!junkFallsOff) word = r_.extendInWord(Op::ZExt, word, width);
    deposit(position_ / 32, word << offset);
    if (offset + width > 32) deposit(position_ / 32 + 1, word >> (32 - offset));
    position_ += width;
  }
  void deposit(unsigned index, Int bits) {
    words_[index] = words_[index] ? apply(Op::Or, words_[index], bits, ir::kDisjoint) : bits;
  }

  Rewriter& r_;
  std::span<Int> words_;
  unsigned end_;
  unsigned position_ = 0;
};

}  // namespace

Rewriter::Parts& Rewriter::partsOf(Expr x) {
  if (x.value.id >= parts_.size()) parts_.resize(size_t{fn.valueCount()} * 2);
  Parts*& parts = parts_[x.value.id];
  if (parts == nullptr) parts = scratch.make<Parts>();
  return *parts;
}

template <typename T>
void Rewriter::unmerge(Expr x, Type pieceType, std::span<T> pieces) {
  Inst& inst = emitter.inst(Op::Unmerge, pieces.size(), {x});
  for (unsigned i = 0; i < pieces.size(); ++i) pieces[i] = expr(emitter.define(inst, i, pieceType));
}

Type Rewriter::wholeWordsOf(Type type) const {
  const Type whole = type.bits() <= Type::kMaxElementBits ? Type::scalar(type.dwords() * 32)
                                                          : Type::vector(type.dwords(), s32);
  if (!whole.isValid()) {
    failIn(fn, ErrorKind::OverLimit,
           "{} has over {} bits, so its size must be a multiple of 32 bits", ir::nameOf(type),
           Type::kMaxElements * 32);
  }
  return whole;
}

bool Rewriter::findWordsInDefinition(Expr x, std::span<Int> out, unsigned depth) {
  const Inst& def = x.def();
  if (def.op == Op::Constant) {
    out[0] = constant(s32, static_cast<int64_t>(def.aux));
    out[1] = constant(s32, static_cast<int64_t>(def.aux >> 32));
    return true;
  }
  if (def.op == Op::Undef) {
    std::fill(out.begin(), out.end(), Int(expr(fn.undef(s32))));
    return true;
  }
  if (depth == 0) return false;

  size_t count = 0;
  switch (def.op) {
    case Op::Bitcast:
    case Op::PtrToInt:
    case Op::IntToPtr:
    case Op::Trunc:
    case Op::AnyExt:
    case Op::ZExt:
    case Op::SExt:
    case Op::Merge:
    case Op::BuildVector:
      for (const ir::Operand piece : def.uses()) {
        for (const Int& word : words(expr(piece.value()), depth - 1)) {
          if (count < out.size()) out[count++] = word;
        }
      }
      break;
    default: return false;
  }
  if (count == out.size()) return true;
  const Int filler = def.op == Op::SExt ? signMask(out[0]) : constant(s32, 0);
  std::fill(out.begin() + static_cast<ptrdiff_t>(count), out.end(), filler);
  return true;
}

Words Rewriter::words(Expr x, unsigned depth) {
  const Type type = x.type();
  if (type.bits() <= 32) {
    const Int scalar = type.isVector() ? bitcast(x, Type::scalar(type.bits())) : x;
    return scratch.array<Int>(1, anyext(scalar, s32));
  }
  Parts& parts = partsOf(x);
  if (!parts.words.empty() && isAvailable(parts.wordsBlock)) return parts.words;

  const std::span<Int> out = array<Int>(type.dwords());
  if (!findWordsInDefinition(x, out, depth)) {
    if (type.bits() % 32 != 0) x = emitLegal(Op::AnyExt, wholeWordsOf(type), {x});
    unmerge(x, s32, out);
  }
  parts.wordsBlock = &emitter.block();
  return parts.words = out;
}

Expr Rewriter::fromWords(Words words, Type type) {
  Expr whole = words[0];
  if (words.size() > 1) {
    const bool isExact = type.bits() % 32 == 0;
    whole = emit(Op::Merge, isExact ? type : wholeWordsOf(type), operandsOf(*this, words));
    if (isExact) return whole;
    if (type.isVector()) return emitLegal(Op::Trunc, type, {whole});
  }
  whole = trunc(whole, Type::scalar(type.bits()));
  return type.isVector() ? bitcast(whole, type) : whole;
}

Pieces Rewriter::knownElements(Expr vector) {
  Parts& parts = partsOf(vector);
  if (!parts.elements.empty() && isAvailable(parts.elementsBlock)) return parts.elements;
  const Inst& def = vector.def();
  if (def.op != Op::BuildVector && def.op != Op::Undef) return {};
  const Type type = vector.type();
  const std::span<Expr> out = array<Expr>(type.count());
  for (unsigned i = 0; i < out.size(); ++i)
    out[i] = expr(def.op == Op::Undef ? fn.undef(type.element()) : def.use(i));
  noteElements(vector, out);
  return out;
}

void Rewriter::noteElements(Expr vector, Pieces elements) {
  // Packing may fold to an older value, which is also used where these elements are not at hand.
  const Vec<Inst*>& insts = emitter.block().insts;
  const bool isOwnDefinition = !insts.empty() && insts.back() == &vector.def();
  Parts& parts = partsOf(vector);
  parts.elements = elements;
  parts.elementsBlock = isOwnDefinition ? nullptr : &emitter.block();
}

Pieces Rewriter::elements(Expr vector) {
  if (const Pieces known = knownElements(vector); !known.empty()) return known;
  const Type type = vector.type();
  const std::span<Expr> out = array<Expr>(type.count());
  const Op op = vector.def().op;
  if (hasWholeWordElements(type) && type.elementBits() > 32 && op != Op::Merge &&
      op != Op::Bitcast) {
    unmerge(vector, type.element(), out);
  } else {
    const Words all = words(vector);
    for (unsigned i = 0; i < out.size(); ++i)
      out[i] = field(all, i * type.elementBits(), type.element());
  }
  noteElements(vector, out);
  return out;
}

Expr Rewriter::element(Expr vector, unsigned index) {
  const Type type = vector.type();
  if (hasWholeWordElements(type) || !knownElements(vector).empty()) return elements(vector)[index];
  return field(words(vector), index * type.elementBits(), type.element());
}

Expr Rewriter::fromElements(Pieces elements, Type type) {
  if (!type.isVector()) return elements[0];
  const Expr vector = hasWholeWordElements(type)
                          ? emit(Op::BuildVector, type, operandsOf(*this, elements))
                          : concatenate(elements, type);
  noteElements(vector, elements);
  return vector;
}

Expr Rewriter::field(Words words, unsigned offset, Type type) {
  const unsigned width = type.bits();
  const unsigned start = offset % 32;
  words = words.subspan(offset / 32);
  if (width == 1) return ne(words[0] & (uint64_t{1} << start), 0);
  if (start == 0) return fromWords(words.first(type.dwords()), type);

  const std::span<Int> out = array<Int>(type.dwords());
  for (unsigned i = 0; i < out.size(); ++i) {
    const bool liesInOneWord = start + width - 32 * i <= 32;
    out[i] = liesInOneWord ? words[i] >> start : funnelRight(words[i + 1], words[i], start);
  }
  return fromWords(out, type);
}

Expr Rewriter::slice(Expr x, unsigned offset, Type pieceType) {
  const unsigned width = pieceType.bits();
  const Type type = x.type();
  if (width == type.bits()) return x;
  const unsigned unit = type.elementBits();
  if (type.isVector() && offset % unit == 0) {
    if (width == unit) return element(x, offset / unit);
    if (hasWholeWordElements(type) && width % unit == 0) {
      return fromElements(elements(x).subspan(offset / unit, width / unit),
                          Type::vector(width / unit, type.element()));
    }
  }
  return field(words(x), offset, pieceType);
}

Expr Rewriter::concatenate(Pieces pieces, Type type) {
  Packer packer(*this, type);
  for (const Expr& piece : pieces) packer.append(piece);
  return fromWords(packer.finish(), type);
}

Int Rewriter::extendInWord(Op extension, Int word, unsigned width) {
  if (width == 32) return word;
  const bool isSigned = extension == Op::SExt;
  Inst& def = word.def();
  if (def.op == Op::ZExtLoad && def.mark == kUndecidedExtension &&
      def.access().narrowBytes * 8U == width) {
    def.op = isSigned ? Op::SExtLoad : Op::ZExtLoad;
    def.mark = 0;
  }
  if ((isSigned ? signedWidth(word) : unsignedWidth(word)) <= width) return word;

  const Memo kind = isSigned ? Memo::SignExtension : Memo::ZeroExtension;
  if (const Int known = recall(kind, word, width)) return known;
  return remember(kind, word, width,
                  isSigned ? signExtendInReg(word, width) : word & lowBits(width));
}

}  // namespace gcnc::legalizer
