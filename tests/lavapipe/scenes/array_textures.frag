#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  vec3 uv = place / 4;
  float layer = float(pixelHash() % 16) / 4 - 0.6;  // rounded, and clamped at both ends
  targets[0] = texture(planes, vec3(uv.xy, layer));
  targets[1] = texture(rows, vec2(uv.x / 2, layer)) + texture(row, uv.y / 2);
  targets[2] = texture(volume, uv);
  targets[3] = vec4(texture(shadows, vec4(uv.xy, layer, 0.4)), texture(shadow, vec3(uv.xy, 0.6)),
                    textureProj(shadow, vec4(uv.xy, 1, 2)), textureOffset(shadow, vec3(uv.xy, 0.3), ivec2(1, -1)));
}
