#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "results.glsl"

uvec4 halves(u64vec2 v) { return uvec4(unpack32(v.x), unpack32(v.y)); }
uvec4 halves(i64vec2 v) { return halves(u64vec2(v)); }
u64vec2 longsAt(uint n) { return u64vec2(pack64(wordsAt(n).xy), pack64(wordsAt(n).zw)); }

void main() {
  u64vec2 a = longsAt(0), b = longsAt(1), count = longsAt(2) & 63ul;
  i64vec2 i = i64vec2(a), j = i64vec2(b);
  same(halves(a + b));
  same(halves(a - b));
  same(halves(a * b));
  same(halves(a / (b >> count | 1ul)));
  same(halves(a % 1000000007ul));
  same(halves(i / (j >> count & -4l | 2l)));
  same(halves(a << count));
  same(halves(a >> count ^ ~b));
  same(halves(i >> count));
  same(bvec4(lessThan(a, b), lessThanEqual(i, j)));
  same(halves(min(i, j)));
  same(halves(max(a, b)));
  same(halves(abs(i) * sign(j)));
  same(halves(i64vec2(ivec2(i))));
  near(vec4(a, i), 1.2e-7);
  same(halves(i64vec2(floatsAt(0).xy * 1099511627776.0)));
}
