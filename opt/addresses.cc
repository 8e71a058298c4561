#include "gcnc/opt/addresses.h"

#include <algorithm>
#include <bit>

#include "gcnc/ir/cfg_edit.h"
#include "gcnc/opt/induction.h"
#include "gcnc/support/bits.h"

namespace gcnc::opt {

using namespace ir;

namespace {

// Each holds up to two registers through the whole loop.
constexpr unsigned kMaxRunningPointers = 12;
constexpr unsigned kMaxSplitDepth = 6;
constexpr unsigned kMinVaryingSteps = 3;
constexpr unsigned kMaxVaryingSteps = 24;

// Takes the constant summand out of an expression.
class Splitter {
 public:
  explicit Splitter(Rewriter& r) : r_(r), fn_(r.fn) {}

  // What strip() would take out, as it counts towards the address.
  uint64_t constantIn(Value value, Extension extension = Extension::None,
                      unsigned depth = 0) const {
    const Inst& def = fn_.defOf(value);
    if (def.op == Op::Constant) return extend(def.aux, r_.widthOf(value), extension);
    if (depth == kMaxSplitDepth) return 0;
    const auto inOperand = [&](unsigned n) { return constantIn(def.use(n), extension, depth + 1); };
    switch (def.op) {
      case Op::ZExt:
      case Op::SExt:
        if (extension != Extension::None) return 0;
        return constantIn(def.use(0), extensionOf(def), depth + 1);
      case Op::Add:
      case Op::PtrAdd:
      case Op::Or:
        if (!distributes(def, extension)) return 0;
        // Less of a signed sum may overflow where the whole does not.
        if (extension == Extension::Signed) return fn_.isConstant(def.use(1)) ? inOperand(1) : 0;
        return inOperand(0) + inOperand(1);
      case Op::Shl:
      case Op::Mul: {
        const std::optional<uint64_t> constant = fn_.constantOf(def.use(1));
        if (!constant || extension == Extension::Signed || !distributes(def, extension)) return 0;
        return def.op == Op::Mul ? inOperand(0) * *constant : inOperand(0) << (*constant % 64);
      }
      default: return 0;
    }
  }

  Value strip(Value value, Extension extension = Extension::None, unsigned depth = 0) {
    if (constantIn(value, extension, depth) == 0) return value;
    const Inst& def = fn_.defOf(value);
    const Type type = fn_.typeOf(value);
    if (def.op == Op::Constant) return fn_.constant(type, 0);
    if (def.op == Op::ZExt || def.op == Op::SExt)
      return r_.make(def.op, type, {strip(def.use(0), extensionOf(def), depth + 1)});
    if (extension == Extension::Signed) return def.use(0);
    const bool scales = def.op == Op::Shl || def.op == Op::Mul;
    const Value left = strip(def.use(0), extension, depth + 1);
    const Value right = scales ? def.use(1) : strip(def.use(1), extension, depth + 1);
    return r_.make(def.op == Op::Or ? Op::Add : def.op, type, {left, right}, 0,
                   extension == Extension::Unsigned ? kNoUnsignedWrap : 0);
  }

 private:
  static Extension extensionOf(const Inst& cast) {
    return cast.op == Op::SExt ? Extension::Signed : Extension::Unsigned;
  }

