#include "gcnc/legalizer/lane_loops.h"

#include <algorithm>

#include "gcnc/ir/resources.h"
#include "gcnc/ir/uniformity.h"
#include "gcnc/legalizer/loop_builder.h"

namespace gcnc::legalizer {
namespace {

using ir::Block;
using ir::Operand;
using ir::Value;

constexpr unsigned kMaxSteps = 8;

// An operand that must be uniform, as a function of the one value that makes it differ. An index
// is cheaper to compare than the descriptor that it selects, which then takes a scalar load.
struct Recipe {
  unsigned operand = 0;
  Value key;
  std::array<const Inst*, kMaxSteps> steps{};  // the last comes first
  unsigned stepCount = 0;
};

struct Job {
  Inst* inst = nullptr;
  std::array<Recipe, 2> recipes{};
  unsigned recipeCount = 0;
  bool hasUniformLane = false;  // of a shuffle
};

bool canBeRepeated(const Inst& inst) {
  if (inst.op != Op::Load) {
    return inst.defCount == 1 && (hasTrait(inst.op, ir::kElementwise) || inst.op == Op::Bitcast) &&
           inst.op != Op::Freeze;
  }
  const ir::MemoryAccess access = inst.access();
  return access.isPlain() && (access.isUnclobbered || ir::isConstantSpace(access.space));
}

class Expansion {
 public:
  explicit Expansion(abi::PassContext& ctx)
      : fn_(ctx.fn), target_(ctx.target), b_(ctx.fn, ctx.scratch), jobs_(ctx.scratch) {}

  void run() {
    for (const Block* block : fn_.blocks) {
      for (Inst* inst : block->insts) {
        if (isResourceOp(inst->op) ? inst->access().isNonUniform : isFarShuffle(*inst))
          jobs_.push_back({inst});
      }
    }
    if (jobs_.empty()) return;
    ir::analyzeUniformity(fn_, b_.scratch);
    for (Job& job : jobs_) plan(job);
    jobs_.eraseIf(
        [](const Job& job) { return isResourceOp(job.inst->op) && job.recipeCount == 0; });
    // Lowering may yet show a value to be uniform.
    for (uint32_t id = 1; id < fn_.valueCount(); ++id) fn_.info({id}).isDivergent = false;

    Vec<Inst*> old(b_.scratch);
    for (const Job* job = jobs_.begin(); job != jobs_.end();) {
      b_.emitter.rewrite(*job->inst->block, old);
      for (Inst* inst : old) {
        if (job == jobs_.end() || inst != job->inst) {
          b_.emitter.append(*inst);
          continue;
        }
        b_.emitter.origin = inst->origin;
        isResourceOp(inst->op) ? emitWaterfall(*job) : emitShuffle(*job);
        ++job;
      }
    }
  }

 private:
  bool isFarShuffle(const Inst& inst) const {
    if ((inst.op != Op::Shuffle && inst.op != Op::ShuffleXor) || permutesWholeWave(target_))
      return false;
    const std::optional<uint64_t> known = fn_.constantOf(inst.use(1));
    return !known || (inst.op == Op::ShuffleXor && *known % target_.waveSize >= 32);
  }

  bool differs(Operand use, const Block& block) const {
    return use.isValue() &&
           (fn_.info(use.value()).isDivergent || leavesDivergentLoop(fn_, use.value(), block));
  }

  void plan(Job& job) const {
    Inst& inst = *job.inst;
    if (!isResourceOp(inst.op)) {
      job.hasUniformLane = inst.op == Op::Shuffle && !differs(inst.uses()[1], *inst.block);
      return;
    }
    ir::MemoryAccess access = inst.access();
    access.isNonUniform = false;
    inst.aux = access.toAux();
    const auto require = [&](unsigned operand) {
      if (differs(inst.uses()[operand], *inst.block))
        job.recipes[job.recipeCount++] = recipeFor(inst, operand);
    };
    require(ir::kDescriptor);
    if (isBufferOp(inst.op)) require(ir::kScalarOffset);
    if (ir::hasSampler(inst.op)) require(ir::kSampler);
  }

  Recipe recipeFor(const Inst& inst, unsigned operand) const {
    Recipe recipe{.operand = operand, .key = inst.use(operand)};
    const auto isDifferent = [&](Operand use) { return differs(use, *inst.block); };
    Value value = recipe.key;
    for (unsigned count = 1; count <= kMaxSteps; ++count) {
      const Inst& step = fn_.defOf(value);
      if (!canBeRepeated(step) || std::ranges::count_if(step.uses(), isDifferent) != 1) break;
      recipe.steps[count - 1] = &step;
      value = std::ranges::find_if(step.uses(), isDifferent)->value();
      // Going on at the same size could only part lanes that have the same descriptor.
      const unsigned bits = fn_.typeOf(value).bits();
      const bool scalesIndex = step.op == Op::PtrAdd || step.op == Op::Shl || step.op == Op::Mul ||
                               step.op == Op::Add || step.op == Op::Load;
      const unsigned bestBits = fn_.typeOf(recipe.key).bits();
      if (bits % 32 == 0 && (bits < bestBits || (bits == bestBits && scalesIndex))) {
        recipe.key = value;
        recipe.stepCount = count;
      } else if (bits <= bestBits) {
        break;
      }
    }
    return recipe;
  }

