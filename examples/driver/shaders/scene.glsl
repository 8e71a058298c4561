// What all shaders of the picture share.

layout(set = 0, binding = 0) uniform Scene {
  vec3 eye;
  vec3 sun;  // far enough away to see everything
};

layout(push_constant) uniform Pass {
  bool isSeenFromSun;
  float aspect;
};

// Into clip space, for a viewer who looks at the middle of the scene.
vec4 project(vec3 point, vec3 viewer, float zoom, float widthOverHeight) {
  const float near = 1, far = 100;
  vec3 ahead = normalize(vec3(0, 0.75, 0) - viewer);
  vec3 right = normalize(cross(ahead, vec3(0, 1, 0)));
  vec3 seen = (point - viewer) * mat3(right, cross(ahead, right), ahead);
  return vec4(seen.xy * zoom / vec2(widthOverHeight, 1), (seen.z - near) * far / (far - near), seen.z);
}

vec4 projectFromSun(vec3 point) { return project(point, sun, 4.5, 1); }
