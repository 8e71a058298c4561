// Helper lanes must not write, and hidden fragments must.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  imageAtomicAdd(counters, pixel, 1 + numbers.x);
  targets[0] = dFdxFine(color);
  if (gl_FragCoord.z > 0.5) {  // the mesh's back layer covers no pixel twice
    imageStore(byteImages, ivec3(pixel, pixelHash() % 3), unpackUnorm4x8(words[numbers.x].x));
    scratch[pixel.y * 48 + pixel.x] = numbers.y;
  }
  vec4 loaded = imageLoad(floatImage, pixel);
  targets[1] = loaded;
  targets[2] = dFdyFine(color * imageLoad(floatImage, pixel / 2));
  targets[3] = texture(plane, place.xy / 8);
}
