#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "results.glsl"

void main() {
  uvec4 n = wordsAt(0);
  u16vec4 a = u16vec4(unpack16(n.x), unpack16(n.y)), b = u16vec4(wordsAt(1));
  i16vec4 i = i16vec4(a), j = i16vec4(b);
  same(uvec4(a + b));
  same(uvec4(a * b - a));
  same(uvec4(a / (b >> 7us | 1us)));
  same(ivec4(i / (j >> 7s & -4s | 2s)));
  same(uvec4(a % (b >> 7us | 1us)));
  same(uvec4(a << (b & 15us)));
  same(uvec4(a >> (b & 15us)));
  same(ivec4(i >> (j & 15s)));
  same(greaterThanEqual(a * b, a));
  same(lessThan(i, j));
  same(ivec4(clamp(i, -300s, 20000s)));
  same(uvec4(max(a, b)));
  same(ivec4(abs(i) * sign(j)));
  same(pack32(a.zx));
  same(ivec4(i16vec4(i8vec4(i))));
  near(vec4(a), 0);
  same(ivec4(i16vec4(floatsAt(0) * 32767)));
}
