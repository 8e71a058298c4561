// Counts byte values with atomics in LDS, and merges the counts with global ones.
#include "builtins.clh"

kernel void histogram(global uint* bins, global const uchar4* pixels, uint count) {
  local uint counts[256];
  for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
    const uchar4 pixel = pixels[i];
    atomic_add(&counts[(77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8], 1u);
    atomic_add(&counts[pixel.w], 1u);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_local_id(0); i < 256; i += get_local_size(0)) {
    if (counts[i] != 0) atomic_add(&bins[i], counts[i]);
  }
}
