// All of this can run on the scalar unit, or must come back from the vector unit.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  uvec4 a = words[groupId()], b = words[groupId() + 8];
  vec4 x = floats[groupId()];
  same(a * b + (a >> (b & 31u)));
  same(a / max(b >> 12, 1u));
  same(ivec4(findMSB(a.x), findLSB(a.y), bitCount(a.z), bitfieldExtract(int(a.w), 3, 11)));
  same(mix(a, b, lessThan(x, vec4(0))));
  same(words[uint(abs(x.x) * 1024)]);
  for (float f = x.y; f < 2; f += 0.5) a = a.yzwx + words[a.x % 1024];
  same(a);

  // A scalar load would miss these stores.
  if (gl_LocalInvocationIndex == 7) scratch[groupId()] = a.x;
  memoryBarrierBuffer();
  barrier();
  same(scratch[groupId()]);
}
