#version 460
#extension GL_GOOGLE_include_directive : require
#include "vertex.glsl"

layout(set = 0, binding = 3) uniform Skeleton { layout(row_major) mat4x3 bones[16]; };
layout(push_constant) uniform Camera { layout(offset = 16) mat4 view; };

layout(location = 0) out vec4 color;
layout(location = 1) out vec3 place;
layout(location = 2) out vec4 linear;
layout(location = 3) out ivec4 numbers;

void main() {
  gl_Position = position;
  uvec4 joints = words[gl_VertexIndex] % 16u;
  mat4x3 skin = mat4x3(2);
  for (int i = 0; i < 4 && randomColor[i] > -0.5; ++i) skin += bones[joints[i]] * randomColor[i] / 4;
  place = normalize(transpose(inverse(mat3(skin))) * smoothPlace);
  color = view * vec4(skin * position, 1) / 8;
  linear = texture(plane, randomColor.xy) + textureLod(cube, randomColor.xyz, 1);
  numbers = ivec4(joints);
}
