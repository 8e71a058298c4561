#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  vec4 x = floatsAt(0);
  near(sinh(x * 5), 1e-5);
  near(cosh(x * 5), 1e-5);
  near(tanh(x * 3), 1e-5);
  near(tanh(x * 200), 1e-5);
  near(asinh(x * 20), 1e-5);
  near(acosh(abs(x) * 20 + 1.01), 1e-5);
  near(atanh(x * 0.99), 1e-5);
}
