#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  vec2 uv = place.xy * exp2(quadHash() % 6) / 2;
  targets[0] = vec4(texture(planeLevels, uv).x, texture(planeLevels, uv, 1.5).x,
                    textureProj(planeLevels, vec3(uv, 3)).x, textureOffset(planeLevels, uv, ivec2(1, 2)).x);
  targets[1] = vec4(textureQueryLod(planeLevels, uv), textureQueryLod(planeLevels, uv * 9));
  targets[2] = texture(plane, uv);
  targets[3] = texture(plane, place.xy / 8);  // magnified
}
