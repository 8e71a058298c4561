#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

layout(early_fragment_tests) in;

void main() {
  imageAtomicAdd(counters, ivec2(gl_FragCoord.xy), 1);
  if (pixelHash() % 4 == 0) discard;  // its depth has been written
  targets = vec4[](color, linear, color.wzyx, vec4(place, 1));
}
