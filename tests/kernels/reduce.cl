// A 64-bit sum for each workgroup: a strided loop, then a tree in LDS that the host sizes.
#include "builtins.clh"

kernel void reduce(global long* sums, global const int* values, uint count, local long* partial) {
  const uint lane = get_local_id(0);
  long sum = 0;
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) sum += values[i];
  partial[lane] = sum;
  for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < stride) partial[lane] += partial[lane + stride];
  }
  if (lane == 0) sums[get_group_id(0)] = partial[0];
}
