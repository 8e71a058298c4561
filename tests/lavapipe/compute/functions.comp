#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

struct Hit {
  float distance;
  int index;
};
vec2 total = vec2(1, 2);

void swap(inout float a, inout float b) {
  float kept = a;
  a = b;
  b = kept;
}

void sort(inout vec4 v) {
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 3 - i; ++j) {
      if (v[j] > v[j + 1]) swap(v[j], v[j + 1]);
    }
  }
}

bool firstAbove(float values[4], float limit, out Hit hit) {
  for (int i = 0; i < values.length(); ++i) {
    hit = Hit(values[i] - limit, i);
    total += hit.distance;
    if (values[i] > limit) return true;
    values[i] = 0;  // a copy
  }
  return false;
}

vec4 lookUp(sampler2D picture, vec2 place) { return textureLod(picture, place, 0); }

void main() {
  vec4 v = floatsAt(0);
  sort(v);
  near(v, 0);
  float values[4] = {v.x, v.y, v.z, v.w};
  Hit hit;
  for (int i = 1; i < 3; ++i) {
    if (firstAbove(values, floatsAt(i).x, hit)) near(vec2(hit.distance, hit.index), 0);
  }
  near(vec3(total, values[0]), 1e-6);
  near(lookUp(plane, v.xy) - lookUp(materials[2], v.zw), 2e-5);
}
