#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "results.glsl"

void main() {
  uvec4 n = wordsAt(0);
  u8vec4 a = unpack8(n.x), b = u8vec4(wordsAt(1));
  i8vec4 i = i8vec4(a), j = i8vec4(b);
  same(uvec4(a + b));
  same(uvec4(a * b - a));
  same(ivec4(-i));
  same(uvec4(a / (b | uint8_t(1))));
  same(uvec4(a % (b | uint8_t(1))));
  same(ivec4(i / (j & int8_t(-4) | int8_t(2))));
  same(uvec4(a << (b & uint8_t(7))));
  same(uvec4(a >> (b & uint8_t(7))));
  same(ivec4(i >> (j & int8_t(7))));
  same(lessThan(a + b, a));
  same(lessThan(i, j));
  same(ivec4(max(i, j)));
  same(uvec4(min(a, b)));
  same(ivec4(abs(i)));
  same(pack32(a.wzyx ^ b));
  near(vec4(i), 0);
  same(ivec4(i8vec4(floatsAt(0) * 127)));
}
