#version 460
#extension GL_GOOGLE_include_directive : require
#include "vertex.glsl"

out float gl_ClipDistance[5];
out float gl_CullDistance[1];
layout(location = 0) out vec4 color;

void main() {
  gl_Position = position;
  color = randomColor;
  // Lavapipe cuts triangles and rounds the new corners, so these planes run between pixels.
  gl_ClipDistance = float[](position.w / 2 - position.x, 1, 2 + randomColor.x, 3, position.y + position.w / 2);
  gl_CullDistance[0] = randomColor.y - 0.2;
}
