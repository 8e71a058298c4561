#version 460
#extension GL_GOOGLE_include_directive : require
#define OWN_PORTS
#include "fragment.glsl"

layout(location = 0) in vec4 color;
layout(location = 3) flat in ivec4 numbers;

layout(location = 0) out vec4 bytes;
layout(location = 1) out vec4 halves;
layout(location = 2) out vec4 unorms;
layout(location = 3) out vec2 snorms;
layout(location = 4) out uvec4 unsigneds;
layout(location = 5) out ivec2 signeds;
layout(location = 6) out float single;
layout(location = 7) out uvec2 pair;

void main() {
  bytes = color + 0.5;
  halves = color * 100;
  unorms = color.wzyx + 0.5;
  snorms = color.xy * 2;
  unsigneds = words[numbers.x] >> 16;
  signeds = numbers.yz * 500;
  single = color.z;
  pair = words[numbers.x].zw;
}
