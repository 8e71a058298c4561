#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  uvec4 a = wordsAt(0), b = wordsAt(1), c = wordsAt(2);
  ivec4 i = ivec4(a), j = ivec4(b), k = ivec4(c);
  same(min(a, b));
  same(max(a, b));
  same(min(i, j));
  same(max(i, max(j, k)));
  same(clamp(a, min(b, c), max(b, c)));
  same(clamp(i, min(j, k), max(j, k)));
  same(clamp(i >> 24, -20, 70));
  vec4 x = 2 * floatsAt(0), y = floatsAt(1), z = floatsAt(2);
  near(min(x, y), 0);
  near(max(x, max(y, z)), 0);
  near(clamp(x, min(y, z), max(y, z)), 0);
  near(clamp(x, 0, 1), 0);
  near(clamp(x * y, -0.25, 0.5), 0);
  near(mix(x, y, z), 1e-6);
  near(mix(x, y, z.x), 1e-6);
  near(step(trunc(x), trunc(2 * y)), 0);
  near(smoothstep(y - 1.5, z + 1.5, x), 1e-6);
  near(smoothstep(0.25, 0.75, x), 1e-6);
}
