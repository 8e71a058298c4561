#include "gcnc/opt/inline.h"

#include <algorithm>

#include "gcnc/ir/cfg_edit.h"
#include "gcnc/ir/diagnostic.h"
#include "gcnc/ir/emitter.h"

namespace gcnc::opt {
namespace {

using namespace ir;

bool hasCall(const Block* block) {
  return std::ranges::any_of(block->insts, [](const Inst* inst) { return inst->op == Op::Call; });
}

class Inliner {
 public:
  Inliner(Function& fn, Arena& scratch)
      : fn_(fn),
        scratch_(scratch),
        emitter_(fn),
        callees_(scratch.array<Callee>(fn.module.functions.size())),
        returns_(scratch) {}

  void run() {
    measure();
    Vec<Inst*> old(scratch_);
    // Copied blocks join the list, and have their own calls inlined in turn.
    for (uint32_t index = 0; index < fn_.blocks.size(); ++index) {
      Block& block = *fn_.blocks[index];
      if (!hasCall(&block)) continue;
      Block outgoing(scratch_);
      moveSuccessors(fn_, block, outgoing);
      emitter_.rewrite(block, old);
      for (Inst* inst : old) {
        if (inst->op == Op::Call) {
          expand(*inst);
        } else {
          emitter_.append(*inst);
        }
      }
      moveSuccessors(fn_, outgoing, emitter_.block());
    }
  }

 private:
  struct Callee {
    enum class State : uint8_t { New, Open, Measured };
    State state = State::New;
    uint64_t size = 0;  // with its own callees inlined
    // Without recursion no two calls of a function overlap, so all share its stack objects.
    uint32_t firstStackObject = 0;
    std::span<Value> copies;  // of its values, in the copy being made
  };

  // A step of the walk over the call graph.
  struct Step {
    const Function* caller;
    const Inst* call;
    Callee* total;  // the caller's
  };

  void pushCalls(const Function& caller, Callee& total, Vec<Step>& steps) {
    for (const Block* block : caller.blocks) {
      for (const Inst* inst : block->insts) {
        if (&caller != &fn_) total.size += 1 + inst->defCount + inst->useCount;
        if (inst->op == Op::Call) steps.push_back({&caller, inst, &total});
      }
    }
  }

  void open(const Step& step, Callee& callee, Vec<Step>& steps) {
    const Function& body = *fn_.module.functions[step.call->aux];
    if (body.blocks.empty()) {
      failAt(*step.caller, *step.call, ErrorKind::Unsupported,
             "'{}' has no body, and calls are only compiled by inlining; link its definition in",
             body.name);
    }
    GCNC_CHECK(body.stage == Stage::Generic);
    callee = {Callee::State::Open, body.variables.size(), fn_.stackObjects.size(),
              scratch_.array<Value>(body.valueCount())};
    fn_.stackObjects.append(body.stackObjects);
    pushCalls(body, callee, steps);
  }

  // A step stays on the stack, under the steps of its callee, until those are done.
  void measure() {
    Callee root;
    Vec<Step> steps(scratch_);
    Vec<const Inst*> openCalls(scratch_);
    pushCalls(fn_, root, steps);
    while (!steps.empty()) {
      const Step step = steps.back();
      const Function& body = *fn_.module.functions[step.call->aux];
      Callee& callee = callees_[step.call->aux];
      if (!openCalls.empty() && openCalls.back() == step.call) {
        openCalls.pop_back();
        callee.state = Callee::State::Measured;
      }
      if (callee.state == Callee::State::Open || &body == &fn_) {
        failAt(*step.caller, *step.call, ErrorKind::Unsupported,
               "'{}' is recursive, and calls are only compiled by inlining; rewrite it as a loop",
               body.name);
      }
      if (callee.state == Callee::State::New) {
        openCalls.push_back(step.call);
        open(step, callee, steps);
        continue;
      }
      steps.pop_back();
      step.total->size += callee.size;
      if (step.total->size > kMaxInlinedSize) {
        failAt(*step.caller, *step.call, ErrorKind::OverLimit,
               "inlining '{}' grows the function past the limit of {} instructions and operands",
               body.name, kMaxInlinedSize);
      }
    }
  }

