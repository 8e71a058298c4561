// Exclusive prefix sums of blocks of 256 values, by an up-sweep and a down-sweep.
#include "builtins.clh"

#define BLOCK 256
#define PADDED(i) ((i) + (i) / 32)  // avoids bank conflicts

kernel void scan(global uint* prefixes, global uint* totals, global const uint* values) {
  local uint tree[PADDED(BLOCK)];
  const uint lane = get_local_id(0), first = get_group_id(0) * BLOCK;
  tree[PADDED(lane)] = values[first + lane];
  tree[PADDED(lane + BLOCK / 2)] = values[first + lane + BLOCK / 2];

  uint stride = 1;
  for (uint active = BLOCK / 2; active > 0; active /= 2, stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint right = stride * (2 * lane + 2) - 1;
    if (lane < active) tree[PADDED(right)] += tree[PADDED(right - stride)];
  }
  if (lane == 0) {
    totals[get_group_id(0)] = tree[PADDED(BLOCK - 1)];
    tree[PADDED(BLOCK - 1)] = 0;
  }
  for (uint active = 1; active < BLOCK; active *= 2) {
    stride /= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < active) {
      const uint right = stride * (2 * lane + 2) - 1;
      const uint left = tree[PADDED(right - stride)];
      tree[PADDED(right - stride)] = tree[PADDED(right)];
      tree[PADDED(right)] += left;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  prefixes[first + lane] = tree[PADDED(lane)];
  prefixes[first + lane + BLOCK / 2] = tree[PADDED(lane + BLOCK / 2)];
}
