#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

uint classify(uint x, uint y) {
  switch (x % 11) {
    case 0:
    case 7: y += 3;
    case 2: y *= 5; break;
    case 3: return 99;
    default: y ^= 0xff;
    case 9:
      if (y % 2 == 0) break;
      y >>= 1;
  }
  return y;
}

void main() {
  uvec4 n = wordsAt(0);
  same(classify(n.x, n.y));
  same(classify(groupId(), n.y));
  uint state = n.z;
  for (int i = -3; i < 4; ++i) {
    switch (i * int(n.w % 3)) {
      case -2: continue;
      case 0:
        switch (state & 3) {
          case 1: state += 7; break;
          case 2: continue;
        }
      case 4: state = state * 3 + 1; break;
      case 100000: state = 0;
    }
    state ^= state >> 5;
  }
  same(state);
}
