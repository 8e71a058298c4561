// Lavapipe's subgroups have eight lanes, so each operation stays within eight.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#include "results.glsl"

void main() {
  uvec4 n = wordsAt(0);
  vec2 v = floatsAt(0).xy;
  uint lane = gl_SubgroupInvocationID, first = lane & ~7u;
  same(subgroupShuffle(n.x, first + n.y % 8));
  same(subgroupShuffleXor(n.x, 5));
  same(subgroupQuadBroadcast(n.x, 2));
  same(uvec3(subgroupQuadSwapHorizontal(n.x), subgroupQuadSwapVertical(n.x), subgroupQuadSwapDiagonal(n.x)));
  uvec4 ballot = subgroupBallot(v.x > 0);
  same(ballot[first / 32] >> first % 32 & 0xff);
  for (uint eight = 0; eight < gl_SubgroupSize; eight += 8) {
    if (first != eight || n.w % 5 == 0) continue;
    same(uvec3(subgroupAdd(n.x), subgroupInclusiveAdd(n.x), subgroupExclusiveAdd(n.x)));
    same(ivec3(subgroupMin(int(n.y)), subgroupInclusiveMax(n.y), subgroupExclusiveXor(n.y)));
    near(vec4(subgroupAdd(v), subgroupMax(v)), 1e-6);
    same(bvec4(subgroupElect(), subgroupAny(v.x > 0.8), subgroupAll(v.y > -0.8), subgroupAllEqual(v.x > -0.8)));
    same(subgroupBroadcastFirst(n.z));
    ballot = subgroupBallot(v.y > 0);
    same(uvec2(subgroupBallotBitCount(ballot), subgroupBallotExclusiveBitCount(ballot)));
  }
}
