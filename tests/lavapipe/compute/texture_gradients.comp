#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  const float level = 0.05;  // lavapipe's logarithm is this rough
  vec4 p = floatsAt(0);
  vec3 dx = floatsAt(1).xyz / 8, dy = floatsAt(2).xyz / 8;
  near(textureGrad(planeLevels, p.xy, dx.xy, dy.xy).x, level);
  near(textureGrad(cubeLevels, p.xyz, dx, dy).x, level);
  near(textureGrad(planes, vec3(p.xy, 1), dx.xy, dy.xy), level);
  near(textureGrad(volume, p.xyz, 4 * dx, 4 * dy), level);
  near(textureGrad(row, p.x, dx.x, dy.x), level);
  near(textureGradOffset(plane, p.xy, dx.xy, dy.xy, ivec2(2, -1)), level);
  near(textureProjGrad(plane, vec3(p.xy, p.z + 2), dx.xy, dy.xy), level);
  near(textureGrad(shadow, vec3(p.xy, abs(p.z)), dx.xy, dy.xy), level);
}
