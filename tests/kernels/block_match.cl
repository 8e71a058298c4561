// Motion search: the displacement of each 8x8 block with the least absolute difference.
#include "builtins.clh"

#define BLOCK 8

static uint fourPixels(global const uchar* p) {
  return p[0] | p[1] << 8 | p[2] << 16 | (uint)p[3] << 24;
}

kernel void block_match(global short2* motion, global uint* costs, global const uint* frame,
                        global const uchar* previous, int width, int height, int range) {
  const int left = get_global_id(0) * BLOCK, top = get_global_id(1) * BLOCK;
  uint best = UINT_MAX;
  short2 displacement = 0;
  for (int y = max(top - range, 0); y <= min(top + range, height - BLOCK); ++y) {
    for (int x = max(left - range, 0); x <= min(left + range, width - BLOCK); ++x) {
      uint cost = 0;
      for (int row = 0; row < BLOCK && cost < best; ++row) {
        global const uint* wanted = frame + ((top + row) * width + left) / 4;
        global const uchar* found = previous + (y + row) * width + x;
        cost = amd_sad(wanted[0], fourPixels(found), cost);
        cost = amd_sad(wanted[1], fourPixels(found + 4), cost);
      }
      if (cost < best) {
        best = cost;
        displacement = (short2)(x - left, y - top);
      }
    }
  }
  const uint block = get_global_id(1) * get_global_size(0) + get_global_id(0);
  motion[block] = displacement;
  costs[block] = best;
}
