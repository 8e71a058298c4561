#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_demote_to_helper_invocation : require
#include "fragment.glsl"

void main() {
  atomicAdd(scratch[uint(gl_FragCoord.x)], 1);
  if (pixelHash() % 3 == 0) demote;
  atomicAdd(scratch[64 + uint(gl_FragCoord.x)], 1);
  vec4 value = color * pixelColor();
  targets[0] = dFdxFine(value);
  for (uint i = 0; i < quadHash() % 4; ++i) {
    if (pixelHash() % 7 == i) demote;
    value += dFdyFine(value) / 4;
  }
  targets[1] = value;
  targets[2] = vec4(helperInvocationEXT(), 1, 2, 3);
  targets[3] = texture(planeLevels, place.xy * 4);
}
