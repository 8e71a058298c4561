// The softmax of rows of half-precision scores, a workgroup for each row.
#include "builtins.clh"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define LANES 64

static float combine(local float* shared, float value, bool greatest) {
  const uint lane = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  shared[lane] = value;
  for (uint stride = LANES / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < stride) {
      const float other = shared[lane + stride];
      shared[lane] = value = greatest ? fmax(value, other) : value + other;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return shared[0];
}

kernel void softmax(global float* weights, global const half* scores, uint columns, float scale) {
  local float shared[LANES];
  const uint first = get_group_id(0) * columns + get_local_id(0);
  const uint end = (get_group_id(0) + 1) * columns;
  float greatest = -INFINITY, sum = 0;
  for (uint i = first; i < end; i += LANES) greatest = fmax(greatest, scores[i] * scale);
  greatest = combine(shared, greatest, true);
  for (uint i = first; i < end; i += LANES) {
    sum += weights[i] = exp(scores[i] * scale - greatest);
  }
  sum = combine(shared, sum, false);
  for (uint i = first; i < end; i += LANES) weights[i] /= sum;
}
