#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  uvec4 a = wordsAt(0), b = wordsAt(1);
  ivec4 i = ivec4(a);
  same(a & b | ~a ^ wordsAt(2));
  same(a << (b & 31u));
  same(a >> (b & 31u));
  same(i >> (b & 31u));
  same(bitCount(a));
  same(bitfieldReverse(a));
  same(findLSB(a));
  same(findMSB(a));
  same(findMSB(i));
  int offset = int(id() % 32), count = int(b.x % (33 - offset));
  same(bitfieldExtract(a, offset, count));
  same(bitfieldExtract(i, offset, count));
  same(bitfieldInsert(a, b, offset, count));
  same(bitfieldExtract(i, 5, 9));
  same(bitfieldInsert(a, b, 28, 4));
  int whole = 32 * int(id() & 1);  // the hardware's instructions take a count modulo 32
  same(bitfieldExtract(a, 0, whole));
  same(bitfieldExtract(i, 0, whole));
  same(bitfieldInsert(a, b, 0, whole));
}
