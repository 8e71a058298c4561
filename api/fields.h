// The fields of the public structs, in order, for whatever must treat them all alike: cache keys,
// stored binaries and the C API. A list that misses a field does not compile.
#pragma once

#include <concepts>
#include <tuple>

#include "gcnc/api/options.h"
#include "gcnc/api/spirv.h"

namespace gcnc::api {

template <typename T, typename Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

struct AnyField {
  template <typename T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};

template <typename Struct, typename... Fields>
auto allFields(Struct& /*whole*/, Fields&... fields) {
  static_assert(requires { Struct{fields...}; }, "the fields are not in order");
  static_assert(!requires { Struct{fields..., AnyField()}; }, "a field is missing");
  return std::tie(fields...);
}

auto fieldsOf(Is<CompileOptions> auto& o) {
  return allFields(o, o.chip, o.waveSize, o.usesWgpMode, o.allowsXnack, o.optimization, o.bankMode,
                   o.widensUniform16BitOps, o.verifies, o.keepsDenormals32, o.keepsDenormals16And64,
                   o.workgroupSize, o.maxWorkgroupSize, o.reservedLdsBytes, o.maxVgprs, o.maxSgprs,
                   o.minWaves, o.constant32HighBits, o.userSgprs, o.scratchAddressSgpr,
                   o.scratchOffsetSgpr, o.reservedPixelInputs, o.colorFormats, o.readParameters,
                   o.wantsAssembly, o.wantsObject, o.cancel);
}

auto fieldsOf(Is<Specialization> auto& s) { return allFields(s, s.id, s.bits); }

auto fieldsOf(Is<SpirvShader> auto& s) {
  return allFields(s, s.words, s.entryPoint, s.stage, s.specializations, s.bindings, s.attributes,
                   s.nextStageInputs, s.isMultiview);
}

// From here on, the lists are the stored format. Before changing one, see docs/contributing.md.

auto fieldsOf(Is<DescriptorBinding> auto& b) {
  return allFields(b, b.set, b.binding, b.type, b.table, b.offset, b.stride, b.count);
}

auto fieldsOf(Is<VertexAttribute> auto& a) {
  return allFields(a, a.location, a.buffer, a.offset, a.format, a.isPerInstance, a.divisor);
}

auto fieldsOf(Is<Varying> auto& v) { return allFields(v, v.slot, v.components, v.isFlat); }

auto fieldsOf(Is<UserSgpr> auto& s) { return allFields(s, s.kind, s.index); }

auto fieldsOf(Is<ShaderLinkage> auto& l) {
  return allFields(l, l.userSgprs, l.bindings, l.pushConstantBytes, l.varyings, l.workgroupSize,
                   l.attributes, l.writesPointSize, l.writesLayer, l.writesViewportIndex,
                   l.clipDistances, l.cullDistances, l.hasEarlyFragmentTests, l.runsPerSample);
}

auto fieldsOf(Is<Relocation> auto& r) { return allFields(r, r.kind, r.offset); }

auto fieldsOf(Is<ShaderConfig> auto& c) {
  return allFields(c, c.rsrc1, c.rsrc2, c.rsrc3, c.waveSize, c.sgprs, c.vgprs, c.userSgprs,
                   c.floatMode, c.ldsBytes, c.scratchBytesPerLane, c.scratchBytesPerWave,
                   c.kernelCodeProperties, c.kernelArgumentBytes, c.pixelInputAddr, c.pixelInputEna,
                   c.readAttributes, c.colorFormats, c.colorChannels, c.depthFormat,
                   c.depthChannels, c.killsPixels, c.positionFormats, c.positionChannels,
                   c.parameterCount, c.vertexOutConfig, c.exportTargets, c.writesMemory);
}

auto fieldsOf(Is<ShaderStatistics> auto& s) {
  return allFields(s, s.instructions, s.spilledSgprs, s.spilledVgprs, s.waves, s.limit);
}

auto fieldsOf(Is<ShaderBinary> auto& b) {
  return allFields(b, b.chip, b.stage, b.code, b.instructionBytes, b.constantDataOffset,
                   b.relocations, b.kernelArgumentOffsets, b.config, b.statistics, b.assembly,
                   b.object);
}

}  // namespace gcnc::api
