// Outputs are private variables until the entry point returns. Then those that were ever written go
// to their export targets.
#include "gcnc/frontend/spirv/translator.h"
#include "gcnc/ir/resources.h"

namespace gcnc::spirv {
namespace {

using spv::BuiltIn;
using Channels = std::array<Value, 4>;

constexpr unsigned kColorTargets = 8;

class Outputs {
 public:
  explicit Outputs(Translator& t)
      : t_(t), out_(t.out), isVertex_(t.isStage(ir::Convention::Vertex)) {}

  void write() {
    for (Variable* variable : t_.globals) {
      if (variable->type->storage != spv::StorageClass::Output) continue;
      for (uint32_t n = 0; n < variable->slots.size(); ++n) {
        if (variable->slots[n].lastWrite == 0) continue;
        t_.require(!t_.isStage(ir::Convention::Compute), "a compute shader has no outputs");
        const Value value = t_.flow.read(variable->slots[n], variable->type->element->leaves[n]);
        const Port& port = variable->ports[n];
        port.builtIn != kAbsent ? setBuiltIn(port, value) : setLocation(port, value);
      }
    }
    if (isVertex_) {
      exportPositions();
      exportParameters();
      return;
    }
    for (unsigned target = 0; target < kColorTargets; ++target) emit(target, slots_[target]);
    emit(ir::kDepthTarget, depth_);
  }

 private:
  void setLocation(const Port& port, Value value) {
    if (!isVertex_ && port.location >= kColorTargets)
      t_.overLimit("there are only {} colour targets", kColorTargets);
    const std::span<Value> channels = std::span(slots_[port.location]).subspan(port.component);
    if (out_.typeOf(value) == s64) return out_.split(value, s32, channels.first(2));
    channels[0] =
        port.isFloat ? out_.resizeFloat(value, s32) : out_.resize(value, s32, port.isSigned);
  }

  Value* placeOf(BuiltIn builtIn, unsigned index) {
    using enum BuiltIn;
    if (!isVertex_) {
      if (builtIn == SampleMask) return index == 0 ? &depth_[2] : &ignored_;
      return builtIn == FragDepth           ? &depth_[0]
             : builtIn == FragStencilRefEXT ? &depth_[1]
                                            : nullptr;
    }
    switch (builtIn) {
      case Position: return index < 4 ? &position_[index] : nullptr;
      case PointSize: return &pointSize_;
      case Layer: return &layer_;
      case ViewportIndex: return &slots_[Varying::kViewportIndex][0];
      case ClipDistance:
      case CullDistance: {
        if (index >= kMaxDistances) return nullptr;
        uint8_t& count =
            builtIn == ClipDistance ? t_.linkage.clipDistances : t_.linkage.cullDistances;
        count = std::max<unsigned>(count, index + 1);
        return &distance(
            builtIn == ClipDistance ? Varying::kClipDistances : Varying::kCullDistances, index);
      }
      default: return nullptr;
    }
  }
  Value& distance(unsigned firstSlot, unsigned index) {
    return slots_[firstSlot + index / 4][index % 4];
  }

  void setBuiltIn(const Port& port, Value value) {
    Value* place = placeOf(static_cast<BuiltIn>(port.builtIn), port.location);
    if (place == nullptr)
      t_.unsupported("the built-in output number {} is not supported in this stage", port.builtIn);
    t_.require(out_.typeOf(value) == s32, "a built-in has the wrong type");
    *place = value;
  }

  // Returns the mask of the channels that have a value.
  unsigned emit(unsigned target, Channels channels) {
    unsigned mask = 0;
    for (unsigned n = 0; n < 4; ++n)
      mask |= unsigned{channels[n] && !t_.fn.isUndef(channels[n])} << n;
    if (mask == 0) return 0;
    for (Value& channel : channels) channel = channel ? channel : t_.fn.undef(s32);
    out_.inst(Op::Output, 0,
              {ir::Operand::immediate(target), channels[0], channels[1], channels[2], channels[3]});
    return mask;
  }

  void exportPositions() {
    ShaderLinkage& linkage = t_.linkage;
    emit(ir::kFirstPositionTarget, position_);

    const auto isSet = [&](Value value) { return value && !t_.fn.isUndef(value); };
    if (t_.shader.isMultiview) layer_ = t_.arguments.userSgpr(UserSgpr::Kind::ViewIndex);
    Channels rest{pointSize_, {}, layer_, slots_[Varying::kViewportIndex][0]};
    linkage.writesPointSize = isSet(rest[0]);
    linkage.writesLayer = isSet(rest[2]);
    linkage.writesViewportIndex = isSet(rest[3]);
    if (linkage.writesViewportIndex && t_.target.gen >= isa::Gen::Gfx9) {
      const Value viewport = out_.integer(Op::Shl, std::exchange(rest[3], {}), 16);
      rest[2] = linkage.writesLayer ? out_.integer(Op::Or, layer_, viewport) : viewport;
    }
    emit(ir::kFirstPositionTarget + 1, rest);

    const unsigned clips = linkage.clipDistances;
    if (clips + linkage.cullDistances > kMaxDistances)
      t_.overLimit("there are over {} clip and cull distances", kMaxDistances);
    std::array<Channels, 2> distances{};
    for (unsigned n = 0; n < clips + linkage.cullDistances; ++n) {
      const Value value = n < clips ? distance(Varying::kClipDistances, n)
                                    : distance(Varying::kCullDistances, n - clips);
      distances[n / 4][n % 4] = isSet(value) ? value : out_.word(0);
    }
    emit(ir::kFirstPositionTarget + 2, distances[0]);
    emit(ir::kFirstPositionTarget + 3, distances[1]);
  }

  void exportParameters() {
    std::array<uint8_t, Varying::kSlots> read{};
    if (!t_.shader.nextStageInputs) std::fill_n(read.begin(), kLocations, 0xf);
    for (const Varying& input : t_.shader.nextStageInputs.value_or(absl::Span<const Varying>())) {
      t_.require(input.slot < read.size(), "one of nextStageInputs has no valid slot");
      read[input.slot] |= input.components;
    }
    if (read[Varying::kPrimitiveId] != 0) slots_[Varying::kPrimitiveId][0] = t_.arguments.vgpr(2);

    std::array<Varying, kLocations> exported;
    unsigned count = 0;
    for (uint8_t slot = 0; slot < slots_.size(); ++slot) {
      Channels& channels = slots_[slot];
      for (unsigned n = 0; n < 4; ++n)
        channels[n] = (read[slot] >> n & 1) != 0 ? channels[n] : Value();
      const unsigned mask = emit(ir::kFirstParameterTarget + count, channels);
      if (mask == 0) continue;
      if (count == kLocations) t_.overLimit("the shader exports over {} varyings", kLocations);
      exported[count++] = {slot, static_cast<uint8_t>(mask)};
    }
    t_.linkage.varyings.assign(exported.begin(), exported.begin() + count);
  }

  Translator& t_;
  Scalars& out_;
  const bool isVertex_;
  std::array<Channels, Varying::kSlots> slots_{};  // or colours
  Channels position_{};
  Channels depth_{};
  Value pointSize_;
  Value layer_;
  Value ignored_;
};

}  // namespace

void writeOutputs(Translator& t) { Outputs(t).write(); }

}  // namespace gcnc::spirv
