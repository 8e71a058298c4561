#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  targets[0] = vec4(dFdxFine(color.xy), dFdyFine(color.xy));
  targets[1] = vec4(fwidthFine(place * color.w), dFdxFine(dFdyFine(color.z)));
  // Coarse and fine agree on what is linear in the screen.
  targets[2] = vec4(dFdx(linear.x), dFdy(linear.y), fwidth(linear.zw));
  targets[3] = vec4(dFdxCoarse(linear.x), dFdyCoarse(gl_FragCoord.y), fwidthCoarse(linear.z), dFdx(palettes[0].colors[3].x));
}
