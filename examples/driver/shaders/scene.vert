#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 textureCoordinates;  // with the layer

layout(location = 0) out vec3 outPosition;
layout(location = 1) out vec3 outNormal;
layout(location = 2) out vec3 outTextureCoordinates;

void main() {
  gl_Position = isSeenFromSun ? projectFromSun(position) : project(position, eye, 2.9, aspect);
  outPosition = position;
  outNormal = normal;
  outTextureCoordinates = textureCoordinates;
}