  Value cook(const Recipe& recipe, Value uniformKey) {
    Value from = recipe.key;
    Value to = uniformKey;
    for (unsigned n = recipe.stepCount; n-- > 0;) {
      const Inst& step = *recipe.steps[n];
      Inst& copy = b_.emitter.inst(step.op, 1, step.uses(), step.aux, step.flags);
      std::ranges::replace(copy.uses(), Operand(from), Operand(to));
      from = step.def();
      to = b_.emitter.define(copy, 0, fn_.typeOf(from));
    }
    return to;
  }

  struct Turn {
    std::array<Value, 2> uniformKeys;
    Int agrees;
  };

  // `read` gives the key of the lane whose turn it is.
  template <typename Read>
  Turn startTurn(const Job& job, Read read) {
    Turn turn;
    for (unsigned n = 0; n < job.recipeCount; ++n) {
      const Expr key = b_.expr(job.recipes[n].key);
      if (n != 0 && key.value == job.recipes[0].key) {
        turn.uniformKeys[n] = turn.uniformKeys[0];
        continue;
      }
      const Expr chosen = read(key);
      turn.uniformKeys[n] = chosen.value;
      const Int own = bitcast(key, Type::scalar(key.bits()));
      const Int isSame = eq(own, Int(bitcast(chosen, own.type())));
      turn.agrees = turn.agrees ? turn.agrees & isSame : isSame;
    }
    return turn;
  }

  // Gives the dwords of its result, each a value of its own so that unused ones can be dropped.
  std::span<const Operand> runInTurn(const Job& job, const Turn& turn) {
    Inst& inst = *job.inst;
    for (unsigned n = 0; n < job.recipeCount; ++n)
      inst.uses()[job.recipes[n].operand] = cook(job.recipes[n], turn.uniformKeys[n]);
    b_.emitter.append(inst);
    if (inst.defCount == 0) return {};
    const Type type = fn_.typeOf(inst.def());
    const Value fetched = b_.emitter.define(inst, 0, type);
    if (!type.isVector() || type.element() != s32) return inst.defs();
    Inst& split = b_.emitter.inst(Op::Unmerge, type.count(), {fetched});
    for (unsigned n = 0; n < type.count(); ++n) b_.emitter.define(split, n, s32);
    return split.defs();
  }

  void defineFromPieces(Value result, std::span<const Operand> pieces) {
    const Op op = pieces.size() == 1 ? Op::Copy : Op::BuildVector;
    b_.emitter.redefine(b_.emitter.inst(op, 1, pieces), 0, result);
  }

  // A quad takes derivatives from all its lanes' registers, and a move or a reload reaches only the
  // lanes that run. So all lanes run every turn, and each keeps the result of its own.
  void emitWaterfallForQuads(const Job& job) {
    const Value result = job.inst->def();
    const Type mask = Type::scalar(target_.waveSize);
    const Expr none = b_.expr(fn_.undef(s32));
    const Int all = b_.emit(Op::Ballot, mask, {b_.constant(s1, 1)});
    const auto last = b_.doWhile<5>({none, none, none, none, all}, [&](const auto& carried) {
      const Int waiting = carried[4];
      const Int lane = trunc(apply(Op::CttzZeroUndef, waiting), s32);
      const Turn turn =
          startTurn(job, [&](Expr key) { return b_.emit(Op::ReadLane, key.type(), {key, lane}); });
      const Int rest = waiting & ~Int(b_.emit(Op::Ballot, mask, {turn.agrees}));
      const std::span<const Operand> channels = runInTurn(job, turn);
      std::array<Expr, 5> next{none, none, none, none, rest};
      for (unsigned n = 0; n < channels.size(); ++n)
        next[n] = b_.emit(Op::Select, s32, {turn.agrees, channels[n], carried[n]});
      return LoopBuilder::Iteration<5>{next, ne(rest, 0)};
    });
    const std::array<Operand, 4> channels{last[0], last[1], last[2], last[3]};
    defineFromPieces(result, std::span(channels).first(fn_.typeOf(result).count()));
  }

