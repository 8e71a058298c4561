// Looks up each read on demand, as Braun and others do, but does not visit the blocks on the way.
// In the canonical order all paths from a block's dominator to the block lie between the two, and a
// loop is a range. So the writes nearest in that order tell how far up the dominator tree the
// variable is unchanged.
#include "gcnc/ir/variables.h"

#include <algorithm>
#include <utility>

#include "gcnc/ir/ancestry.h"
#include "gcnc/ir/cfg_edit.h"
#include "gcnc/ir/emitter.h"

namespace gcnc::ir {
namespace {

class Promoter {
 public:
  Promoter(Function& fn, Arena& scratch)
      : fn_(fn),
        emitter_(fn),
        variables_(scratch.array<Variable>(fn.variables.size())),
        replacements_(scratch.array<Value>(fn.valueCount())),
        atEntry_(scratch.array<Known>(fn.blocks.size())),
        oldSizes_(scratch.uninitialized<uint32_t>(fn.blocks.size())),
        dominators_(scratch, fn.blocks.size()),
        loops_(scratch, fn.blocks.size()),
        accesses_(scratch, size_t{4} * fn.variables.size()),
        writes_(scratch),
        unfilledPhis_(scratch),
        passed_(scratch) {
    accesses_.push_back({});
  }

  void run() {
    for (Block* block : fn_.blocks) {
      if (block->idom != nullptr) dominators_.add(block->index, block->idom->index);
      if (block->isLoopHeader()) loops_.add(block->index, headerOf(block->loop->outer));
      block->insts.eraseIf([&](const Inst* inst) { return record(*inst, block->index); });
      oldSizes_[block->index] = block->insts.size();
    }
    for (variable_ = 0; variable_ < variables_.size(); ++variable_) resolveReads();
    for (Block* block : fn_.blocks) {
      Vec<Inst*>& insts = block->insts;
      std::rotate(insts.begin(), insts.begin() + oldSizes_[block->index], insts.end());
      for (Inst* inst : insts) {
        for (Operand& use : inst->uses()) {
          if (use.isValue()) use.bits = finalValue(use.value()).id;
        }
      }
    }
    fn_.variables.clear();
  }

 private:
  // What one block does with one variable.
  struct Access {
    uint32_t block;
    uint32_t next;    // for the same variable; 0 ends the list
    Value firstRead;  // if it comes before any write
    Value lastWritten;
  };
  struct Variable {
    uint32_t first = 0;
    uint32_t last = 0;
  };
  struct Write {
    uint32_t block;
    Value value;
  };
  struct Known {
    uint32_t variable = UINT32_MAX;
    Value value;
  };

  static uint32_t headerOf(const Loop* loop) { return loop != nullptr ? loop->header->index : 0; }

  // Settles what can be settled within the block. Returns whether `inst` is an access.
  bool record(const Inst& inst, uint32_t block) {
    if (inst.op != Op::ReadVariable && inst.op != Op::WriteVariable) return false;
    Variable& variable = variables_[inst.aux];
    if (variable.last == 0 || accesses_[variable.last].block != block) {
      (variable.last != 0 ? accesses_[variable.last].next : variable.first) = accesses_.size();
      variable.last = accesses_.size();
      accesses_.push_back({block, 0, {}, {}});
    }
    Access& access = accesses_[variable.last];
    if (inst.op == Op::WriteVariable) {
      access.lastWritten = inst.use(0);
    } else if (access.lastWritten || access.firstRead) {
      replacements_[inst.def().id] = access.lastWritten ? access.lastWritten : access.firstRead;
    } else {
      access.firstRead = inst.def();
    }
    return true;
  }

  void resolveReads() {
    writes_.clear();
    for (uint32_t n = variables_[variable_].first; n != 0; n = accesses_[n].next) {
      if (const Value value = accesses_[n].lastWritten)
        writes_.push_back({accesses_[n].block, value});
    }
    for (uint32_t n = variables_[variable_].first; n != 0; n = accesses_[n].next) {
      if (const Value read = accesses_[n].firstRead)
        replacements_[read.id] = valueAt(accesses_[n].block, false);
    }
    while (!unfilledPhis_.empty()) {
      Inst& phi = *unfilledPhis_.pop_back();
      std::ranges::transform(phi.block->preds, phi.uses().begin(),
                             [&](const Block* pred) { return valueAt(pred->index, true); });
    }
  }

  // The header of the innermost loop around `block` that reaches as far as block `end`, or 0.
  uint32_t loopReaching(uint32_t block, uint32_t end) const {
    const auto fallsShort = [&](uint32_t header) {
      return header != 0 && fn_.blocks[header]->loop->latch->index < end;
    };
    const uint32_t header = headerOf(fn_.blocks[block]->loop);
    return fallsShort(header) ? loops_.parentOf(loops_.climbWhile(header, fallsShort)) : header;
  }

  Value valueAt(uint32_t block, bool atEnd) {
    Value value;
    while (!value) {
      const Write* next = std::ranges::lower_bound(writes_, block, {}, &Write::block);
      if (atEnd && next != writes_.end() && next->block == block) {
        value = next->value;
        break;
      }
      // The earliest block at whose start the variable may be what it is here.
      const uint32_t afterWrite = next != writes_.begin() ? next[-1].block + 1 : 0;
      const uint32_t header = next != writes_.end() ? loopReaching(block, next->block) : 0;
      const uint32_t earliest = std::max(afterWrite, header);
      block = dominators_.climbWhile(block, [&](uint32_t above) { return above >= earliest; });

      Block& top = *fn_.blocks[block];
      if (atEntry_[block].variable == variable_) {
        value = atEntry_[block].value;
      } else if (block == 0) {
        value = fn_.undef(fn_.variables[variable_]);
      } else if (block == header || (top.preds.size() > 1 && top.idom->index + 1 < afterWrite)) {
        emitter_.appendTo(top);
        value = unfilledPhis_
                    .push_back(&appendPhi(emitter_, fn_.variables[variable_], top.preds.size()))
                    ->def();
      }
      passed_.push_back(block);
      block = dominators_.parentOf(block);
      atEnd = true;
    }
    while (!passed_.empty()) atEntry_[passed_.pop_back()] = {variable_, value};
    return value;
  }

  bool isReplaced(Value value) const {
    return value.id < replacements_.size() && replacements_[value.id];
  }

  // A written value may itself be a read.
  Value finalValue(Value value) {
    Value last = value;
    while (isReplaced(last)) last = replacements_[last.id];
    while (value != last) value = std::exchange(replacements_[value.id], last);
    return last;
  }

  Function& fn_;
  Emitter emitter_;
  std::span<Variable> variables_;
  std::span<Value> replacements_;
  std::span<Known> atEntry_;
  std::span<uint32_t> oldSizes_;  // of the blocks, before phis were appended
  Ancestry dominators_;
  Ancestry loops_;  // of headers, under the entry
  Vec<Access> accesses_;

  uint32_t variable_ = 0;  // the one being resolved
  Vec<Write> writes_;
  Vec<Inst*> unfilledPhis_;
  Vec<uint32_t> passed_;
};

}  // namespace

void promoteVariables(Function& fn, Arena& scratch) {
  if (!fn.variables.empty()) Promoter(fn, scratch).run();
}

}  // namespace gcnc::ir
