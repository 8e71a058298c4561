#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  ivec3 n = ivec3(wordsAt(0).xyz >> 3 & 3u);
  near(kIsLavapipe ? texelFetch(samplesInRows, ivec2(4 * n.x + n.z, n.y), 0) : texelFetch(multisampled, n.xy, n.z), 1e-7);
  same(ivec3(textureSize(multisampled), textureSamples(multisampled)));
}
