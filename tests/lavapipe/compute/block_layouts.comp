#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_scalar_block_layout : require
#include "results.glsl"

struct Light {
  vec3 direction;
  float strengths[3];
  vec2 cone;
};
layout(set = 0, binding = 3, std140) uniform Padded {
  float first;
  Light lights[3];
  layout(offset = 512) vec3 grid[2][3];
  float last;
} padded140;
layout(set = 0, binding = 2, std430) readonly buffer Tight {
  float first;
  Light lights[];
} tight;
layout(set = 0, binding = 2, scalar) readonly buffer Packed {
  float first;
  vec4 unaligned;
  mat3 turn;
  Light lights[];
} scalars;
layout(set = 0, binding = 4, scalar) buffer Copies { Light copies[]; };

void show(Light light) {
  near(vec4(light.direction, light.strengths[2]), 0);
  near(vec4(light.cone, light.strengths[0], light.strengths[1]), 0);
}

void main() {
  uvec4 n = wordsAt(0);
  show(padded140.lights[n.x % 3]);
  show(tight.lights[n.y % 300]);
  show(scalars.lights[n.z % 300]);
  show(scalars.lights[groupId()]);
  near(vec4(padded140.grid[n.x & 1][n.w % 3], padded140.last), 0);
  near(padded140.lights[1].strengths[n.y % 3], 0);
  near(scalars.unaligned, 0);
  near(scalars.turn[n.w % 3], 0);
  same(ivec3(tight.lights.length(), scalars.lights.length(), copies.length()));
  copies[id()] = tight.lights[n.w % 300];
}
