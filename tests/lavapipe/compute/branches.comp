#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

uint calls = 0;
bool counted(bool outcome) {
  ++calls;
  return outcome;
}

void main() {
  uvec4 n = wordsAt(0);
  vec4 v = floatsAt(0);
  vec3 chosen = v.xyz;
  if (v.x > 0) {
    if (groupId() % 2 == 0) chosen.y = 2;
    else if (v.y > 0) chosen = chosen.zxy;
  } else if (groupId() > 4) {
    chosen.z = floatsAt(1).x;
    scratch[id()] = n.x;
  }
  near(chosen, 0);
  same(counted(v.x > 0) && counted(v.y > 0) || counted(v.z > 0) && !counted(n.x > n.y));
  same(calls);
  same(v.w < 0 ? n.x++ : v.w < 0.5 ? --n.y : n.z);
  if (v.z > 0.5) return;
  same(n);
  if (groupId() == 3) return;
  same(scratch[id()]);
}
