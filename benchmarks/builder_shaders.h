// Shaders written as a driver would write them, through the public API.
#pragma once

#include "gcnc/api/shader.h"

namespace gcnc::benchmarks {

// Of square matrices, through tiles of 16 by 16 in LDS.
Shader buildMatrixMultiply();
// A pixel shader with diffuse and specular terms for four point lights.
Shader buildLighting();

}  // namespace gcnc::benchmarks
