#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  gl_FragDepth = float((pixelHash() + numbers.x * 37) % 101) / 128 + gl_FragCoord.z / 256;
  if (pixelHash() % 9 == 0) discard;
  for (int i = 0; i < 4; ++i) targets[(i + pixelHash()) % 4] = color * i;
}
