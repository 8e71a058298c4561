#include "gcnc/benchmarks/aco/partner.h"

#include <spirv/unified1/spirv.hpp>
#include <stdexcept>

namespace gcnc::benchmarks {
namespace {

constexpr uint32_t kMain = 0x6e69616d;  // "main"
constexpr uint32_t kOne = 0x3f800000;

void emit(Words& to, spv::Op op, const Words& operands) {
  to.push_back(static_cast<uint32_t>(operands.size() + 1) << spv::WordCountShift | op);
  to.insert(to.end(), operands.begin(), operands.end());
}

class PartnerWriter {
 public:
  explicit PartnerWriter(bool isVertex) : isVertex_(isVertex) {
    emit(globals_, spv::OpConstant, {f32(), sum_, kOne});
  }

  void use(uint32_t location, const Slot& slot) {
    if (slot.bits != 32) throw std::runtime_error("a lone shader has varyings of 16 or 64 bits");
    const bool isFloat = slot.scalar == Slot::Float;
    const uint32_t scalar = isFloat ? f32() : type(spv::OpTypeInt, {32, slot.scalar});
    const uint32_t whole =
        slot.components > 1 ? type(spv::OpTypeVector, {scalar, slot.components}) : scalar;
    const uint32_t input = variable(whole, spv::StorageClassInput, location);
    const uint32_t loaded = value(spv::OpLoad, whole, {input});
    if (isVertex_) {
      return emit(body_, spv::OpStore,
                  {variable(whole, spv::StorageClassOutput, location), loaded});
    }
    if (!isFloat) emit(decorations_, spv::OpDecorate, {input, spv::DecorationFlat});
    for (uint32_t i = 0; i < slot.components; ++i) {
      uint32_t term =
          whole == scalar ? loaded : value(spv::OpCompositeExtract, scalar, {loaded, i});
      if (!isFloat) term = value(spv::OpBitcast, f32(), {term});
      sum_ = value(spv::OpFAdd, f32(), {sum_, term});
    }
  }

  Words finish() {
    const uint32_t vec4 = type(spv::OpTypeVector, {f32(), 4});
    const uint32_t output = variable(vec4, spv::StorageClassOutput, 0,
                                     isVertex_ ? spv::DecorationBuiltIn : spv::DecorationLocation);
    emit(body_, spv::OpStore,
         {output, value(spv::OpCompositeConstruct, vec4, {sum_, sum_, sum_, sum_})});
    const uint32_t nothing = type(spv::OpTypeVoid, {});
    const uint32_t signature = type(spv::OpTypeFunction, {nothing});
    const uint32_t function = nextId_++;
    const uint32_t label = nextId_++;

    Words words{spv::MagicNumber, 0x10000, 0, nextId_, 0};
    emit(words, spv::OpCapability, {spv::CapabilityShader});
    emit(words, spv::OpMemoryModel, {spv::AddressingModelLogical, spv::MemoryModelGLSL450});
    const uint32_t model = isVertex_ ? spv::ExecutionModelVertex : spv::ExecutionModelFragment;
    interface_.insert(interface_.begin(), {model, function, kMain, 0});
    emit(words, spv::OpEntryPoint, interface_);
    if (!isVertex_)
      emit(words, spv::OpExecutionMode, {function, spv::ExecutionModeOriginUpperLeft});
    emit(globals_, spv::OpFunction, {nothing, function, 0, signature});
    emit(globals_, spv::OpLabel, {label});
    emit(body_, spv::OpReturn, {});
    emit(body_, spv::OpFunctionEnd, {});
    for (const Words* part : {&decorations_, &globals_, &body_}) {
      words.insert(words.end(), part->begin(), part->end());
    }
    return words;
  }

 private:
  uint32_t f32() { return type(spv::OpTypeFloat, {32}); }

  uint32_t type(spv::Op op, Words operands) {
    uint32_t& id = types_[{op, operands}];
    if (id == 0) {
      operands.insert(operands.begin(), id = nextId_++);
      emit(globals_, op, operands);
    }
    return id;
  }

  uint32_t value(spv::Op op, uint32_t resultType, Words operands) {
    operands.insert(operands.begin(), {resultType, nextId_});
    emit(body_, op, operands);
    return nextId_++;
  }

  // Built-in 0 is the position.
  uint32_t variable(uint32_t pointee, spv::StorageClass storage, uint32_t number,
                    spv::Decoration decoration = spv::DecorationLocation) {
    const uint32_t pointer = type(spv::OpTypePointer, {storage, pointee});
    emit(globals_, spv::OpVariable, {pointer, nextId_, storage});
    emit(decorations_, spv::OpDecorate, {nextId_, decoration, number});
    interface_.push_back(nextId_);
    return nextId_++;
  }

  const bool isVertex_;
  uint32_t nextId_ = 1;
  uint32_t sum_ = nextId_++;
  Words interface_, decorations_, globals_, body_;
  std::map<std::pair<spv::Op, Words>, uint32_t> types_;
};

}  // namespace

Words partnerOf(const Interface& lone) {
  const bool isFragment = lone.shader.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
  PartnerWriter writer(isFragment);
  for (const auto& [location, slot] : isFragment ? lone.inputs : lone.outputs) {
    writer.use(location, slot);
  }
  return writer.finish();
}

}  // namespace gcnc::benchmarks
