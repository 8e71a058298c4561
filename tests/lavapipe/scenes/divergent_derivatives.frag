// Derivatives are defined where a whole quad takes one path, whatever its wave does.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  // Helper lanes must take their own side of this, and of the loop.
  vec2 value = color.xy;
  if (pixelHash() % 3 == 0) value = sin(color.zw) + pixelColor().xy;
  for (uint i = 0; i < pixelHash() % 4; ++i) value = value.yx * 0.75 + place.xy;
  targets[0] = vec4(dFdxFine(value), dFdyFine(value));

  if (quadHash() % 2 == 0) targets[1] = dFdxFine(color * color);
  else targets[1] = dFdyFine(color * value.x);

  vec4 sum = color;
  for (uint i = 0; i < quadHash() % 5; ++i) {
    sum = sum * 0.5 + fwidthFine(sum);
    if (quadHash() % 7 == i) break;
  }
  targets[2] = sum;

  targets[3] = vec4(1);
  if (quadHash() % 3 == 1) return;
  targets[3] = dFdyFine(sum);
}
