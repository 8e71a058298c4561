#version 460
#extension GL_GOOGLE_include_directive : require
#include "fragment.glsl"

layout(set = 3, binding = 0, input_attachment_index = 0) uniform subpassInput albedo;
layout(set = 3, binding = 1, input_attachment_index = 1) uniform usubpassInput material;

void main() {
  uvec4 indices = subpassLoad(material);
  targets = vec4[](subpassLoad(albedo), vec4(indices), floats[indices.x], subpassLoad(albedo) * color);
}
