#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_KHR_memory_scope_semantics : require
#include "results.glsl"

layout(set = 0, binding = 4) coherent buffer Counters {
  uint bins[16];
  int extremes[2];
  uint ticket;
  uint winners;
  uint64_t total;
  uint served[384];
  uint own[384];
};

void main() {
  uvec4 n = wordsAt(0);
  atomicAdd(bins[n.x % 12], n.y);
  atomicXor(bins[12], n.y);
  atomicOr(bins[13], 1u << n.z % 19);
  atomicMax(bins[14], n.z >> 1);
  atomicMin(extremes[0], int(n.w) / 3);
  atomicMax(extremes[1], int(n.w) / 3);
  atomicAdd(total, pack64(n.xy));
  served[atomicAdd(ticket, 1)] = 1;
  if (atomicCompSwap(bins[15], 0, 1) == 0) atomicAdd(winners, 1);

  atomicStore(own[id()], n.x, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  same(atomicCompSwap(own[id()], n.x & ~(n.y & 1), n.z));
  same(atomicAnd(own[id()], n.w));
  same(atomicMin(own[id()], n.y));
  same(atomicExchange(own[id()], n.x));
  same(atomicLoad(own[id()], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire));
}
