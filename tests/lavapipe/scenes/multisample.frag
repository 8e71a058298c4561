#version 460
#extension GL_GOOGLE_include_directive : require
#define OWN_PORTS
#include "fragment.glsl"

layout(location = 0) in vec4 color;
layout(location = 2) noperspective in vec4 linear;
layout(location = 3) flat in ivec4 numbers;
layout(location = 1) centroid in vec3 place;
layout(location = 4) noperspective in vec4 overW;

layout(location = 0) out vec4 targets[4];

void main() {
  // Where the centroid of a partly covered or hidden pixel lies is the driver's choice. The back
  // layer is drawn first.
  bool isWhole = gl_SampleMaskIn[0] == 0xf && gl_FragCoord.z > 0.5;
  targets[0] = isWhole ? vec4(place, interpolateAtCentroid(color.x)) : vec4(gl_SampleMaskIn[0]);
  targets[1] = vec4(interpolateAtSample(linear.xy, 2), interpolateAtSample(linear.zw, int(pixelHash() % 4)));
  vec2 offset = vec2(pixelHash() % 16, quadHash() % 16) / 16 - 0.5;
  targets[2] = interpolateAtOffset(linear, offset);
  vec3 atOffset = kIsLavapipe ? corrected(interpolateAtOffset(overW, offset)) : interpolateAtOffset(color, offset).xyz;
  vec3 atSample = kIsLavapipe ? corrected(interpolateAtSample(overW, 1)) : interpolateAtSample(color, 1).xyz;
  targets[3] = vec4(atOffset.xy, atSample.xz);
  gl_SampleMask[0] = numbers.x % 3 == 0 ? int(pixelHash()) : -1;
}
