#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  uvec4 a = wordsAt(0);
  vec4 x = floatsAt(0);
  near(vec4(a), 1.2e-7);
  near(vec4(ivec4(a)), 1.2e-7);
  near(vec4(a & 0xffu), 0);
  near(vec4(a >> uvec4(8, 16, 24, 9) & 0xffu), 0);
  same(ivec4(x * 8));
  same(ivec4(x * 2147483648.0));
  same(uvec4(abs(x) * 4294967296.0));
  same(bvec4(a & 1u));
  same(bvec4(trunc(2 * x)));
  near(vec4(lessThan(x, vec4(0))), 0);
  same(ivec4(greaterThan(x, vec4(0))));
  same(floatBitsToInt(x));
  near(intBitsToFloat(ivec4(a & 0x807fffffu | 0x40000000u)), 0);
}
