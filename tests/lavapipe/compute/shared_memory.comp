#version 460
#extension GL_GOOGLE_include_directive : require
#define WORKGROUP local_size_x = 16, local_size_y = 10
#include "results.glsl"

struct Particle {
  vec3 position;
  bool isAlive;
  mat2 turn;
};
shared Particle particles[160];
shared uint sums[160];
shared float tile[10][17];

void main() {
  uint lane = gl_LocalInvocationIndex;
  uvec2 place = gl_LocalInvocationID.xy;
  vec4 v = floatsAt(0);
  particles[lane] = Particle(v.xyz, v.w > 0, mat2(floatsAt(1)));
  tile[place.y][place.x] = v.w;
  sums[lane] = wordsAt(0).x;
  barrier();
  Particle other = particles[wordsAt(1).x % 160];
  near(vec4(other.position, other.isAlive), 0);
  near(vec4(other.turn), 0);
  near(vec2(tile[place.x % 10][place.y], tile[9][15]), 0);
  for (uint stride = 1; stride < 160; stride *= 2) {
    uint before = lane >= stride ? sums[lane - stride] : 0;
    barrier();
    sums[lane] += before;
    barrier();
  }
  same(uvec2(sums[lane], sums[159]));
}
