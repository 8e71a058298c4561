// The resources that resources.glsl declares, and a mesh, all with random contents.
#pragma once

#include "gcnc/examples/driver/work.h"

namespace gcnc::test {

inline constexpr uint32_t kSceneWidth = 48;
inline constexpr uint32_t kSceneHeight = 40;

// As in compute/results.glsl. The first resource is a list of them.
struct ShaderResult {
  std::array<uint32_t, 4> bits;
  uint32_t line;
  uint32_t floatBits;
  float tolerance;
  uint32_t padding;
};

// Its first specialisation constant is kIsLavapipe, and false.
driver::Environment computeEnvironment();
driver::Environment sceneEnvironment(bool hasInputAttachments);

// A bumpy sheet in perspective, then triangles in front of it that hide parts of each other. It
// has no shaders yet.
driver::Draw testMesh();

}  // namespace gcnc::test
