#version 460
#extension GL_GOOGLE_include_directive : require
#define OWN_PORTS
#include "fragment.glsl"

layout(location = 2, component = 0) in vec2 front;
layout(location = 2, component = 3) in float back;
layout(location = 3) in Block {
  mat2x3 matrix;
  float list[3];
  flat uvec2 bits;
} block;
layout(location = 12) flat in dvec3 wide;
layout(location = 20) in float sometimes;

layout(location = 0) out vec4 targets[3];
layout(location = 3, component = 0) out vec3 left;
layout(location = 3, component = 3) out float right;

void main() {
  targets[0] = vec4(front, back, sometimes);
  targets[1] = vec4(block.matrix * vec2(1, 2), block.list[pixelHash() % 3]);
  targets[2] = vec4(block.bits & 0xffu, block.bits >> 24);
  left = vec3(wide - 1048576);
  right = block.matrix[pixelHash() & 1].y;
}
