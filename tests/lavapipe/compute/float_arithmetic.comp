#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  vec4 x = floatsAt(0), y = floatsAt(1), z = floatsAt(2);
  near(x + y, 0);
  near(x - y, 0);
  near(x * y, 0);
  near(-x * z.w, 0);
  near(x / y, 4e-7);
  near(1 / x, 4e-7);
  near(x / 3, 2e-7);
  near(fma(x, y, z), 2e-7);
  near(x * y - z * abs(y), 3e-7);
  precise vec4 unfused = x * y + z;
  near(unfused, 0);
  precise vec4 rounded = (x + 4096) - 4096;
  near(rounded, 0);
  near(mod(floor(x * 64) + 0.5, sign(y) * 3), 0);
  near(radians(x * 180), 2e-7);
  near(degrees(x), 2e-7);
}
