#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#include "results.glsl"

void main() {
  const float ulp = 1.0 / 1024;
  f16vec4 x = f16vec4(floor(floatsAt(0) * 1024) / 512), y = f16vec4(floor(floatsAt(1) * 1024) / 512);
  f16vec4 positive = abs(y) + 0.5hf;
  near(vec4(f16vec4(floatsAt(2) * 100)), ulp);
  near(vec4(x + y), ulp);
  near(vec4(x * y), ulp);
  near(vec4(fma(x, y, positive)), 4 * ulp);
  near(vec4(x / positive), 3 * ulp);
  near(float(dot(x, y)), 8 * ulp);
  near(vec4(min(x, y)), 0);
  near(vec4(clamp(x, 0.0hf, 1.0hf)), 0);
  near(vec4(floor(x)), 0);
  near(vec4(fract(x)), 0);
  near(vec4(sign(x)), 0);
  near(vec4(sqrt(positive)), 2 * ulp);
  near(vec4(inversesqrt(positive)), 2 * ulp);
  near(vec4(exp(x)), 4 * ulp);
  near(vec4(log2(positive)), 4 * ulp);
  near(vec4(sin(x)), 4 * ulp);
  near(vec4(tanh(x)), 8 * ulp);
  near(vec4(mix(x, y, 0.25hf)), 4 * ulp);
  same(lessThan(x, y));
  same(ivec4(x * 64.0hf));
  near(vec4(f16vec4(ivec4(wordsAt(0)) >> 21)), 0);
  same(packFloat2x16(x.wy));
  near(vec2(unpackFloat2x16(wordsAt(0).x & 0xbfffbfffu)), 0);
}
