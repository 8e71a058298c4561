#include "gcnc/amdgcn/graphics/outputs.h"

#include <algorithm>
#include <array>
#include <bit>

#include "gcnc/amdgcn/isa/fields.h"
#include "gcnc/ir/emitter.h"
#include "gcnc/ir/resources.h"
#include "gcnc/ir/variables.h"

namespace gcnc::graphics {
namespace {

using ir::Block;
using ir::Inst;
using ir::Op;
using ir::Operand;
using ir::s32;
using ir::Value;

constexpr unsigned kTargetCount = 64;
constexpr unsigned kPositionCount = 4;

// No value stands for a channel that is not written.
using Channels = std::array<Value, 4>;

struct Packing {
  ColorFormat format;
  Op op;
};

constexpr Packing kPackings[] = {
    {ColorFormat::Float16, Op::PackRtz},   {ColorFormat::Unorm16, Op::PackUnorm},
    {ColorFormat::Snorm16, Op::PackSnorm}, {ColorFormat::Uint16, Op::PackUint},
    {ColorFormat::Sint16, Op::PackSint},
};

unsigned maskOf(const Channels& channels) {
  unsigned mask = 0;
  for (unsigned n = 0; n < channels.size(); ++n) mask |= channels[n] ? 1U << n : 0;
  return mask;
}

Operand& doneBitOf(Inst& exportInst) { return exportInst.uses()[exportInst.useCount - 2]; }
Operand& validMaskBitOf(Inst& exportInst) { return exportInst.uses().back(); }

class OutputLowering {
 public:
  explicit OutputLowering(abi::PassContext& ctx)
      : ctx_(ctx),
        fn_(ctx.fn),
        out_(ctx.fn),
        isPixel_(fn_.attributes.convention == ir::Convention::Pixel),
        needsFinalExport_(!fn_.attributes.ownsExports && fn_.results.empty()) {}

  void run() {
    survey();
    if (!hasOutput_ && !needsFinalExport_) return;
    hasScatteredOutput_ ? collectInVariables() : collectInExit();
    if (exit_ != nullptr) {
      Inst& ret = *exit_->insts.pop_back();
      out_.appendTo(*exit_);
      out_.origin = ret.origin;
      if (hasScatteredOutput_) readVariables();
      isPixel_ ? exportPixel() : exportVertex();
      out_.append(ret);
    }
    ir::promoteVariables(fn_, ctx_.scratch);
  }

 private:
  void survey() {
    for (Block* block : fn_.blocks) {
      const bool returns = !block->insts.empty() && block->terminator().op == Op::Return;
      if (returns) exit_ = block;
      for (Inst* inst : block->insts) {
        writesMemory_ |= hasTrait(inst->op, ir::kWrites);
        if (inst->op == Op::Output) {
          hasOutput_ = true;
          hasScatteredOutput_ |= !returns;
        } else if (inst->op == Op::Export || inst->op == Op::ExportPacked) {
          needsFinalExport_ &= isPixel_ ? doneBitOf(*inst).bits == 0
                                        : inst->immediate(0) >= ir::kFirstParameterTarget;
        }
      }
    }
  }

  // Calls `visit(target, channel, value)` for what an Output writes.
  template <typename Visit>
  void forEachChannel(const Inst& output, Visit visit) const {
    for (unsigned n = 0; n < 4; ++n) {
      if (!fn_.isUndef(output.use(1 + n))) visit(output.immediate(0), n, output.use(1 + n));
    }
  }

  void collectInExit() {
    if (!hasOutput_) return;
    for (const Inst* inst : exit_->insts) {
      if (inst->op != Op::Output) continue;
      forEachChannel(*inst,
                     [&](unsigned target, unsigned n, Value value) { values_[target][n] = value; });
    }
    exit_->insts.eraseIf([](const Inst* inst) { return inst->op == Op::Output; });
  }

  void collectInVariables() {
    variables_ = ctx_.scratch.array<uint32_t>(size_t{4} * kTargetCount, kNoVariable);
    Vec<Inst*> old(ctx_.scratch);
    for (Block* block : fn_.blocks) {
      out_.rewrite(*block, old);
      for (Inst* inst : old) {
        if (inst->op != Op::Output) {
          out_.append(*inst);
          continue;
        }
        out_.origin = inst->origin;
        forEachChannel(*inst, [&](unsigned target, unsigned n, Value value) {
          uint32_t& variable = variables_[4 * target + n];
          if (variable == kNoVariable) {
            variable = fn_.variables.size();
            fn_.variables.push_back(s32);
          }
          if (fn_.typeOf(value) != s32) value = out_.emit(Op::Bitcast, s32, {value});
          out_.inst(Op::WriteVariable, 0, {value}, variable);
        });
      }
    }
  }

  void readVariables() {
    for (unsigned index = 0; index < variables_.size(); ++index) {
      if (variables_[index] != kNoVariable)
        values_[index / 4][index % 4] = out_.emit(Op::ReadVariable, s32, {}, variables_[index]);
    }
  }

  Value orUndefined(Value value) const { return value ? value : fn_.undef(s32); }

  void emitExport(unsigned target, unsigned mask, const Channels& channels) {
    last_ =
        &out_.inst(Op::Export, 0,
                   {Operand::immediate(target), Operand::immediate(mask), orUndefined(channels[0]),
                    orUndefined(channels[1]), orUndefined(channels[2]), orUndefined(channels[3]),
                    Operand::immediate(0), Operand::immediate(0)});
  }
  void exportIfWritten(unsigned target, const Channels& channels) {
    if (maskOf(channels) != 0) emitExport(target, maskOf(channels), channels);
  }