  Rewriter& r_;
  Function& fn_;
};

Value widened(Rewriter& r, Value value, Extension extension, Type type) {
  if (extension == Extension::None) return value;
  return r.make(extension == Extension::Signed ? Op::SExt : Op::ZExt, type, {value});
}

// How many operations in the loop lead from its phis to `value`. Gives up past kMaxVaryingSteps.
void countVaryingSteps(const Function& fn, Value value, const Loop& loop, unsigned& steps) {
  const Inst& def = fn.defOf(value);
  if (isInvariant(fn, value, loop) || def.op == Op::Phi) return;
  ++steps;
  for (const Operand& use : def.uses()) {
    if (use.isValue() && steps <= kMaxVaryingSteps) countVaryingSteps(fn, use.value(), loop, steps);
  }
}

// Whether each term is invariant or a multiple of an induction variable, and some are the latter.
bool advancesEvenly(const Function& fn, const LinearForm& form, const Loop& loop) {
  bool advances = false;
  for (const Term& term : form.terms()) {
    if (term.factor && !isInvariant(fn, term.factor, loop)) return false;
    if (isInvariant(fn, term.value, loop)) continue;
    const Inst& phi = fn.defOf(term.value);
    if (phi.op != Op::Phi || phi.block != loop.header) return false;
    const std::optional<Induction> variable = findInduction(fn, phi);
    if (!variable || !distributes(*variable->increment, term.extension)) return false;
    advances = true;
  }
  return advances;
}

}  // namespace

AddressRewriter::AddressRewriter(Rewriter& rewriter, Arena& scratch, size_t expectedAccesses)
    : r_(rewriter),
      fn_(rewriter.fn),
      scratch_(scratch),
      anchors_(scratch, expectedAccesses),
      pointers_(scratch) {}

Value AddressRewriter::improve(Value address) {
  const Inst& def = fn_.defOf(address);
  if (def.op != Op::PtrAdd ||
      (fn_.isConstant(def.use(1)) && fn_.defOf(def.use(0)).op != Op::PtrAdd))
    return address;

  // A 32-bit address has no extension to hide a constant, so sharing what is left finds neighbours.
  const Type type = fn_.typeOf(address);
  if (type.bits() == 32 && !isWorthFollowing(address)) return withConstantLast(address);

  const LinearForm form(fn_, address);
  Anchor*& anchor = anchors_.placeOf(form.hashOfTerms(), [&](const Anchor& other) {
    return std::ranges::equal(other.terms, form.terms()) && fn_.typeOf(other.address) == type;
  });
  if (anchor == nullptr) {
    anchor = scratch_.make<Anchor>(scratch_.copy(form.terms()), uint64_t{0}, Value{}, nullptr);
  }

  Value better;
  if (anchor->block != nullptr && isAvailable(anchor->block, r_.block())) {
    const uint64_t distance = form.constant() - anchor->constant;
    const bool isAhead = signExtend(distance, type.bits()) >= 0;
    better = r_.make(Op::PtrAdd, type, anchor->address, distance, isAhead ? kNoUnsignedWrap : 0);
  } else {
    better = followNeighbour(address, form);
    if (!better) better = followLoop(address, form);
    if (!better) better = form.constant() != 0 ? withConstantLast(address) : address;
  }
  *anchor = {anchor->terms, form.constant(), better, &r_.block()};
  if (recent_[0] != anchor) {
    std::shift_right(recent_.begin(), recent_.end(), 1);
    recent_[0] = anchor;
  }
  return better;
}

// Adding a stride that others share takes two instructions, where a wide address takes five. One
// whose offset fits 32 bits is cheap as it is.
Value AddressRewriter::followNeighbour(Value address, const LinearForm& form) {
  const Type type = fn_.typeOf(address);
  const Value offset = fn_.defOf(address).use(1);
  if (type.bits() != 64 || (r_.factsOf(offset).leadingZeros >= 32 && !fn_.isConstant(offset)))
    return {};
  for (const Anchor* other : recent_) {
    if (other == nullptr) break;
    const std::optional<Term> step = form.singleTermAbove(other->terms);
    if (!step || step->factor || !std::has_single_bit(step->scale) ||
        fn_.typeOf(step->value).isPointer() || fn_.typeOf(other->address) != type ||
        !isAvailable(other->block, r_.block()))
      continue;
    // In a loop, a running pointer is cheaper than a stride that changes.
    const Loop* loop = r_.block().loop;
    if (loop != nullptr && !isInvariant(fn_, step->value, *loop)) continue;
    const Value stride =
        r_.make(Op::Mul, s64, widened(r_, step->value, step->extension, s64), step->scale);
    const Value moved = r_.make(Op::PtrAdd, type, {other->address, stride});
    return r_.make(Op::PtrAdd, type, moved, form.constant() - other->constant);
  }
  return {};
}

Value AddressRewriter::withConstantLast(Value address) {
  const Type type = fn_.typeOf(address);
  Splitter splitter(r_);
  const uint64_t constant = splitter.constantIn(address) & lowBits(type.bits());
  if (constant == 0 || !isSmallOffset(constant, type.bits()) ||
      r_.matchConstant(address, Op::PtrAdd).constant == constant)
    return address;
  return r_.make(Op::PtrAdd, type, splitter.strip(address), constant);
}

// Only an access in every iteration shows that the first address is no poison. A stack object may
// yet go to registers, which a running pointer would prevent.
bool AddressRewriter::isWorthFollowing(Value address) const {
  const Loop* loop = r_.block().loop;
  if (loop == nullptr || !r_.block().dominates(*loop->latch) ||
      fn_.typeOf(address).addressSpace() == AddressSpace::Private)
    return false;
  if (const WithConstant folded = r_.matchConstant(address, Op::PtrAdd)) address = folded.value;
  unsigned steps = 0;
  countVaryingSteps(fn_, address, *loop, steps);
  return steps >= kMinVaryingSteps && steps <= kMaxVaryingSteps;
}

Value AddressRewriter::followLoop(Value address, const LinearForm& form) {
  const Loop* loop = r_.block().loop;
  const Type type = fn_.typeOf(address);
  if (loop == nullptr || !advancesEvenly(fn_, form, *loop) || !isWorthFollowing(address)) return {};
  if (pointers_.size() >= kMaxRunningPointers &&
      pointers_[pointers_.size() - kMaxRunningPointers].phi->block == loop->header)
    return {};

  Inst& phi = fn_.newInst(Op::Phi, 1, 2);
  phi.block = loop->header;
  phi.origin = fn_.defOf(address).origin;
  phi.defs()[0] = fn_.newValue(type, &phi);
  r_.mustHoist = true;
  const Value start = inFirstIteration(address, *loop);
  // A constant at the start is as good in the access.
  const WithConstant offset = r_.matchConstant(withConstantLast(start), Op::PtrAdd);
  const bool foldsOffset = offset && isSmallOffset(offset.constant, type.bits());
  phi.uses()[0] = foldsOffset ? offset.value : start;
  phi.uses()[1] = phi.def();
  pointers_.push_back({&phi, strideOf(form, Type::scalar(type.bits()), *loop)});
  r_.mustHoist = false;
  return foldsOffset ? r_.make(Op::PtrAdd, type, phi.def(), offset.constant) : phi.def();
}

Value AddressRewriter::strideOf(const LinearForm& form, Type type, const Loop& loop) {
  Value stride = fn_.constant(type, 0);
  for (const Term& term : form.terms()) {
    if (isInvariant(fn_, term.value, loop)) continue;
    Value step = widened(r_, findInduction(fn_, fn_.defOf(term.value))->step, term.extension, type);
    step = r_.make(Op::Mul, type, step, term.scale);
    if (term.factor)
      step = r_.make(Op::Mul, type, {widened(r_, term.factor, term.extension, type), step});
    stride = r_.make(Op::Add, type, {stride, step});
  }
  return stride;
}

// What is made here is invariant, so it lands before the loop.
Value AddressRewriter::inFirstIteration(Value value, const Loop& loop) {
  const Inst& def = fn_.defOf(value);
  if (isInvariant(fn_, value, loop)) return value;
  if (def.op == Op::Phi) return def.use(0);
  const Value first = inFirstIteration(def.use(0), loop);
  if (def.useCount == 1) return r_.make(def.op, fn_.typeOf(value), {first});
  return r_.make(def.op, fn_.typeOf(value), {first, inFirstIteration(def.use(1), loop)}, 0,
                 def.flags);
}

void AddressRewriter::finishLoop(const Loop& loop) {
  Emitter emitter(fn_);
  emitter.appendTo(*loop.latch);
  while (!pointers_.empty() && pointers_.back().phi->block == loop.header) {
    const auto [phi, stride] = pointers_.pop_back();
    emitter.origin = phi->origin;
    phi->uses()[1] = emitter.emit(Op::PtrAdd, fn_.typeOf(phi->def()), {phi->def(), stride});
    tuckBeforeTerminator(*loop.latch);
    loop.header->insts.insert(0, phi);
  }
}

}  // namespace gcnc::opt
