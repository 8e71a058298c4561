#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

struct Inner {
  ivec2 cell;
  bool isSet;
};
struct Outer {
  float weight;
  Inner inners[2];
  mat2 turn;
};

Outer make(uint n) {
  ivec4 i = ivec4(wordsAt(n) & 1u);
  return Outer(i.x, Inner[](Inner(i.xy, i.z != 0), Inner(i.yx, true)), mat2(i.w));
}

void show(Outer outer) {
  near(vec4(outer.turn) + outer.weight, 0);
  same(ivec4(outer.inners[0].cell, outer.inners[0].isSet, outer.inners[1].cell.y));
}

void main() {
  uvec4 n = wordsAt(2);
  Outer a = make(0), b = make(1);
  same(bvec2(a == b, a.inners != b.inners));
  show(n.x > n.y ? a : b);
  b.inners[n.z % 2] = a.inners[n.w % 2];
  b.inners[n.x % 2].cell.yx += ivec2(5, 9);
  show(b);
  Outer all[3] = {a, b, make(3)};
  all[n.y % 3].turn[1].x = 4;
  show(all[n.z % 3]);
  vec4 v = floatsAt(0);
  v.wxz = v.xzy;
  v[n.x % 4] = v[n.y % 4];
  near(v, 0);
}
