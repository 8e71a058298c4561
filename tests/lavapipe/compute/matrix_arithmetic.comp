#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  mat4 a = mat4(floatsAt(0), floatsAt(1), floatsAt(2), floatsAt(3));
  mat3x4 tall = mat3x4(floatsAt(4), floatsAt(5), floatsAt(6));
  mat2x3 small = mat2x3(floatsAt(7), floatsAt(8).xy);
  vec4 v = floatsAt(9);
  near(a * v, 1e-6);
  near(v * a, 1e-6);
  near(tall * v.xyz, 1e-6);
  near(v * tall, 1e-6);
  mat2x4 product = a * tall * small;
  nearColumns(product, 3e-6);
  mat4x3 wide = transpose(tall);
  nearColumns(wide, 0);
  mat3x2 outer = outerProduct(v.xy, a[1].xyz);
  nearColumns(outer, 0);
  mat3 mixed = matrixCompMult(mat3(a), mat3(tall)) * v.x - mat3(v.y) + mat3(small) / 4;
  nearColumns(mixed, 1e-6);
  uvec4 place = wordsAt(0) & 3u;
  a[place.x][place.y] = 7;
  near(a[place.z], 0);
  near(a[place.w][place.x], 0);
}
