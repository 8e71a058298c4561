// More of them than there are user SGPRs.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

layout(push_constant) uniform Constants {
  layout(offset = 16) mat4 turn;
  vec3 shift;
  uint bits;
  layout(row_major) mat2 small;
  float weights[4];
};

void main() {
  vec4 v = floatsAt(0);
  near(turn * v + vec4(shift, 0), 1e-6);
  near(small * v.xy, 1e-6);
  same(bits >> id() % 32);
  near(vec3(weights[3], weights[groupId() % 4], weights[id() % 4]), 0);
  near(turn[id() % 4], 0);
}
