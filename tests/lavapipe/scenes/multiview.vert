#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_multiview : require
#include "vertex.glsl"

layout(location = 0) out vec4 color;

void main() {
  gl_Position = position * vec4(gl_ViewIndex == 0 ? 1 : -1, 1, 1, 1);
  color = randomColor + gl_ViewIndex;
}
