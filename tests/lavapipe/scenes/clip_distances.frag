#version 460
#extension GL_GOOGLE_include_directive : require
#define OWN_PORTS
#include "fragment.glsl"

in float gl_ClipDistance[5];
layout(location = 0) in vec4 color;

layout(location = 0) out vec4 targets[2];

void main() {
  targets[0] = color;
  targets[1] = vec4(gl_ClipDistance[0], gl_ClipDistance[2], gl_ClipDistance[3], gl_ClipDistance[4]);
}
