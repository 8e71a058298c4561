#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  int n = int(id());
  ivec2 flat48 = ivec2(n % 48, n / 48), flat64 = ivec2(n % 64, n / 64);
  ivec3 solid = ivec3(n % 8, n / 8 % 8, n / 64);
  uvec4 bits = wordsAt(0);
  near(imageLoad(floatImage, flat48), 0);
  near(imageLoad(byteImages, ivec3(flat48, n % 3)), 1e-7);
  near(imageLoad(halfVolume, solid), 0);
  same(imageLoad(signedCube, solid));
  same(imageLoad(shortRows, flat64));
  same(imageLoad(counterTexels, n));
  imageStore(floatImage, flat48, floatsAt(0));
  imageStore(byteImages, ivec3(flat48, n % 3), unpackUnorm4x8(bits.x));
  imageStore(halfVolume, solid, vec4(bits >> 21) / 64);
  imageStore(signedCube, solid, ivec4(bits));
  imageStore(shortRows, flat64, bits >> 16);
  if (n % 3 == 0) imageStore(counterTexels, n, bits);
  near(imageLoad(floatImage, flat48).yw, 0);
}
