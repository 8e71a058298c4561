#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  // Each triangle looks somewhere else.
  vec3 direction = palettes[0].colors[numbers.x % 16].xyz + place / 8;
  targets[0] = texture(cube, direction);
  targets[1] = texture(cubes, vec4(direction, quadHash() % 3));
  targets[2] = vec4(texture(cubeShadow, vec4(direction, 0.5)));
  targets[3] = vec4(texture(cubeLevels, vec3(place.xy * 0.9, 1).zxy, 2).x);
}
