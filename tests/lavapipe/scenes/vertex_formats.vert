#version 460
#extension GL_GOOGLE_include_directive : require
#include "vertex.glsl"

layout(location = 3) in vec4 unormBytes;
layout(location = 4) in vec4 blueFirst;
layout(location = 5) in vec4 snormPair;  // the rest are 0 and 1
layout(location = 6) in ivec3 threeBytes;
layout(location = 7) in vec4 tenBits;  // signed
layout(location = 8) in uvec4 shorts;
layout(location = 9) in vec2 scaled;
layout(location = 10) in vec4 perInstance;

layout(location = 0) out vec4 values[4];

void main() {
  int instance = gl_InstanceIndex - gl_BaseInstance;
  gl_Position = vec4((position.xy + position.w * (vec2(instance % 2, instance / 2) * 2 - 1)) / 2, position.zw);
  values[0] = unormBytes + 2 * blueFirst;
  values[1] = snormPair + 2 * tenBits;
  values[2] = vec4(threeBytes, scaled.y) / 128 + vec4(shorts) / 65536;
  values[3] = perInstance + vec4(gl_VertexIndex, gl_BaseVertex, gl_InstanceIndex, gl_DrawID);
}
