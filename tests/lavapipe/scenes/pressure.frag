// Helper lanes keep arrays in scratch memory, and more values than some variants have registers.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  vec4 kept[10];
  for (int i = 0; i < 10; ++i) kept[i] = texture(plane, place.xy / 8 + i / 16.0) * color;
  float large[90];
  for (int i = 0; i < 90; ++i) large[i] = linear.x * (i % 7) / 4;
  large[pixelHash() % 90] = color.y;
  targets[0] = vec4(dFdxFine(large[quadHash() % 90]), dFdyFine(large[pixelHash() % 90]), 0, 1);

  if (pixelHash() % 2 == 0) scratch[uint(gl_FragCoord.x)] = 1;
  vec4 sum = vec4(0);
  for (int i = 0; i < 10; ++i) sum += kept[9 - i] * dFdxFine(kept[i]);
  targets[1] = sum;
}
