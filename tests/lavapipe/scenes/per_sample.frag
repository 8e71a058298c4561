#version 460
#extension GL_GOOGLE_include_directive : require
#define OWN_PORTS
#include "fragment.glsl"

layout(location = 0) sample in vec4 color;
layout(location = 2) sample noperspective in vec4 linear;
layout(location = 4) sample noperspective in vec4 overW;

layout(location = 0) out vec4 targets[4];

// The test sees the mean of the samples, so each has a weight of its own.
void main() {
  float weight = 1 << gl_SampleID;
  targets[0] = vec4(kIsLavapipe ? corrected(overW) : color.xyz, 1) * weight;
  targets[1] = linear * weight;
  targets[2] = vec4(gl_SamplePosition, gl_SampleMaskIn[0], gl_SampleID) * weight;
  if (pixelHash() % 8 == gl_SampleID) discard;
  targets[3] = vec4(weight);
}
