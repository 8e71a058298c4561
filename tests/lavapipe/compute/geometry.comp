#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  vec4 a = floatsAt(0), b = floatsAt(1), c = floatsAt(2);
  near(vec3(dot(a, b), dot(a.xyz, b.xyz), dot(a.xy, c.xy)), 5e-7);
  near(vec4(length(a), length(a.xyz), length(a.xy), length(a.x)), 5e-7);
  near(vec2(distance(a, b), distance(a.x, b.x)), 5e-7);
  near(cross(a.xyz, b.xyz), 5e-7);
  near(normalize(a), 5e-7);
  near(vec3(normalize(a.xy), normalize(a.z)), 5e-7);
  near(faceforward(a.xyz, b.xyz, c.xyz), 0);
  near(faceforward(a.x, b.x, c.x), 0);
  near(reflect(a.xyz, normalize(b.xyz)), 2e-6);
  near(refract(normalize(a.xyz), normalize(b.xyz), 1 + 0.5 * c.x), 1e-4);  // steep near total reflection
}
