#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  vec4 x = floatsAt(0), y = floatsAt(1);
  near(sin(x * 3.14), 2e-6);
  near(cos(x * 3.14), 2e-6);
  near(sin(x * 3000), 1e-3);  // beyond the 256 turns that some chips can reduce
  near(tan(x * 1.4), 1e-5);
  near(asin(x), 5e-4);  // lavapipe's polynomials are this rough
  near(acos(x), 5e-4);
  near(atan(x / y), 2e-5);
  near(atan(x, y), 2e-5);
  near(atan(vec4(0, 0, x.zw), vec4(abs(y.xy), 0, 0)), 2e-5);
  near(asin(sign(x)), 1e-6);
}