  // The lanes that agree with the first run the operation, and then leave.
  void emitWaterfall(const Job& job) {
    const Inst& inst = *job.inst;
    if (ir::hasSampler(inst.op) && imageModeOf(inst).takesDerivatives())
      return emitWaterfallForQuads(job);
    const Value result = inst.defCount != 0 ? inst.def() : Value();
    ir::Emitter& out = b_.emitter;
    Block& exit = b_.addContinuation();
    Block& header = fn_.addBlock();
    Block& body = fn_.addBlock();
    Block& latch = fn_.addBlock();
    out.br(header);
    out.appendTo(header);
    const Turn turn =
        startTurn(job, [&](Expr key) { return b_.emit(Op::ReadFirstLane, key.type(), {key}); });
    out.brCond(turn.agrees.value, body, latch);

    out.appendTo(body);
    const std::span<Operand> pieces = b_.scratch.copy(runInTurn(job, turn));
    out.br(latch);

    out.appendTo(latch);
    for (Operand& piece : pieces) {
      const Type type = fn_.typeOf(piece.value());
      piece = out.emit(Op::Phi, type, {fn_.undef(type), piece});
    }
    out.brCond(turn.agrees.value, exit, header);
    out.appendTo(exit);
    if (result) defineFromPieces(result, pieces);
  }

  // Right for the lanes that read their own half of the wave.
  Expr permuteWithinHalves(Expr x, Int from) {
    const Type wordsType = Type::vector(x.type().dwords(), s32);
    const bool fillsWords = x.bits() % 32 == 0;
    const Type bitsType = Type::scalar(x.bits());
    const Expr wide =
        fillsWords ? x : Expr(anyext(bitcast(x, bitsType), Type::scalar(wordsType.bits())));
    const Expr whole = bitcast(wide, wordsType);
    const Int address = from << 2;
    const std::span<Operand> words = b_.scratch.array<Operand>(wordsType.count());
    for (unsigned n = 0; n < words.size(); ++n) {
      const Expr word = words.size() == 1
                            ? whole
                            : b_.emit(Op::ExtractElement, s32, {whole, b_.constant(s32, n)});
      words[n] = b_.emit(Op::BPermute, s32, {address, word});
    }
    const Expr moved = words.size() == 1
                           ? b_.expr(words[0].value())
                           : b_.emit(Op::BuildVector, wordsType, std::span<const Operand>(words));
    return bitcast(fillsWords ? moved : Expr(trunc(bitcast(moved, wide.type()), bitsType)),
                   x.type());
  }

  // All lanes stay in the loop, since one that has left it may lose its registers.
  Expr readLanesInTurn(Expr x, Int from, Expr sofar, Int waiting) {
    return b_.doWhile<2>({sofar, waiting}, [&](const auto& carried) {
      const Int next = trunc(apply(Op::CttzZeroUndef, Int(carried[1])), s32);
      const Int source = b_.emit(Op::ReadLane, s32, {from, next});
      const Expr value = b_.emit(Op::ReadLane, x.type(), {x, source});
      const Int isServed = eq(from, source);
      const Expr result = b_.emit(Op::Select, x.type(), {isServed, value, carried[0]});
      const Int served = b_.emit(Op::Ballot, s64, {isServed});
      const Int rest = Int(carried[1]) & ~served;
      return LoopBuilder::Iteration<2>{{result, rest}, ne(rest, 0)};
    })[0];
  }

  Expr shuffle(const Job& job) {
    const Expr x = b_.operand(*job.inst, 0);
    Int from = b_.operand(*job.inst, 1);
    if (job.hasUniformLane) return b_.emit(Op::ReadLane, x.type(), {x, from});
    if (job.inst->op == Op::ShuffleXor) from = laneId(b_, target_) ^ from;
    const bool hasWords = x.bits() % 32 == 0 || x.bits() <= Type::kMaxElementBits;
    if (target_.gen < isa::Gen::Gfx8 || !hasWords) {
      const Int all = b_.emit(Op::Ballot, s64, {b_.constant(s1, 1)});
      return readLanesInTurn(x, from, b_.expr(fn_.undef(x.type())), all);
    }
    const Expr near = permuteWithinHalves(x, from);
    const Int far = b_.emit(Op::Ballot, s64, {ne((laneId(b_, target_) ^ from) & 32, 0)});
    return b_.choose(
        ne(far, 0), [&] { return readLanesInTurn(x, from, near, far); }, [&] { return near; });
  }

  void emitShuffle(const Job& job) {
    const Expr result = shuffle(job);
    b_.emitter.redefine(b_.emitter.inst(Op::Copy, 1, {result}), 0, job.inst->def());
  }

  ir::Function& fn_;
  const isa::Target& target_;
  LoopBuilder b_;
  Vec<Job> jobs_;  // in the order of the function
};

}  // namespace

void expandLaneLoops(abi::PassContext& ctx) {
  if (ctx.fn.mayUseResources || !permutesWholeWave(ctx.target)) Expansion(ctx).run();
}

}  // namespace gcnc::legalizer
