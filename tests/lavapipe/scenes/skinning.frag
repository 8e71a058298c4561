#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  vec3 normal = normalize(place);
  vec3 light = vec3(0);
  for (int i = 0; i < 3; ++i) {
    vec3 toLight = normalize(palettes[0].colors[numbers[i]].xyz);
    light += abs(palettes[1].colors[i].rgb) * max(dot(normal, toLight), 0) +
             pow(max(reflect(-toLight, normal).z, 0), 8);
  }
  targets = vec4[](color, vec4(place, 0), linear, vec4(light * linear.rgb, 1));
}
