#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  ivec4 n = ivec4(wordsAt(0) >> 3 & 3u);
  int level = int(id() & 1);
  near(texelFetch(plane, n.xy, level), 1e-7);
  near(texelFetchOffset(plane, n.xy, 0, ivec2(5, 2)), 1e-7);
  near(texelFetch(planes, ivec3(n.xy, n.z % 3), level), 1e-7);
  near(texelFetch(volume, n.xyz, level), 1e-7);
  near(texelFetch(row, n.x, level), 1e-7);
  near(texelFetch(rows, ivec2(n.x, n.y % 3), level), 1e-7);
  near(texelFetch(texels, int(id())), 1e-7);
  near(texelFetch(texels, int(groupId())).zx, 1e-7);
  near(texelFetch(sampler2D(pictures[1], samplers[0]), n.zw, 0).w, 1e-7);
  same(texelFetch(integers, n.xy, level));
}
