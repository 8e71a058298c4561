#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  targets[0] = color;
  targets[1] = linear;
  targets[2] = vec4(numbers.xy, gl_FrontFacing, gl_PrimitiveID);
  targets[3] = gl_FragCoord;
}
