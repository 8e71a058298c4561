#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  vec4 x = floatsAt(0) * 8;
  vec4 halves = floor(x * 2) / 2;
  near(floor(x), 0);
  near(ceil(x), 0);
  near(trunc(x), 0);
  near(round(x), 0);
  near(roundEven(halves), 0);
  near(fract(x), 1e-7);
  near(fract(halves), 0);
  near(abs(x), 0);
  near(sign(trunc(x)), 0);
  near(floor(x * 1048576 * 1024), 0);
}