  void exportPacked(unsigned target, Op packing, const Channels& channels) {
    std::array<Value, 2> pairs;
    unsigned mask = 0;
    for (unsigned low = 0; low < channels.size(); low += 2) {
      if (!channels[low] && !channels[low + 1]) continue;
      mask |= 3U << low;
      pairs[low / 2] =
          out_.emit(packing, s32, {orUndefined(channels[low]), orUndefined(channels[low + 1])});
    }
    if (mask == 0) return;
    last_ = &out_.inst(Op::ExportPacked, 0,
                       {Operand::immediate(target), Operand::immediate(mask), orUndefined(pairs[0]),
                        orUndefined(pairs[1]), Operand::immediate(0), Operand::immediate(0)});
  }

  void exportColor(unsigned target) {
    const auto format = static_cast<ColorFormat>(fn_.attributes.colorFormats >> 4 * target & 15);
    const auto [red, green, blue, alpha] = values_[target];
    switch (format) {
      case ColorFormat::R32: return exportIfWritten(target, {red});
      case ColorFormat::Rg32: return exportIfWritten(target, {red, green});
      case ColorFormat::Ra32:
        return exportIfWritten(target, ctx_.target.gen >= isa::Gen::Gfx10
                                           ? Channels{red, alpha}
                                           : Channels{red, Value(), Value(), alpha});
      case ColorFormat::Rgba32: return exportIfWritten(target, values_[target]);
      default:
        const Packing* row = std::ranges::find(kPackings, format, &Packing::format);
        if (row != std::end(kPackings)) exportPacked(target, row->op, values_[target]);
    }
  }

  void exportPixel() {
    if (const unsigned mask = maskOf(values_[ir::kDepthTarget]); mask != 0) {
      ctx_.frame.outputs.depthChannels = mask;
      emitExport(ir::kDepthTarget,
                 mask | unsigned{ctx_.target.has(isa::Feature::DepthExportMaskBug)},
                 values_[ir::kDepthTarget]);
    }
    for (unsigned target = 0; target < ir::kDepthTarget; ++target) exportColor(target);
    if (!needsFinalExport_) return;
    if (last_ == nullptr) emitExport(isa::Export::kNull, 0, {});
    doneBitOf(*last_) = validMaskBitOf(*last_) = Operand::immediate(1);
  }

  void exportVertex() {
    bool hasParameter = false;
    for (unsigned n = 0; n < kTargetCount - ir::kFirstParameterTarget; ++n) {
      Channels& channels = values_[ir::kFirstParameterTarget + n];
      if ((fn_.attributes.readParameters >> n & 1) == 0) channels = {};
      hasParameter |= maskOf(channels) != 0;
    }
    // With no parameter to wait for, gfx10 starts pixels as soon as it has the position.
    if (!hasParameter && writesMemory_ && ctx_.target.gen >= isa::Gen::Gfx10) {
      out_.inst(Op::Fence, 0, {},
                ir::MemoryAccess{.ordering = Ordering::Release, .scope = Scope::Device}.toAux());
    }
    exportPositions();
    for (unsigned target = ir::kFirstParameterTarget; target < kTargetCount; ++target)
      exportIfWritten(target, values_[target]);
  }

  // The hardware takes them without gaps.
  void exportPositions() {
    Channels& position = values_[ir::kFirstPositionTarget];
    if (needsFinalExport_ || maskOf(position) != 0) {
      for (unsigned n = 0; n < position.size(); ++n) {
        if (!position[n])
          position[n] = fn_.constant(s32, n == 3 ? std::bit_cast<uint32_t>(1.F) : 0);
      }
    }
    unsigned next = ir::kFirstPositionTarget;
    for (unsigned n = 0; n < kPositionCount; ++n) {
      const Channels& channels = values_[ir::kFirstPositionTarget + n];
      if (maskOf(channels) == 0) continue;
      ctx_.frame.outputs.positionChannels |= maskOf(channels) << 4 * n;
      emitExport(next++, maskOf(channels), channels);
      // Without the bit, gfx10.1 skips this export when no lane is enabled, and hangs.
      if (n == 0 && ctx_.target.gen == isa::Gen::Gfx10)
        validMaskBitOf(*last_) = Operand::immediate(1);
    }
    if (last_ != nullptr) doneBitOf(*last_) = Operand::immediate(1);
  }

  static constexpr uint32_t kNoVariable = UINT32_MAX;

  abi::PassContext& ctx_;
  ir::Function& fn_;
  ir::Emitter out_;
  const bool isPixel_;
  bool needsFinalExport_;
  bool hasOutput_ = false;
  bool hasScatteredOutput_ = false;
  bool writesMemory_ = false;
  Block* exit_ = nullptr;
  Inst* last_ = nullptr;  // of the exports
  std::array<Channels, kTargetCount> values_{};
  std::span<uint32_t> variables_;
};

}  // namespace

void lowerOutputs(abi::PassContext& ctx) {
  const ir::Convention convention = ctx.fn.attributes.convention;
  if (convention == ir::Convention::Vertex || convention == ir::Convention::Pixel)
    OutputLowering(ctx).run();
}

}  // namespace gcnc::graphics
