#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  uvec4 a = wordsAt(0), b = wordsAt(1);
  ivec4 i = ivec4(a), j = ivec4(b);
  same(bvec4(a.x < b.x, a.y <= b.y, a.z > b.z, a.w >= b.w));
  same(bvec4(i.x < j.x, i.y <= j.y, i.z > j.z, i.w >= j.w));
  same(equal(a & 3u, b & 3u));
  same(notEqual(i >> 30, j >> 30));
  vec4 x = floor(3 * floatsAt(0)), y = floor(3 * floatsAt(1));
  same(bvec4(x.x < y.x, x.y <= y.y, x.z > y.z, x.w >= y.w));
  bvec4 p = equal(x, y), q = lessThan(x, y);
  same(bvec4(any(p), all(not(q)), p.x ^^ q.y, p.zw == q.xy));
  same(bvec3(p.x && q.y, p.z || q.w, x.xy != y.xy));
  same(mix(a, b, q));
  same(mix(p, q, lessThan(a, b)));
  near(mix(x, y, p), 0);

  precise vec4 odd = uintBitsToFloat(a | uvec4(0x7f000000u));
  same(isnan(odd));
  same(isinf(uintBitsToFloat(a & 0x80800000u | 0x7f000000u)));
  same(bvec4(odd.x < 1, odd.y >= 1, odd.z == odd.w, odd.z != odd.w));
}
