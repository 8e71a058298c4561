#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  uvec4 n = wordsAt(0);
  ivec2 own = ivec2(id() % 48, 8 + id() / 48);
  imageAtomicAdd(counters, ivec2(n.x % 7, 0), n.y);
  imageAtomicXor(counters, ivec2(n.x % 7, 1), n.y);
  imageAtomicMax(counters, ivec2(n.x % 40, 2), n.y >> 1);
  imageAtomicMin(signedCube, ivec3(n.x % 8, 3, n.y % 6), int(n.z));
  imageAtomicOr(counterTexels, int(400 + n.x % 100), n.w & n.z);
  same(imageAtomicExchange(counters, own, n.x));
  same(imageAtomicCompSwap(counters, own, n.x & ~(n.y & 1), n.z));
  same(imageAtomicAnd(counters, own, n.w));
  same(imageAtomicAdd(counterTexels, int(id()), n.x));
  same(imageAtomicCompSwap(counterTexels, int(id()), n.y, n.z));
}
