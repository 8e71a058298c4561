// Which capabilities and stages are supported, and the names of those that are not.
#include <algorithm>

#include "gcnc/frontend/spirv/translator.h"

namespace gcnc::spirv {
namespace {

struct Named {
  uint32_t number;
  std::string_view name;
};

namespace capabilities {

using enum spv::Capability;

// Geometry and Tessellation also let a fragment shader read its layer and its primitive's id. What
// little is supported of variable pointers is refused where it is used.
// clang-format off
constexpr spv::Capability kSupported[] = {
    Matrix, Shader, Geometry, Tessellation, TessellationPointSize, GeometryPointSize,
    Float16, Float64, Int8, Int16, Int64, Int64Atomics,
    StorageBuffer16BitAccess, StorageUniform16, StoragePushConstant16, StorageInputOutput16,
    StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8,
    ImageQuery, ImageGatherExtended, StorageImageMultisample, ImageCubeArray, SampledCubeArray,
    Sampled1D, Image1D, SampledBuffer, ImageBuffer, ImageMSArray, InputAttachment, MinLod,
    StorageImageExtendedFormats, StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat,
    ImageGatherBiasLodAMD, ImageReadWriteLodAMD,
    UniformBufferArrayDynamicIndexing, SampledImageArrayDynamicIndexing,
    StorageBufferArrayDynamicIndexing, StorageImageArrayDynamicIndexing,
    InputAttachmentArrayDynamicIndexing, UniformTexelBufferArrayDynamicIndexing,
    StorageTexelBufferArrayDynamicIndexing, RuntimeDescriptorArray, ShaderNonUniform,
    UniformBufferArrayNonUniformIndexing, SampledImageArrayNonUniformIndexing,
    StorageBufferArrayNonUniformIndexing, StorageImageArrayNonUniformIndexing,
    InputAttachmentArrayNonUniformIndexing, UniformTexelBufferArrayNonUniformIndexing,
    StorageTexelBufferArrayNonUniformIndexing,
    ClipDistance, CullDistance, SampleRateShading, DerivativeControl, InterpolationFunction,
    MultiViewport, ShaderLayer, ShaderViewportIndex, ShaderViewportIndexLayerEXT, DrawParameters,
    MultiView, DeviceGroup, StencilExportEXT, DemoteToHelperInvocation,
    GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot,
    GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformClustered,
    GroupNonUniformQuad, GroupNonUniformRotateKHR, SubgroupBallotKHR, SubgroupVoteKHR,
    VulkanMemoryModel, VulkanMemoryModelDeviceScope, PhysicalStorageBufferAddresses,
    VariablePointers, VariablePointersStorageBuffer, WorkgroupMemoryExplicitLayoutKHR,
    WorkgroupMemoryExplicitLayout8BitAccessKHR, WorkgroupMemoryExplicitLayout16BitAccessKHR,
    AtomicFloat32AddEXT, AtomicFloat64AddEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT,
    DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE,
    DotProduct, DotProductInputAll, DotProductInput4x8Bit, DotProductInput4x8BitPacked,
    UniformDecoration, ExpectAssumeKHR,
    spv::Capability{6024}, spv::Capability{6029},  // ReplicatedCompositesEXT, FloatControls2
};

#define GCNC_NAMED(name) {static_cast<uint32_t>(name), #name}

constexpr Named kRefusedCapabilities[] = {
    GCNC_NAMED(Addresses), GCNC_NAMED(Linkage), GCNC_NAMED(Kernel), GCNC_NAMED(Vector16),
    GCNC_NAMED(Float16Buffer), GCNC_NAMED(Groups), GCNC_NAMED(AtomicStorage), GCNC_NAMED(ImageRect),
    GCNC_NAMED(SampledRect), GCNC_NAMED(GenericPointer), GCNC_NAMED(SparseResidency),
    GCNC_NAMED(TransformFeedback), GCNC_NAMED(GeometryStreams), GCNC_NAMED(RoundingModeRTZ),
    GCNC_NAMED(FragmentShadingRateKHR), GCNC_NAMED(SampleMaskPostDepthCoverage),
    GCNC_NAMED(RayQueryKHR), GCNC_NAMED(RayQueryProvisionalKHR), GCNC_NAMED(RayTracingKHR),
    GCNC_NAMED(RayTracingNV), GCNC_NAMED(RayTracingProvisionalKHR), GCNC_NAMED(RayCullMaskKHR),
    GCNC_NAMED(RayTraversalPrimitiveCullingKHR), GCNC_NAMED(RayTracingMotionBlurNV),
    GCNC_NAMED(RayTracingOpacityMicromapEXT), GCNC_NAMED(ShaderInvocationReorderNV),
    GCNC_NAMED(MeshShadingNV), GCNC_NAMED(MeshShadingEXT), GCNC_NAMED(Float16ImageAMD),
    GCNC_NAMED(FragmentMaskAMD), GCNC_NAMED(Int64ImageEXT), GCNC_NAMED(ShaderClockKHR),
    GCNC_NAMED(FragmentFullyCoveredEXT), GCNC_NAMED(ImageFootprintNV),
    GCNC_NAMED(FragmentBarycentricKHR), GCNC_NAMED(FragmentDensityEXT),
    GCNC_NAMED(ComputeDerivativeGroupQuadsNV), GCNC_NAMED(ComputeDerivativeGroupLinearNV),
    GCNC_NAMED(GroupNonUniformPartitionedNV), GCNC_NAMED(CooperativeMatrixNV),
    GCNC_NAMED(FragmentShaderSampleInterlockEXT), GCNC_NAMED(FragmentShaderPixelInterlockEXT),
    GCNC_NAMED(FragmentShaderShadingRateInterlockEXT), GCNC_NAMED(ShaderSMBuiltinsNV),
    GCNC_NAMED(AtomicFloat16AddEXT), GCNC_NAMED(AtomicFloat16MinMaxEXT),
    GCNC_NAMED(GroupUniformArithmeticKHR), GCNC_NAMED(BindlessTextureNV),
    GCNC_NAMED(ImageBasic), GCNC_NAMED(ImageReadWrite), GCNC_NAMED(ImageMipmap), GCNC_NAMED(Pipes),
    GCNC_NAMED(DeviceEnqueue), GCNC_NAMED(LiteralSampler), GCNC_NAMED(SubgroupDispatch),
    GCNC_NAMED(NamedBarrier), GCNC_NAMED(PipeStorage), GCNC_NAMED(AtomicStorageOps),
    GCNC_NAMED(SampleMaskOverrideCoverageNV), GCNC_NAMED(GeometryShaderPassthroughNV),
    GCNC_NAMED(ShaderViewportMaskNV), GCNC_NAMED(ShaderStereoViewNV), GCNC_NAMED(BitInstructions),
    GCNC_NAMED(PerViewAttributesNV),
    // These are newer than the headers.
    {4473, "UntypedPointersKHR"}, {5087, "QuadControlKHR"}, {5116, "BFloat16TypeKHR"},
    {5128, "DescriptorHeapEXT"}, {5336, "RayTracingPositionFetchKHR"},
    {6022, "CooperativeMatrixKHR"}, {4212, "Float8EXT"}, {5117, "BFloat16DotProductKHR"},
    {5388, "ShaderInvocationReorderEXT"}, {5391, "RayQueryPositionFetchKHR"}, {6030, "FMAKHR"},
    {5394, "CooperativeVectorNV"}, {5425, "LongVectorEXT"}, {5426, "Shader64BitIndexingEXT"},
    {5439, "TensorAddressingNV"}, {6912, "DotProductFloat16AccFloat32VALVE"},
    {6913, "DotProductFloat16AccFloat16VALVE"},
};

}  // namespace capabilities

using Model = spv::ExecutionModel;

constexpr Named kRefusedStages[] = {
    {static_cast<uint32_t>(Model::TessellationControl), "tessellation control"},
    {static_cast<uint32_t>(Model::TessellationEvaluation), "tessellation evaluation"},
    {static_cast<uint32_t>(Model::Geometry), "geometry"},
    {static_cast<uint32_t>(Model::Kernel), "OpenCL kernel"},
    {static_cast<uint32_t>(Model::TaskNV), "task"},
    {static_cast<uint32_t>(Model::MeshNV), "mesh"},
    {static_cast<uint32_t>(Model::TaskEXT), "task"},
    {static_cast<uint32_t>(Model::MeshEXT), "mesh"},
    {static_cast<uint32_t>(Model::RayGenerationKHR), "ray generation"},
    {static_cast<uint32_t>(Model::IntersectionKHR), "ray intersection"},
    {static_cast<uint32_t>(Model::AnyHitKHR), "ray any-hit"},
    {static_cast<uint32_t>(Model::ClosestHitKHR), "ray closest-hit"},
    {static_cast<uint32_t>(Model::MissKHR), "ray miss"},
    {static_cast<uint32_t>(Model::CallableKHR), "ray callable"},
};
// clang-format on

#undef GCNC_NAMED

[[noreturn]] void refuse(const Translator& t, std::string_view what, std::span<const Named> names) {
  const auto named = std::ranges::find(names, t.word(1), &Named::number);
  if (named == names.end()) t.unsupported("the {} number {} is not supported", what, t.word(1));
  t.unsupported("the {} '{}' is not supported", what, named->name);
}

}  // namespace

void declareCapability(Translator& t) {
  using namespace capabilities;
  const auto capability = static_cast<spv::Capability>(t.word(1));
  if (std::ranges::find(kSupported, capability) == std::end(kSupported))
    refuse(t, "capability", kRefusedCapabilities);
  t.mayIndexNonUniformly |= capability == ShaderNonUniform;
}

ir::Convention stageOfEntryPoint(Translator& t) {
  switch (static_cast<Model>(t.word(1))) {
    case Model::Vertex: return ir::Convention::Vertex;
    case Model::Fragment: return ir::Convention::Pixel;
    case Model::GLCompute: return ir::Convention::Compute;
    default: refuse(t, "stage", kRefusedStages);
  }
}

}  // namespace gcnc::spirv
