#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

void main() {
  mat4 a = mat4(floatsAt(0), floatsAt(1), floatsAt(2), floatsAt(3));
  near(vec3(determinant(a), determinant(mat3(a)), determinant(mat2(a))), 2e-6);
  a += mat4(4);  // far from singular
  mat4 four = inverse(a);
  mat3 three = inverse(mat3(a));
  mat2 two = inverse(mat2(a));
  nearColumns(four, 1e-6);
  nearColumns(three, 1e-6);
  nearColumns(two, 1e-6);
}
