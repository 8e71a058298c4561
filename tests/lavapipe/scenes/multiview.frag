#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_multiview : require
#define OWN_PORTS
#include "fragment.glsl"

layout(location = 0) in vec4 color;
layout(location = 0) out vec4 targets[2];

void main() {
  targets[0] = color;
  targets[1] = palettes[0].colors[gl_ViewIndex];
}