  Value copyOf(const Function& body, const Callee& callee, Value value) {
    const Inst& def = body.defOf(value);
    if (def.op == Op::Constant) return fn_.constant(body.typeOf(value), def.aux);
    return def.op == Op::Undef ? fn_.undef(body.typeOf(value)) : callee.copies[value.id];
  }

  // The operands still name the callee's values.
  void copyInst(const Function& body, const Callee& callee, const Inst& inst, const Inst& call) {
    if (inst.op == Op::Argument) {
      callee.copies[inst.def().id] = call.use(inst.aux);
      return;
    }
    emitter_.origin = inst.origin;
    Inst& copy = emitter_.inst(inst.op, inst.defCount, inst.uses(), inst.aux, inst.flags);
    if (inst.op == Op::FrameIndex) copy.aux += callee.firstStackObject;
    if (inst.op == Op::ReadVariable || inst.op == Op::WriteVariable)
      copy.aux += fn_.variables.size();
    if (inst.op == Op::Return) returns_.push_back(&copy);
    for (unsigned n = 0; n < inst.defCount; ++n) {
      copy.defs()[n] = inst.defs()[n];
      if (!inst.defs()[n].isValue()) continue;
      const Value value = emitter_.define(copy, n, body.typeOf(inst.def(n)));
      fn_.info(value).facts = body.info(inst.def(n)).facts;
      callee.copies[inst.def(n).id] = value;
    }
  }

  // Returns the copy of the entry block.
  Block& copyBody(const Inst& call) {
    const Function& body = *fn_.module.functions[call.aux];
    const Callee& callee = callees_[call.aux];
    const uint32_t first = fn_.blocks.size();
    for (const Block* block : body.blocks) {
      emitter_.appendTo(fn_.addBlock());
      emitter_.block().insts.reserve(block->insts.size());
      for (const Inst* inst : block->insts) copyInst(body, callee, *inst, call);
    }
    fn_.variables.append(body.variables);

    for (const Block* block : body.blocks) {
      Block& copy = *fn_.blocks[first + block->index];
      for (const Block* pred : block->preds) copy.preds.push_back(fn_.blocks[first + pred->index]);
      copy.succCount = block->succCount;
      copy.predSlots = block->predSlots;
      for (unsigned n = 0; n < block->succCount; ++n)
        copy.succs[n] = fn_.blocks[first + block->succs[n]->index];
      for (Inst* inst : copy.insts) {
        for (Operand& use : inst->uses()) {
          if (use.isValue()) use.bits = copyOf(body, callee, use.value()).id;
        }
      }
    }
    return *fn_.blocks[first];
  }

  // Ends the emitter's block, and leaves the emitter in the block that follows the call.
  void expand(const Inst& call) {
    Block& before = emitter_.block();
    returns_.clear();
    Block& entry = copyBody(call);
    emitter_.origin = call.origin;
    emitter_.appendTo(before);
    emitter_.br(entry);

    emitter_.appendTo(fn_.addBlock());
    for (unsigned n = 0; n < call.defCount; ++n) {
      Inst& phi = appendPhi(emitter_, fn_.typeOf(call.def(n)), returns_.size());
      emitter_.redefine(phi, 0, call.def(n));
      std::ranges::transform(returns_, phi.uses().begin(),
                             [&](const Inst* exit) { return exit->use(n); });
    }
    for (Inst* exit : returns_) {
      exit->op = Op::Br;
      exit->useCount = 0;
      addEdge(*exit->block, emitter_.block());
    }
  }

  Function& fn_;
  Arena& scratch_;
  Emitter emitter_;
  std::span<Callee> callees_;  // by index in the module
  Vec<Inst*> returns_;         // of the copy being made
};

}  // namespace

void inlineCalls(Function& fn, Arena& scratch) {
  if (std::ranges::any_of(fn.blocks, hasCall)) Inliner(fn, scratch).run();
}

}  // namespace gcnc::opt
