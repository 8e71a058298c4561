// All that precedes the functions: the entry point and its modes, decorations and constants.
#include <algorithm>

#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

using enum spv::Op;

constexpr uint32_t kMaxWorkgroupSize = 1024;

// Whether an FPFastMathMode allows all that Vulkan does by default.
bool allowsLooseFloats(uint32_t mask) {
  constexpr uint32_t kIgnoresSpecials = 0x7;  // NotNaN, NotInf, NSZ
  constexpr uint32_t kTransforms = 0x40000;
  return (mask & static_cast<uint32_t>(spv::FPFastMathModeMask::Fast)) != 0 ||
         (~mask & (kIgnoresSpecials | kTransforms)) == 0;
}

class Reader {
 public:
  explicit Reader(Translator& t) : t_(t), modes_(t.scratch) {}

  uint32_t run() {
    uint32_t offset = Translator::kHeaderWords;
    while (offset < t_.words.size()) {
      t_.seek(offset);
      if (t_.opcode == OpFunction) break;
      offset = t_.next();
      read();
    }
    if (t_.entryPoint == 0) {
      t_.invalid("the module has no entry point{}{}",
                 t_.shader.entryPoint.empty() ? "" : fmt::format(" '{}'", t_.shader.entryPoint),
                 t_.shader.stage ? " for that stage" : "");
    }
    for (const uint32_t mode : modes_) applyMode(mode);
    if (t_.isStage(ir::Convention::Compute)) setWorkgroupSize();
    return offset;
  }

 private:
  void read() {
    if (t_.opcode == kOpExtInstWithForwardRefs) t_.opcode = OpExtInst;
    if (t_.opcode == kOpConstantCompositeReplicate ||
        t_.opcode == kOpSpecConstantCompositeReplicate)
      return translateReplication(t_), noteWorkgroupSize();
    switch (t_.opcode) {
      case OpNop:
      case OpSourceContinued:
      case OpSource:
      case OpSourceExtension:
      case OpName:
      case OpMemberName:
      case OpString:
      case OpLine:
      case OpNoLine:
      case OpModuleProcessed:
      case OpExtension:
      case OpDecorateId:
      case OpDecorateString:
      case OpMemberDecorateString:
      case OpDecorationGroup: return;
      case OpCapability: return declareCapability(t_);
      case OpExtInstImport: return importSet();
      case OpMemoryModel: return checkAddressing();
      case OpEntryPoint: return considerEntryPoint();
      case OpExecutionMode:
      case OpExecutionModeId:
        if (t_.entryPoint != 0 && t_.word(1) == t_.words[t_.entryPoint + 2])
          modes_.push_back(t_.offset());
        return;
      case OpDecorate: return decorate(kAbsent, 2);
      case OpMemberDecorate: return decorate(t_.word(2), 3);
      case OpGroupDecorate:
      case OpGroupMemberDecorate: return applyGroup();
      case OpVariable: t_.globals.push_back(&declareVariable(t_)); return;
      case OpExtInst:
        t_.entryAt(3, Entry::Kind::IgnoredSet, "a set that may be used outside a function");
        return;
      case OpUndef:
      case OpConstantNull: return translateComposite(t_);
      case OpConstantTrue:
      case OpConstantFalse:
      case OpConstant:
      case OpSpecConstantTrue:
      case OpSpecConstantFalse:
      case OpSpecConstant: return declareScalar();
      case OpConstantComposite:
      case OpSpecConstantComposite: return declareComposite();
      case OpSpecConstantOp: return evaluate();
      default:
        if (t_.opcode >= OpTypeVoid && t_.opcode <= OpTypeForwardPointer) return declareType(t_);
        t_.unsupported("opcode {} is not supported outside a function",
                       static_cast<int>(t_.opcode));
    }
  }

  void importSet() {
    const std::string_view name = t_.stringAt(2);
    const bool isIgnored = name.starts_with("NonSemantic.") || name == "OpenCL.DebugInfo.100";
    t_.define(t_.word(1), name == "GLSL.std.450" ? Entry::Kind::GlslSet
                          : isIgnored            ? Entry::Kind::IgnoredSet
                                                 : Entry::Kind::OtherSet);
  }

  void checkAddressing() {
    const auto model = static_cast<spv::AddressingModel>(t_.word(1));
    if (model != spv::AddressingModel::Logical &&
        model != spv::AddressingModel::PhysicalStorageBuffer64)
      t_.unsupported("the addressing model number {} is not supported", t_.word(1));
  }

