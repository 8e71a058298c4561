#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_nonuniform_qualifier : require
#include "fragment.glsl"

void main() {
  vec2 uv = place.xy / 8;
  uint index = quadHash() % 3;
  // Lavapipe takes constant indices only.
  vec4 each[3] = {texture(materials[0], uv), texture(materials[1], uv), texture(materials[2], uv)};
  targets[0] = kIsLavapipe ? each[index] : texture(materials[nonuniformEXT(index)], uv);
  index = pixelHash() % 3;
  targets[1] = kIsLavapipe ? each[index] : texture(materials[nonuniformEXT(index)], uv);
  targets[2] = texture(sampler2D(pictures[1], samplers[1]), uv);
  targets[3] = textureGather(plane, (floor(gl_FragCoord.xy) + 0.25) / 64, 2);
}
