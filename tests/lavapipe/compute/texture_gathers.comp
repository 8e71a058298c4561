#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  vec4 p = floatsAt(0);
  ivec2 offset = ivec2(wordsAt(0).xy % 16u) - 8;
  const ivec2 offsets[4] = {ivec2(-1, 2), ivec2(3, 0), ivec2(0, -4), ivec2(5, 5)};
  near(textureGather(plane, p.xy), 1e-7);
  near(textureGather(planes, vec3(p.xy, p.z + 1), 2), 1e-7);
  near(textureGather(cube, p.xyz, 1), 1e-6);
  near(textureGatherOffset(plane, p.xy, offset, 3), 1e-7);
  vec4 four;  // lavapipe gives junk for four offsets at once
  for (int i = 0; i < 4; ++i) four[i] = textureGatherOffset(plane, p.xy, offsets[i], 1).w;
  near(kIsLavapipe ? four : textureGatherOffsets(plane, p.xy, offsets, 1), 1e-7);
  near(textureGather(shadow, p.xy, abs(p.z)), 0);
  same(textureGather(integers, p.xy, 1));
}
