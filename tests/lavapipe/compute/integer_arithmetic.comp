#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

// It takes the sign of the divisor, but on lavapipe that of the dividend.
ivec4 modulo(ivec4 i, ivec4 j) { return kIsLavapipe ? (i % j + j) % j : i % j; }

void main() {
  uvec4 a = wordsAt(0), b = wordsAt(1), other;
  ivec4 i = ivec4(a), j = ivec4(b);
  same(a + b);
  same(a - b);
  same(a * b);
  same(-i);
  uvec4 divisor = max(b >> (wordsAt(2) & 31u), 1u);
  same(a / divisor);
  same(a % divisor);
  ivec4 signedDivisor = (j >> 9) * 4 + 2;
  same(i / signedDivisor);
  same(modulo(i, signedDivisor));
  same(a / uvec4(3, 7, 64, 0x80000001u));
  same(a % uvec4(3, 10, 64, 1000003));
  same(i / ivec4(3, -7, 64, -16));
  same(modulo(i, ivec4(3, -7, 64, -16)));
  same(uaddCarry(a, b, other));
  same(other);
  same(usubBorrow(a, b, other));
  same(other);
  uvec4 low;
  umulExtended(a, b, other, low);
  same(other);
  same(low);
  ivec4 signedHigh, signedLow;
  imulExtended(i, j, signedHigh, signedLow);
  same(signedHigh);
  same(signedLow);
  same(abs(i));
  same(sign(i));
}
