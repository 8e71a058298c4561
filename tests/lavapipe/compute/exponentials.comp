#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  vec4 x = floatsAt(0), positive = abs(floatsAt(1)) * 50 + 0.001;
  near(exp(x * 10), 1e-5);
  near(exp2(x * 30), 1e-5);
  near(log(positive), 1e-5);
  near(log2(positive), 1e-5);
  near(pow(positive, x * 4), 2e-5);
  near(pow(positive, vec4(1, 2, 0.5, 16)), 5e-5);
  near(pow(max(x, 0), vec4(3, 2.2, 8, 0.45)), 1e-5);
  near(sqrt(positive), 3e-7);
  near(inversesqrt(positive), 3e-7);
}
