// The inputs that plain.vert gives, and four targets. A shader that declares its own sets OWN_PORTS.
#include "../resources.glsl"

#ifndef OWN_PORTS
layout(location = 0) in vec4 color;                  // random at each vertex, from -1 to 1
layout(location = 1) in vec3 place;                  // smooth across the mesh, from -1 to 1
layout(location = 2) noperspective in vec4 linear;  // the colour again
layout(location = 3) flat in ivec4 numbers;

layout(location = 0) out vec4 targets[4];
#endif

// Off a pixel's centre, lavapipe corrects for perspective with the centre's w. This does it right,
// from plain.vert's overW.
vec3 corrected(vec4 overW) { return overW.xyz / overW.w; }

// Random bits, to decide by. An interpolated value near a threshold could fall on either side.
uint hash(uvec2 cell) { return (cell.x * 73856093u ^ cell.y * 19349663u) * 2654435761u >> 12; }
uint pixelHash() { return hash(uvec2(gl_FragCoord.xy)); }
uint quadHash() { return hash(uvec2(gl_FragCoord.xy) / 2); }

// From a uniform buffer, since lavapipe's helper lanes do not read storage buffers.
vec4 pixelColor() { return palettes[0].colors[pixelHash() % 16]; }
