// The vertices of the mesh in inputs.cc.
#include "../resources.glsl"

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 randomColor;
layout(location = 2) in vec3 smoothPlace;