  void considerEntryPoint() {
    using Model = spv::ExecutionModel;
    const SpirvShader& shader = t_.shader;
    const std::string_view name = t_.stringAt(3);
    if (t_.entryPoint != 0 || (!shader.entryPoint.empty() && name != shader.entryPoint)) return;
    const Model wanted = shader.stage == Stage::Vertex  ? Model::Vertex
                         : shader.stage == Stage::Pixel ? Model::Fragment
                                                        : Model::GLCompute;
    if (shader.stage && static_cast<Model>(t_.word(1)) != wanted) return;
    t_.fn.attributes.convention = stageOfEntryPoint(t_);
    const auto isPlain = [](char c) { return c > ' ' && c <= '~'; };
    if (!name.empty() && std::ranges::all_of(name, isPlain)) t_.fn.name = t_.fn.arena.copy(name);
    t_.entryPoint = t_.offset();
  }

  void attach(uint32_t id, Decoration decoration) {
    Entry& entry = t_.entryOf(id);
    decoration.next = entry.decorations;
    entry.decorations = t_.scratch.make<Decoration>(decoration);
  }

  void decorate(uint32_t member, uint32_t first) {
    const auto kind = static_cast<spv::Decoration>(t_.word(first));
    if (kind == spv::Decoration::RelaxedPrecision) return;
    // Whether a product is fused depends on its other uses, which two shaders need not share.
    if (kind == spv::Decoration::Invariant) t_.floatFlags &= ~Scalars::kRegroups;
    attach(t_.word(1), {kind, first + 1 < t_.length ? t_.word(first + 1) : 0, member});
  }

  void applyGroup() {
    const uint32_t step = t_.opcode == OpGroupMemberDecorate ? 2 : 1;
    const Decoration* group = t_.entryOf(t_.word(1)).decorations;
    for (uint32_t n = 2; n < t_.length; n += step) {
      for (const Decoration* one = group; one != nullptr; one = one->next) {
        t_.spend(8);
        attach(t_.word(n), {one->kind, one->operand, step == 2 ? t_.word(n + 1) : kAbsent});
      }
    }
  }

  void declareScalar() {
    const DataType& type = t_.resultType();
    const bool isNumber = t_.opcode == OpConstant || t_.opcode == OpSpecConstant;
    t_.require(isNumber ? type.kind == TypeKind::Int || type.kind == TypeKind::Float
                        : type.kind == TypeKind::Bool,
               "the constant cannot have this type");
    uint64_t bits = t_.opcode == OpConstantTrue || t_.opcode == OpSpecConstantTrue;
    if (isNumber) bits = t_.word(3) | (type.has64Bits ? uint64_t{t_.word(4)} << 32 : 0);
    if (t_.opcode >= OpSpecConstantTrue && !t_.shader.specializations.empty()) {
      const uint32_t id = t_.decorationsOf(t_.word(2)).specId;
      t_.spend(t_.shader.specializations.size());
      for (const Specialization& given : t_.shader.specializations) {
        if (given.id == id && id != kAbsent) bits = isNumber ? given.bits : given.bits != 0;
      }
    }
    t_.bind(t_.fn.constant(type.scalar, bits));
  }

  void declareComposite() {
    t_.opcode = OpCompositeConstruct;
    translateComposite(t_);
    noteWorkgroupSize();
  }

