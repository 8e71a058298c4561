#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  vec4 p = floatsAt(0) * 1.5, q = floatsAt(1);
  float lod = q.w * 4 + 2, layer = q.z * 2 + 1;
  near(textureLod(plane, p.xy, lod), 2e-5);
  near(textureLod(blocky, p.xy, lod), 0);
  near(textureLod(planes, vec3(p.xy, layer), lod), 2e-5);
  near(textureLod(volume, p.xyz, lod), 2e-5);
  near(textureLod(cube, p.xyz, lod), 2e-5);
  near(textureLod(cubes, vec4(p.xyz, layer), lod), 2e-5);
  near(textureLod(row, p.x, lod), 2e-5);
  near(textureLod(rows, vec2(p.x, layer), lod), 2e-5);
  same(textureLod(integers, p.xy, lod));
  near(textureLod(shadow, vec3(p.xy, abs(q.x)), lod), 2e-5);
  near(textureLodOffset(plane, p.xy, 1, ivec2(-3, 2)), 2e-5);
  near(textureLodOffset(volume, p.xyz, 0, ivec3(1, -2, 3)), 2e-5);
  near(textureProjLod(plane, vec3(p.xy, q.x + 2), lod), 2e-5);
}
