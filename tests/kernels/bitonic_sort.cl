// Sorts blocks of 256 keys, and their 16-bit payloads, in LDS.
#include "builtins.clh"

#define BLOCK 256

kernel void bitonic_sort(global int* keys, global ushort* payloads) {
  local int key[BLOCK];
  local ushort payload[BLOCK];
  const uint lane = get_local_id(0), first = get_group_id(0) * BLOCK;
  for (uint i = lane; i < BLOCK; i += BLOCK / 2) {
    key[i] = keys[first + i];
    payload[i] = payloads[first + i];
  }
  for (uint size = 2; size <= BLOCK; size *= 2) {
    for (uint stride = size / 2; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint low = 2 * lane - (lane & (stride - 1)), high = low + stride;
      const int a = key[low], b = key[high];
      if ((a > b) == ((low & size) == 0)) {
        const ushort moved = payload[low];
        payload[low] = payload[high];
        payload[high] = moved;
        key[low] = b;
        key[high] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = lane; i < BLOCK; i += BLOCK / 2) {
    keys[first + i] = key[i];
    payloads[first + i] = payload[i];
  }
}
