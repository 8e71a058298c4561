#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  uvec4 n = wordsAt(0);
  uint steps = 0;
  for (uint x = n.x % 50 + 1; x != 1; ++steps) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
  same(steps);

  uint i = 0, found = 0;  // `i` is uniform in the loop, and not after it
  for (; i < 20; ++i) {
    if ((n.y >> i & 1) == 0) continue;
    found += words[i].x;
    if (found % 5 == 1) break;
  }
  same(uvec2(i, found));

  uvec2 pair = n.zw;
  bool wasOdd = false;
  do {
    pair = uvec2(pair.y >> 3, pair.x);
    wasOdd = wasOdd != ((pair.x & 1) != 0);
  } while (pair.x > 1000);
  same(uvec3(pair, wasOdd));

  for (uint y = 0; y <= groupId(); ++y) {
    for (uint x = y; x < n.w % 7; ++x) {
      if (x * y == 6) break;
      found = found * 31 + x;
      if (found % 23 == 0) return;
    }
  }
  same(found);
}
