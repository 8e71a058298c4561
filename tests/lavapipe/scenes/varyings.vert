#version 460
#extension GL_GOOGLE_include_directive : require
#include "vertex.glsl"

layout(location = 0) out vec4 unread;
layout(location = 2, component = 0) out vec2 front;
layout(location = 2, component = 3) out float back;
layout(location = 3) out Block {
  mat2x3 matrix;
  float list[3];
  flat uvec2 bits;
} block;
layout(location = 12) flat out dvec3 wide;
layout(location = 20) out float sometimes;

void main() {
  gl_Position = position;
  gl_PointSize = 2;
  unread = sin(randomColor);
  front = randomColor.xy;
  back = 0.25;
  block.matrix = mat2x3(smoothPlace, randomColor.wzy);
  for (int i = 0; i < 3; ++i) block.list[(i + gl_VertexIndex) % 3] = randomColor[i];
  block.bits = words[gl_VertexIndex].xy;
  wide = dvec3(randomColor.xyz) + 1048576;
  sometimes = 1;
  if (randomColor.x > 0) return;
  sometimes = randomColor.y;
}
