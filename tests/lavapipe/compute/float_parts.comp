#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  vec4 x = floatsAt(0) * vec4(1, 64, 1048576, 1.0 / 1048576), whole;
  near(modf(x, whole), 0);
  near(whole, 0);
  ivec4 exponent;
  near(frexp(x, exponent), 0);
  same(exponent);
  near(frexp(trunc(x.x * 2), exponent.x), 0);
  same(exponent.x);
  same(floatBitsToUint(ldexp(x, ivec4(wordsAt(0) % 128u) - 64)));
}
