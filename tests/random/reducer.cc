#include "gcnc/tests/random/reducer.h"

#include <algorithm>
#include <vector>

#include "gcnc/frontend/mir/parser.h"
#include "gcnc/frontend/mir/printer.h"
#include "gcnc/ir/cfg_edit.h"
#include "gcnc/tests/random/generate.h"

namespace gcnc::random {
namespace {

using ir::Block, ir::Function, ir::Inst, ir::Op, ir::Value;

enum class Edit : uint8_t {
  DropEffect,
  TakeTrue,
  TakeFalse,
  ToConstant,
  ToFirst,
  ToSecond,
  ToThird,
  DropFlags
};
constexpr Edit kEdits[] = {Edit::DropEffect, Edit::TakeTrue, Edit::TakeFalse, Edit::ToConstant,
                           Edit::ToFirst,    Edit::ToSecond, Edit::ToThird,   Edit::DropFlags};

template <typename Visit>
void forEachInst(const Function& fn, Visit visit) {
  for (Block* block : fn.blocks) {
    for (Inst* inst : block->insts) visit(*inst);
  }
}

void dropBlocks(Function& fn, const std::vector<bool>& isKept) {
  fn.blocks.eraseIf([&](const Block* block) { return !isKept[block->index]; });
  for (uint32_t i = 0; i < fn.blocks.size(); ++i) fn.blocks[i]->index = i;
}

void dropUnreachableBlocks(Function& fn) {
  std::vector<bool> isReached(fn.blocks.size());
  for (std::vector<Block*> open{&fn.entry()}; !open.empty();) {
    const Block* block = open.back();
    open.pop_back();
    if (isReached[block->index]) continue;
    isReached[block->index] = true;
    open.insert(open.end(), block->successors().begin(), block->successors().end());
  }
  for (Block* block : fn.blocks) {
    while (!isReached[block->index] && block->succCount > 0) removeEdge(fn, *block, 0);
  }
  dropBlocks(fn, isReached);
}

void joinBlocks(Function& fn) {
  std::vector<bool> isKept(fn.blocks.size(), true);
  for (Block* block : fn.blocks) {
    while (block->succCount == 1 && block->succs[0]->preds.size() == 1) {
      Block& next = *block->succs[0];
      block->insts.pop_back();
      block->succCount = 0;
      for (Inst* inst : next.insts) {
        if (inst->op == Op::Phi) inst->op = Op::Copy;
        block->insts.push_back(inst)->block = block;
      }
      moveSuccessors(fn, next, *block);
      isKept[next.index] = false;
    }
  }
  dropBlocks(fn, isKept);
}

// Not the compiler's own pass, which may be the one at fault.
void dropDeadCode(Function& fn) {
  std::vector<bool> isLive(fn.valueCount());
  std::vector<bool> isRead(fn.variables.size());
  const auto isNeeded = [&](const Inst* inst) {
    if (inst->op == Op::WriteVariable) return static_cast<bool>(isRead[inst->aux]);
    return hasSideEffects(*inst) || std::ranges::any_of(inst->defs(), [&](ir::Operand result) {
             return isLive[result.bits];
           });
  };
  for (bool grows = true; std::exchange(grows, false);) {
    const auto mark = [&](std::vector<bool>& set, uint64_t index) {
      grows |= !set[index];
      set[index] = true;
    };
    for (uint32_t index = fn.blocks.size(); index-- > 0;) {
      const Vec<Inst*>& insts = fn.blocks[index]->insts;
      for (uint32_t i = insts.size(); i-- > 0;) {
        if (!isNeeded(insts[i])) continue;
        if (insts[i]->op == Op::ReadVariable) mark(isRead, insts[i]->aux);
        for (const ir::Operand use : insts[i]->uses()) {
          if (use.isValue()) mark(isLive, use.bits);
        }
      }
    }
  }
  for (Block* block : fn.blocks) block->insts.eraseIf(std::not_fn(isNeeded));
}

void dropUnusedDeclarations(ir::Module& module) {
  bool hasCalls = false;
  bool hasGlobals = false;
  forEachInst(*module.functions.back(), [&](const Inst& inst) {
    hasCalls |= inst.op == Op::Call;
    hasGlobals |= inst.op == Op::GlobalValue;
  });
  if (hasCalls) return;
  while (module.functions.size() > 1) module.functions.erase(0);
  if (!hasGlobals) module.globals.clear();
}

class Editor {
 public:
  explicit Editor(Function& fn) : fn_(fn), replacements_(fn.valueCount()) {
    forEachInst(fn, [&](const Inst& inst) {
      readsLds_ |= inst.op == Op::Load && inst.access().space == AddressSpace::Local;
    });
  }

  bool allows(Edit edit, const Inst& inst) const {
    if (inst.origin == kGuardOrigin && (edit != Edit::DropEffect || readsLds_)) return false;
    const auto isPlain = [&](ir::Operand result) {
      return !fn_.typeOf(result.value()).isPointer();
    };
    switch (edit) {
      case Edit::DropEffect: return hasSideEffects(inst) && !hasTrait(inst.op, ir::kTerminator);
      case Edit::TakeTrue:
      case Edit::TakeFalse: return inst.op == Op::BrCond;
      case Edit::ToConstant:
        return inst.defCount > 0 && std::ranges::all_of(inst.defs(), isPlain) &&
               fn_.typeOf(inst.def()).bits() <= 64;
      case Edit::DropFlags: return inst.flags != 0;
      default:
        return inst.defCount > 0 && inst.op != Op::Phi && operandOf(edit) < inst.useCount &&
               inst.uses()[operandOf(edit)].isValue() &&
               fn_.typeOf(inst.use(operandOf(edit))) == fn_.typeOf(inst.def());
    }
  }

