#version 460
#extension GL_GOOGLE_include_directive : require
#define WORKGROUP local_size_x = 5, local_size_y = 3, local_size_z = 7
#include "results.glsl"

void main() {
  same(gl_NumWorkGroups);
  same(gl_WorkGroupID);
  same(gl_LocalInvocationID);
  same(gl_GlobalInvocationID);
  same(gl_LocalInvocationIndex);
}
