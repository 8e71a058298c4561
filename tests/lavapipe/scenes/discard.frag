#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void dropIf(bool condition) {
  if (condition) discard;
}

void main() {
  targets[0] = color;
  dropIf(pixelHash() % 5 == 0);
  if (numbers.x % 7 == 3) discard;  // whole waves, at times
  vec4 sum = vec4(0);
  for (uint i = 0; i < pixelHash() % 6; ++i) {
    dropIf(words[pixelHash() % 1000 + i].x % 13 == 5);
    sum += floats[i];
  }
  targets[1] = sum;
  atomicAdd(scratch[uint(gl_FragCoord.x)], 1);
  dropIf(quadHash() % 4 == 0);
  targets[2] = linear;
  targets[3] = vec4(gl_HelperInvocation, 1, 2, 3);
}
