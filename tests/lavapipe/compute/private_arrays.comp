#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

const vec2 kTable[5] = {vec2(1, 2), vec2(3, 5), vec2(8, 13), vec2(21, 34), vec2(55, 89)};
uint large[150];  // too large for registers

void main() {
  uvec4 n = wordsAt(0);
  near(kTable[n.x % 5] + kTable[groupId() % 5], 0);

  uint small[3] = {n.x, n.y, n.z};
  small[n.w % 3] += 1;
  same(uvec2(small[n.x % 3], small[groupId() % 3]));

  for (uint i = 0; i < 150; ++i) large[i] = i * n.y;
  for (uint i = 0; i < 4; ++i) large[n[i] % 150] ^= large[(n[3 - i] >> 8) % 150];
  same(uvec3(large[n.x % 150], large[n.w % 150], large[149]));

  vec3 grid[4][3];
  for (uint i = 0; i < 12; ++i) grid[i / 3][i % 3] = floatsAt(i).xyz;
  grid[n.x % 4][n.y % 3][n.z % 3] = 9;
  vec3 line[3] = grid[n.w % 4];
  near(line[n.y % 3], 0);

  bool flags[40];
  for (uint i = 0; i < 40; ++i) flags[i] = (n.x >> i % 32 & 1) != 0;
  same(flags[n.y % 40]);
}