  void noteWorkgroupSize() {
    if (t_.entryOf(t_.word(2)).decorations == nullptr ||
        t_.decorationsOf(t_.word(2)).builtIn != static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize))
      return;
    workgroupSize_ = t_.numbers(2, TypeKind::Int, 3).values;
  }

  // What does not fold is computed at the start of the entry point.
  void evaluate() {
    const auto opcode = static_cast<Opcode>(t_.word(3));
    const bool isAllowed = (opcode >= OpVectorShuffle && opcode <= OpCompositeInsert) ||
                           (opcode >= OpConvertFToU && opcode <= OpQuantizeToF16) ||
                           (opcode >= OpBitcast && opcode <= OpFMod) ||
                           (opcode >= OpLogicalEqual && opcode <= OpNot);
    if (!isAllowed) t_.invalid("opcode {} cannot give a constant", t_.word(3));
    const std::span<uint32_t> copy = t_.scratch.uninitialized<uint32_t>(t_.length - 1);
    for (uint32_t n = 0; n < copy.size(); ++n) copy[n] = t_.word(n < 3 ? n : n + 1);
    t_.substitute(copy, opcode);
    translateInstruction(t_);
  }

  void applyMode(uint32_t offset) {
    using enum spv::ExecutionMode;
    t_.seek(offset);
    const auto mode = static_cast<spv::ExecutionMode>(t_.word(2));
    ir::FloatMode& floats = t_.fn.attributes.floatMode;
    if (mode == kFastMathDefault) {
      if (!allowsLooseFloats(t_.constantAt(4))) t_.floatFlags = 0;
      return;
    }
    // It holds anyway, but for the helper lanes of a fragment shader, which may stop early.
    if (mode == kMaximallyReconverges) {
      if (!t_.isStage(ir::Convention::Pixel)) return;
      t_.unsupported("the execution mode 'MaximallyReconvergesKHR' is not supported in this stage");
    }
    switch (mode) {
      case LocalSize:
      case LocalSizeId:
        for (unsigned axis = 0; axis < 3; ++axis)
          localSize_[axis] = mode == LocalSize ? t_.word(3 + axis) : t_.constantAt(3 + axis);
        return;
      case EarlyFragmentTests: t_.linkage.hasEarlyFragmentTests = true; return;
      case DenormPreserve:
      case DenormFlushToZero:
        (t_.word(3) == 32 ? floats.keepsDenormals32 : floats.keepsDenormals16And64) =
            mode == DenormPreserve;
        // A product with one must flush.
        if (mode == DenormFlushToZero) t_.floatFlags &= ~Scalars::kIgnoresSpecials;
        return;
      case SignedZeroInfNanPreserve: t_.floatFlags &= ~Scalars::kIgnoresSpecials; return;
      case ContractionOff: t_.floatFlags &= ~Scalars::kRegroups; return;
      case OriginLowerLeft: t_.unsupported("the execution mode 'OriginLowerLeft' is not supported");
      case OriginUpperLeft:
      case DepthReplacing:
      case DepthGreater:
      case DepthLess:
      case DepthUnchanged:
      case StencilRefReplacingEXT:
      case LocalSizeHint:
      case LocalSizeHintId:
      case RoundingModeRTE:
      case SubgroupUniformControlFlowKHR: return;
      default: t_.unsupported("the execution mode number {} is not supported", t_.word(2));
    }
  }

  void setWorkgroupSize() {
    t_.seek(t_.entryPoint);
    uint64_t lanes = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
      const uint64_t size = workgroupSize_.empty()
                                ? localSize_[axis]
                                : t_.fn.constantOf(workgroupSize_[axis]).value_or(0);
      t_.require(size != 0, "the workgroup size is missing or zero");
      lanes *= std::min<uint64_t>(size, kMaxWorkgroupSize + 1);
      t_.linkage.workgroupSize[axis] = t_.fn.attributes.workgroupSize[axis] = size;
    }
    if (lanes > kMaxWorkgroupSize)
      t_.overLimit("a workgroup has over {} invocations", kMaxWorkgroupSize);
    t_.fn.attributes.maxWorkgroupSize = lanes;
  }

  Translator& t_;
  Vec<uint32_t> modes_;  // they wait for the constants that they name
  std::array<uint64_t, 3> localSize_{};
  Values workgroupSize_;  // the built-in constant, which overrides the mode
};

}  // namespace

void Decorations::add(const Decoration& decoration) {
  using enum spv::Decoration;
  const uint32_t operand = decoration.operand;
  switch (decoration.kind) {
    case Location: location = operand; break;
    case Component: component = operand; break;
    case Index: index = operand; break;
    case BuiltIn: builtIn = operand; break;
    case DescriptorSet: set = operand; break;
    case Binding: binding = operand; break;
    case SpecId: specId = operand; break;
    case Offset: offset = operand; break;
    case ArrayStride: arrayStride = operand; break;
    case MatrixStride: matrixStride = operand; break;
    case FPRoundingMode: roundingMode = operand; break;
    case Block: qualifiers |= kBlock; break;
    case BufferBlock: qualifiers |= kBufferBlock; break;
    case RowMajor: qualifiers |= kRowMajor; break;
    case Flat: qualifiers |= kFlat; break;
    case NoPerspective: qualifiers |= kNoPerspective; break;
    case Centroid: qualifiers |= kCentroid; break;
    case Sample: qualifiers |= kPerSample; break;
    case NonWritable: qualifiers |= kNonWritable; break;
    case Coherent: qualifiers |= kCoherent; break;
    case Volatile: qualifiers |= kVolatile; break;
    case Aliased: qualifiers |= kAliased; break;
    case NoContraction: qualifiers |= kNoContraction; break;
    case FPFastMathMode: qualifiers |= allowsLooseFloats(operand) ? 0 : kNoContraction; break;
    default: break;
  }
}

uint32_t readDeclarations(Translator& t) { return Reader(t).run(); }

}  // namespace gcnc::spirv
