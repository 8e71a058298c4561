#version 460
#extension GL_GOOGLE_include_directive : require
#include "results.glsl"

struct Pose {
  mat3x2 turn;
  vec2 shift;
};
layout(set = 0, binding = 3) uniform Uniforms {
  layout(column_major) mat4x3 columns;
  layout(row_major) mat4x3 transposed;
  layout(row_major) mat2x4 many[5];
  layout(row_major) Pose rowPose;
  layout(column_major) Pose columnPose;
};
struct Written {
  mat2x3 whole;
  mat3x2 parts;
};
layout(set = 0, binding = 4, row_major) buffer Output { Written written[]; };

void main() {
  uvec4 n = wordsAt(0);
  vec4 v = floatsAt(0);
  near(columns * v, 1e-6);
  near(transposed * v, 1e-6);
  near(columns[n.x % 4], 0);
  near(transposed[n.x % 4], 0);
  near(transposed[n.y % 4][n.z % 3], 0);
  mat2x4 chosen = many[n.w % 5];
  nearColumns(chosen, 0);
  near(many[groupId() % 5][1].zx, 0);
  Pose pose = rowPose;
  if ((n.x & 4) != 0) pose = columnPose;
  near(pose.turn * v.xyz + pose.shift, 1e-6);

  written[id()].whole = mat2x3(chosen);
  written[id()].parts[n.x % 3] = v.xy;
  written[id()].parts[n.y % 3][n.z % 2] = v.z;
  near(written[id()].parts[1], 0);
}
