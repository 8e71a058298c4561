#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#include "results.glsl"

layout(set = 0, binding = 4) buffer Totals { float totals[]; };
shared float sharedTotals[48];

// Lavapipe has none, so there one invocation does the work of all. The sums are exact.
float termOf(uint invocation) { return floor(floats[invocation].x * 64) / 4; }

void main() {
  uint lane = gl_LocalInvocationIndex;
  sharedTotals[lane] = 1;
  barrier();
  if (!kIsLavapipe) {
    atomicAdd(totals[id() % 3], termOf(id()));
    atomicMin(totals[3], termOf(id()));
    atomicMax(totals[4], termOf(id()));
    atomicAdd(sharedTotals[lane % 3], termOf(id()));
    atomicMax(sharedTotals[3], termOf(id()));
  } else if (lane == 0) {
    for (uint i = 0; i < 384 && id() == 0; ++i) {
      totals[i % 3] += termOf(i);
      totals[3] = min(totals[3], termOf(i));
      totals[4] = max(totals[4], termOf(i));
    }
    for (uint i = 0; i < 48; ++i) {
      sharedTotals[i % 3] += termOf(id() + i);
      sharedTotals[3] = max(sharedTotals[3], termOf(id() + i));
    }
  }
  barrier();
  near(sharedTotals[lane % 4], 0);
}
