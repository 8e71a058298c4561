// The builder that lowerings are given. It legalizes each instruction as it is emitted, and
// remembers the pieces of values, so that taking apart what was put together emits nothing.
#pragma once

#include <span>

#include "gcnc/amdgcn/abi/pass_context.h"
#include "gcnc/legalizer/formula.h"
#include "gcnc/legalizer/rules.h"

namespace gcnc::legalizer {

// 32-bit words, the lowest first. The last holds junk above the width of the whole.
using Words = std::span<const Int>;
using Pieces = std::span<const Expr>;

// What a remembered result is, given its operands.
enum class Memo : uint8_t {
  ZeroExtension,
  SignExtension,
  UnsignedQuotient,
  SignedQuotient,
  UnsignedRemainder,
  SignedRemainder,
  Reciprocal,
  Magnitude,
};

class Rewriter final : public Builder {
 public:
  explicit Rewriter(abi::PassContext& ctx);

  // The walk: rewriter.cc.

  // Gives an instruction of the input the operands that stand for its old ones.
  void updateOperands(Inst& inst) const {
    if (replacements_.empty()) return;
    for (ir::Operand& use : inst.uses()) {
      if (use.isValue()) use.bits = resolve(use.value()).id;
    }
  }
  ir::Value resolve(ir::Value value) const {
    return value.id < replacements_.size() && replacements_[value.id] ? replacements_[value.id]
                                                                      : value;
  }
  bool hasReplacements() const { return !replacements_.empty(); }
  const Rule& ruleFor(const Inst& inst) {
    const Rule& rule = findRule(fn, inst, conditions);
    if (!ruleCounts_.empty()) [[unlikely]]
      ++ruleCounts_[&rule - kRuleTable.rules.data()];
    return rule;
  }
  // Appends `inst`, or what the rule makes of it.
  void follow(const Rule& rule, Inst& inst);
  // From now on `with` stands for `value`.
  void replace(ir::Value value, Expr with);
  // Emits an instruction without asking the rules.
  Expr emitLegal(Op op, Type type, ir::Operands uses, uint16_t flags = 0);

  // A result that is available at the current place, if one is remembered.
  Int recall(Memo kind, Int a, uint32_t b) const;
  Int remember(Memo kind, Int a, uint32_t b, Int result);

  // Pieces: pieces.cc.

  template <typename T>
  std::span<T> array(size_t count) {
    return scratch.array<T>(count);
  }
  Words words(Expr x) { return words(x, kLookThroughDepth); }
  Expr fromWords(Words words, Type type);
  Pieces elements(Expr vector);
  Expr element(Expr vector, unsigned index);
  // Empty unless the elements are at hand without any new instruction.
  Pieces knownElements(Expr vector);
  Expr fromElements(Pieces elements, Type type);
  void noteElements(Expr vector, Pieces elements);
  // The bits from `offset` up.
  Expr field(Words words, unsigned offset, Type type);
  // The same, of whichever type of the size of `pieceType` is cheapest to get.
  Expr slice(Expr x, unsigned offset, Type pieceType);
  // What `type` becomes if its last word is filled up.
  Type wholeWordsOf(Type type) const;
  // The pieces may differ in size.
  Expr concatenate(Pieces pieces, Type type);
  // Fills a word above its low `width` bits, as Op::ZExt or Op::SExt would.
  Int extendInWord(Op extension, Int word, unsigned width);

  const isa::Target& target;
  Conditions conditions;

 private:
  static constexpr unsigned kLookThroughDepth = 4;
  static constexpr unsigned kMemoSlots = 64;

  // A null block stands for the value's own definition.
  struct Parts {
    Words words;
    Pieces elements;
    const ir::Block* wordsBlock = nullptr;
    const ir::Block* elementsBlock = nullptr;
  };
  struct MemoEntry {
    Memo kind{};
    uint32_t a = 0;
    uint32_t b = 0;
    Int result;
    const ir::Block* block = nullptr;
  };

  void place(Inst& inst) override;
  bool isAvailable(const ir::Block* block) const;
  Parts& partsOf(Expr x);
  Words words(Expr x, unsigned depth);
  bool findWordsInDefinition(Expr x, std::span<Int> out, unsigned depth);
  template <typename T>
  void unmerge(Expr x, Type pieceType, std::span<T> pieces);

  std::span<uint64_t> ruleCounts_;
  Vec<ir::Value> replacements_;
  Vec<Parts*> parts_;
  std::span<MemoEntry> memo_;
};

}  // namespace gcnc::legalizer
