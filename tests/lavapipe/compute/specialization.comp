#version 460
#extension GL_GOOGLE_include_directive : require
#define WORKGROUP local_size_x_id = 1, local_size_y = 2
#include "results.glsl"

layout(constant_id = 2) const int kCount = 1;
layout(constant_id = 3) const float kScale = 1;
layout(constant_id = 4) const bool kFlips = false;
layout(constant_id = 99) const uint kUntouched = 11;
const int kLength = kCount * 2 + (kFlips ? 1 : 0);
const uvec3 kMixed = uvec3(kUntouched << kCount, kUntouched % 4, gl_WorkGroupSize.x / 3);
const bool kBoth = kFlips && kCount > 2 || kUntouched == 0;

shared uint perLane[gl_WorkGroupSize.x * 2];

void main() {
  same(gl_WorkGroupSize);
  same(ivec4(kLength, kBoth, -kCount, ~kCount));
  same(kMixed.zyx);
  float values[kLength];
  for (int i = 0; i < kLength; ++i) values[i] = floatsAt(i).x * kScale;
  near(values[id() % kLength], 0);
  if (kFlips) near(floatsAt(0).wzyx, 0);
  else near(floatsAt(0), 0);
  perLane[gl_LocalInvocationIndex] = id();
  barrier();
  same(perLane[perLane.length() - 1 - gl_LocalInvocationIndex]);
}
