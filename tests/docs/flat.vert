#version 450
layout(binding = 0) uniform Camera { mat4 transform; };
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 coordinates;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 unread;

void main() {
  gl_Position = transform * vec4(position, 1);
  uv = coordinates;
  unread = position;
}
