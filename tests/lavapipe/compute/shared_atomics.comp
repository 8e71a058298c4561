#version 460
#extension GL_GOOGLE_include_directive : require
#define WORKGROUP local_size_x = 96
#include "results.glsl"

shared uint bins[8];
shared int extremes[2];
shared uint own[96];

void main() {
  uint lane = gl_LocalInvocationIndex;
  uvec4 n = wordsAt(0);
  if (lane < 8) bins[lane] = lane * 0x21212121u;
  if (lane < 2) extremes[lane] = 0;
  own[lane] = n.x;
  barrier();
  atomicAdd(bins[n.x % 3], n.y);
  atomicXor(bins[3], n.y);
  atomicOr(bins[4], 1u << n.z % 200 / 13);
  atomicAnd(bins[5], ~(1u << n.w % 9));
  atomicMin(bins[6], n.z | 0x1000);
  atomicMax(bins[7], n.z >> 1);
  atomicMin(extremes[0], int(n.w) / 3);
  atomicMax(extremes[1], int(n.w) / 3);
  same(atomicCompSwap(own[lane], n.x & ~(n.y & 1), n.z));
  same(atomicExchange(own[lane], n.w));
  same(atomicAdd(own[lane], 5));
  barrier();
  same(uvec3(bins[lane % 8], extremes[lane % 2], own[95 - lane]));
}
