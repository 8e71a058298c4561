#version 450
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(set = 0, binding = 1) uniform sampler2DArray materials;  // alpha is the gloss
layout(set = 0, binding = 2) uniform sampler2DShadow sunDepth;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec3 textureCoordinates;

layout(location = 0) out vec4 color;

float sunlightAt(vec3 point) {
  vec4 clip = projectFromSun(point);
  vec3 place = vec3(clip.xy / clip.w * 0.5 + 0.5, clip.z / clip.w);
  vec2 texel = 1.0 / textureSize(sunDepth, 0);
  float sum = 0;
  for (int i = 0; i < 4; ++i) {
    sum += texture(sunDepth, place + vec3((vec2(i & 1, i >> 1) - 0.5) * 1.5 * texel, 0));
  }
  return sum / 4;
}

void main() {
  vec4 material = texture(materials, textureCoordinates);
  vec3 n = normalize(normal);
  vec3 toSun = normalize(sun);
  vec3 toEye = normalize(eye - position);

  float facing = max(dot(n, toSun), 0);
  float sunlight = facing > 0 ? sunlightAt(position + 0.03 * n) : 0;
  float highlight = pow(max(dot(n, normalize(toSun + toEye)), 0), 70);
  float rim = pow(1 - clamp(dot(n, toEye), 0, 1), 4);
  vec3 sky = mix(vec3(0.1, 0.08, 0.06), vec3(0.2, 0.25, 0.34), n.y * 0.5 + 0.5);
  vec3 lit = material.rgb * sky + material.a * rim * sky +
             vec3(1, 0.93, 0.8) * sunlight * facing * (material.rgb + material.a * highlight);
  color = vec4(lit * (1 - smoothstep(2, 4.8, length(position.xz))), 1);
}
