#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

uvec4 bytesOf(uint word) { return uvec4(word) >> uvec4(0, 8, 16, 24) & 0xffu; }

void main() {
  uint word = wordsAt(0).x;
  vec4 x = 1.25 * floatsAt(0);
  same(bytesOf(packUnorm4x8(x)));
  same(bytesOf(packSnorm4x8(x)));
  // A tie may round either way.
  near(unpackUnorm2x16(packUnorm2x16(x.xy)), 1.01 / 65535);
  near(unpackSnorm2x16(packSnorm2x16(x.zw)), 1.01 / 32767);
  same(packUnorm2x16(unpackUnorm2x16(word)));
  same(packSnorm2x16(unpackSnorm2x16(word)));
  same(packHalf2x16(floor(x.xy * 1024) / 64));
  near(unpackHalf2x16(packHalf2x16(x.zw * 1000)), 1.0 / 1024);
  near(unpackUnorm4x8(word), 1.2e-7);
  near(unpackSnorm4x8(word), 1.2e-7);
  near(unpackUnorm2x16(word), 1.2e-7);
  near(unpackSnorm2x16(word), 1.2e-7);
  near(unpackHalf2x16(word), 0);
}
