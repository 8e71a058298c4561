#version 460
#extension GL_GOOGLE_include_directive : require
#define OWN_PORTS
#include "fragment.glsl"

layout(location = 0) flat in vec4 values[4];
layout(location = 0) out vec4 targets[4];

void main() { targets = values; }