  void apply(Edit edit, Inst& inst) {
    constexpr uint64_t kOrdinaryBits = 0x4009'21fb'4248'3e35;  // as a float of any width, too
    switch (edit) {
      case Edit::TakeTrue: return removeEdge(fn_, *inst.block, 1);
      case Edit::TakeFalse: return removeEdge(fn_, *inst.block, 0);
      case Edit::DropFlags: inst.flags = 0; return;
      case Edit::DropEffect:
        inst.block->insts.eraseIf([&](const Inst* other) { return other == &inst; });
        [[fallthrough]];
      case Edit::ToConstant:
        for (const ir::Operand result : inst.defs()) {
          const Type type = fn_.typeOf(result.value());
          replacements_[result.bits] =
              type.bits() <= 64 ? fn_.constant(type, kOrdinaryBits) : fn_.undef(type);
        }
        return;
      default: replacements_[inst.def().id] = inst.use(operandOf(edit));
    }
  }

  void finish() {
    forEachInst(fn_, [&](Inst& inst) {
      for (ir::Operand& use : inst.uses()) {
        while (use.isValue() && use.bits < replacements_.size() && replacements_[use.bits])
          use = replacements_[use.bits];
      }
    });
    dropUnreachableBlocks(fn_);
    joinBlocks(fn_);
    dropDeadCode(fn_);
  }

 private:
  static unsigned operandOf(Edit edit) {
    return static_cast<unsigned>(edit) - static_cast<unsigned>(Edit::ToFirst);
  }

  Function& fn_;
  std::vector<Value> replacements_;
  bool readsLds_ = false;  // then barriers must stay
};

// A program as text. MIR has no place for origins, so the guards among its instructions go beside
// it.
struct Snapshot {
  explicit Snapshot(const ir::Module& module) : text(mir::print(module)) {
    for (const Function* fn : module.functions)
      forEachInst(*fn, [&](const Inst& inst) { isGuard.push_back(inst.origin == kGuardOrigin); });
  }

  void restore(ir::Module& module) const {
    mir::parse(text, module, module.arena);
    size_t index = 0;
    for (const Function* fn : module.functions)
      forEachInst(*fn, [&](Inst& inst) { inst.origin = isGuard[index++] ? kGuardOrigin : 0; });
  }

  std::string text;
  std::vector<bool> isGuard;
};

class Reducer {
 public:
  Reducer(const Source& source, const std::function<bool(const Source&)>& fails)
      : fails_(fails), best_(snapshotOf(source)) {}

  std::string run() {
    for (bool shrinks = true; std::exchange(shrinks, false);) {
      for (const Edit edit : kEdits) shrinks |= tryEverywhere(edit);
    }
    return best_.text;
  }

 private:
  Snapshot snapshotOf(const Source& source) {
    arena_.reset();
    ir::Module module(arena_);
    source(module);
    return Snapshot(module);
  }

  // Makes the edit at a range of the places that allow it, and counts all of those.
  Snapshot edited(Edit edit, size_t first, size_t count, size_t& places) {
    return snapshotOf([&](ir::Module& module) {
      best_.restore(module);
      places = 0;
      for (Function* fn : module.functions) {
        Editor editor(*fn);
        std::vector<Inst*> chosen;
        forEachInst(*fn, [&](Inst& inst) {
          if (editor.allows(edit, inst) && places++ - first < count) chosen.push_back(&inst);
        });
        for (Inst* inst : chosen) editor.apply(edit, *inst);
        editor.finish();
      }
      dropUnusedDeclarations(module);
    });
  }

  // Ranges halve. They are tried from the end, where an edit makes the most code dead.
  bool tryEverywhere(Edit edit) {
    size_t places = 0;
    edited(edit, 0, 0, places);
    bool shrinks = false;
    for (size_t count = places; count > 0; count /= 2) {
      for (size_t end = places; end > 0; end = std::min(end - std::min(end, count), places)) {
        const size_t first = end - std::min(end, count);
        Snapshot trial = edited(edit, first, end - first, places);
        if (trial.text == best_.text || !fails_(sourceOfMir(trial.text))) continue;
        best_ = std::move(trial);
        shrinks = true;
      }
    }
    return shrinks;
  }

  const std::function<bool(const Source&)>& fails_;
  Arena arena_;
  Snapshot best_;
};

// Without what changes as a program shrinks: the place, and numbers.
std::string gistOf(const std::string& message) {
  constexpr size_t kLength = 24;
  std::string gist =
      message.substr(message.starts_with("wrong result") ? 0 : message.rfind(": ") + 1);
  std::erase_if(gist, [](char c) { return c >= '0' && c <= '9'; });
  return gist.substr(0, message.starts_with("wrong result") ? kLength / 2 : kLength);
}

}  // namespace

std::string reduce(const Source& source, const std::function<bool(const Source&)>& fails) {
  return Reducer(source, fails).run();
}

bool isSameFailure(const Verdict& a, const Verdict& b) {
  return a.kind == b.kind && gistOf(a.message) == gistOf(b.message);
}

Source sourceOfMir(std::string text) {
  return [text = std::move(text)](ir::Module& module) { mir::parse(text, module, module.arena); };
}

}  // namespace gcnc::random
