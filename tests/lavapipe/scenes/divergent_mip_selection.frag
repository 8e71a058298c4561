#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  vec2 uv = place.xy;
  if (pixelHash() % 2 == 0) uv += pixelColor().xy / 256;
  targets[0] = vec4(-1);
  switch (quadHash() % 3) {
    case 0: targets[0].x = texture(planeLevels, uv * 4).x; break;
    case 1: targets[0].y = texture(planeLevels, uv.yx * 16).x;
    default: targets[0].z = texture(planeLevels, uv * 2, 1).x;
  }

  targets[1] = vec4(0);
  vec2 growing = uv;
  for (uint i = 0; i <= quadHash() % 4; ++i, growing *= 2) targets[1][i] = texture(planeLevels, growing).x;

  // The helper lanes' coordinates come from memory too.
  vec2 found = textureLod(plane, place.xy / 16, 0).xy;
  targets[2] = vec4(texture(planeLevels, found).x);

  // Gradients that are taken first serve any path.
  vec2 dx = dFdxFine(place.xy * 4), dy = dFdyFine(place.xy * 4);
  targets[3] = pixelHash() % 3 == 0 ? textureGrad(planeLevels, uv, dx, dy) : vec4(0);
}
