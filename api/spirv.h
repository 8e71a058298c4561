// A SPIR-V shader with the pipeline state that its code depends on, and what a driver must set up
// to run it. docs/spirv.md gives the conventions.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/types/span.h"
#include "gcnc/api/shader.h"
#include "gcnc/api/shader_binary.h"

namespace gcnc {

struct Specialization {
  uint32_t id = 0;
  uint64_t bits = 0;  // those beyond the constant's width are ignored
};

enum class DescriptorType : uint8_t {
  Buffer,         // 16 bytes: a uniform or storage buffer
  TexelBuffer,    // 16 bytes
  Sampler,        // 16 bytes
  Image,          // 32 bytes: a sampled or storage image, or an input attachment
  CombinedImage,  // 48 bytes: an image, then its sampler
  InlineBlock,    // the bytes of a uniform block themselves
};

// Where the descriptors of a binding lie. A table is memory that one 32-bit pointer leads to;
// usually it is a descriptor set, but dynamic buffers, say, can have one to themselves.
struct DescriptorBinding {
  static constexpr uint32_t kMaxTables = 32;

  uint32_t set = 0;
  uint32_t binding = 0;
  DescriptorType type = DescriptorType::Buffer;
  uint32_t table = 0;
  uint32_t offset = 0;  // in the table; a multiple of 4, like the stride
  uint32_t stride = 0;  // between the elements of an array; zero for the size of one
  uint32_t count = 1;   // for your information in a result: zero if the shader does not say

  bool operator==(const DescriptorBinding&) const = default;
};

struct VertexAttribute {
  uint32_t location = 0;
  uint32_t buffer = 0;  // its descriptor's index in the table of vertex buffers
  uint32_t offset = 0;  // within a vertex; the stride is the descriptor's
  uint32_t format = 0;  // a VkFormat
  bool isPerInstance = false;
  uint32_t divisor = 1;  // how many instances share an element; zero for all

  bool operator==(const VertexAttribute&) const = default;
};

// Four dwords that pass from a vertex shader to a fragment shader.
struct Varying {
  // The slots after the 32 locations.
  static constexpr uint8_t kClipDistances = 32;  // and the next
  static constexpr uint8_t kCullDistances = 34;  // and the next
  static constexpr uint8_t kViewportIndex = 36;
  static constexpr uint8_t kPrimitiveId = 37;
  static constexpr uint8_t kPointCoord = 38;  // the rasteriser makes it; nothing exports it
  static constexpr uint8_t kSlots = 39;

  uint8_t slot = 0;
  uint8_t components = 0xf;  // a mask
  bool isFlat = false;       // of a fragment shader's input

  bool operator==(const Varying&) const = default;
};

// It refers to your memory, which must last for the call. What you leave out has a default, which
// the result reports.
struct SpirvShader {
  absl::Span<const uint32_t> words;  // in either byte order
  std::string_view entryPoint;       // if empty, the first
  std::optional<Stage> stage;        // to choose between entry points of one name
  absl::Span<const Specialization> specializations;

  std::optional<absl::Span<const DescriptorBinding>> bindings;
  std::optional<absl::Span<const VertexAttribute>> attributes;
  // The fragment shader's ShaderLinkage::varyings. A vertex shader exports no others.
  std::optional<absl::Span<const Varying>> nextStageInputs;
  bool isMultiview = false;  // a vertex shader sends its primitives to the layer of its view
};

// What a user SGPR must hold. A pointer is the lower half of an address whose upper half is
// CompileOptions::constant32HighBits.
struct UserSgpr {
  enum class Kind : uint8_t {
    Table,          // the pointer to descriptor table `index`
    TablePointers,  // a pointer to the pointers of all tables, when SGPRs run out
    PushConstant,   // dword `index` of the push constants
    PushConstants,  // a pointer to all of them
    VertexBuffers,  // a pointer to their descriptors
    BaseVertex,     // firstVertex or vertexOffset
    BaseInstance,
    DrawIndex,
    ViewIndex,
    WorkgroupCount,   // along axis `index`
    SamplePositions,  // a pointer to two floats from 0 to 1 for each sample
  };

  Kind kind = Kind::Table;
  uint32_t index = 0;

  bool operator==(const UserSgpr&) const = default;
};

// How a compiled shader connects to the driver and to the other stage, beyond ShaderConfig.
struct ShaderLinkage {
  std::vector<UserSgpr> userSgprs;          // from s0 up; at most 16
  std::vector<DescriptorBinding> bindings;  // those that the entry point uses
  uint32_t pushConstantBytes = 0;           // it reads none beyond these

  // Element n is a vertex shader's parameter export n, or a fragment shader's attribute n.
  std::vector<Varying> varyings;

  // Compute only.
  std::array<uint32_t, 3> workgroupSize{};

  // Vertex only.
  std::vector<VertexAttribute> attributes;  // those that it fetches
  bool writesPointSize = false;
  bool writesLayer = false;
  bool writesViewportIndex = false;
  uint8_t clipDistances = 0;
  uint8_t cullDistances = 0;  // they follow the clip distances

  // Fragment only.
  bool hasEarlyFragmentTests = false;
  bool runsPerSample = false;

  bool operator==(const ShaderLinkage&) const = default;
};

struct SpirvBinary : ShaderBinary {
  ShaderLinkage linkage;

  bool operator==(const SpirvBinary&) const = default;
};

}  // namespace gcnc
