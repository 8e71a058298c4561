#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

uvec4 bitsOfDoubles(dvec2 v) { return uvec4(unpackDouble2x32(v.x), unpackDouble2x32(v.y)); }
dvec2 doublesAt(uint n) { return dvec2(floatsAt(n).xy) * 8 + dvec2(floatsAt(n).zw) / 16777216; }

void main() {
  dvec2 x = doublesAt(0), y = doublesAt(1), whole;
  dvec2 positive = abs(y) + 0.001;
  nearDoubles(x + y, 0);
  nearDoubles(x * y, 0);
  nearDoubles(fma(x, y, positive), 2e-14);
  // Vulkan asks no more of these than of 32 bits.
  nearDoubles(x / y, 3e-7);
  nearDoubles(sqrt(positive), 3e-7);
  nearDoubles(inversesqrt(positive), 3e-7);
  nearDoubles(normalize(x), 5e-7);
  nearDoubles(floor(x), 0);
  nearDoubles(ceil(x), 0);
  nearDoubles(trunc(x), 0);
  nearDoubles(roundEven(x), 0);
  nearDoubles(fract(x), 2e-16);
  nearDoubles(modf(x, whole), 0);
  nearDoubles(whole, 0);
  nearDoubles(clamp(x, -positive, positive) * sign(y), 0);
  nearDoubles(dmat2(x, y) * positive, 2e-14);
  ivec2 exponent;
  nearDoubles(frexp(x, exponent), 0);
  same(exponent);
  same(bvec4(lessThan(x, y), equal(floor(x), floor(y))));
  near(vec2(x), 1.2e-7);
  same(uvec4(ivec2(x * 1048576), uvec2(positive * 268435456)));
  uvec4 n = wordsAt(0);
  nearDoubles(dvec2(n.x, int(n.y)), 0);
  nearDoubles(dvec2(packDouble2x32(uvec2(n.z, n.w & 0x800fffffu | 0x40000000u))), 0);
}
