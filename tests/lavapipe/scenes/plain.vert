#version 460
#extension GL_GOOGLE_include_directive : require
#include "vertex.glsl"

layout(location = 0) out vec4 color;
layout(location = 1) out vec3 place;
layout(location = 2) out vec4 linear;
layout(location = 3) out ivec4 numbers;
layout(location = 4) out vec4 overW;

void main() {
  gl_Position = position;
  color = linear = randomColor;
  overW = vec4(randomColor.xyz, 1) / position.w;
  place = smoothPlace;
  numbers = ivec4(gl_VertexIndex, randomColor.xyz * 64);
}
