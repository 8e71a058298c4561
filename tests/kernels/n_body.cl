// Accelerates each body by the gravity of all others. The w of a body is its mass.
#include "builtins.clh"

#define TILE 64

kernel void n_body(global float4* velocities, global const float4* bodies, float step,
                   float softening) {
  local float4 tile[TILE];
  const uint self = get_global_id(0);
  const float3 position = bodies[self].xyz;
  float3 acceleration = 0;
  for (uint start = 0; start < get_global_size(0); start += TILE) {
    tile[get_local_id(0)] = bodies[start + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
    for (uint i = 0; i < TILE; ++i) {
      const float3 d = tile[i].xyz - position;
      const float inverse = 1 / sqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
      acceleration += d * (tile[i].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  velocities[self].xyz += acceleration * step;
}
