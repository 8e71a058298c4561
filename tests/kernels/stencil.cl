// One step of heat diffusion on a 3-D grid, with the boundary held fixed.
#include "builtins.clh"

kernel void stencil(global float* next, global const float* heat, int width, int height, int depth,
                    float rate) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= width || y >= height || z >= depth) return;
  const int plane = width * height, i = z * plane + y * width + x;
  float value = heat[i];
  if (x > 0 && y > 0 && z > 0 && x < width - 1 && y < height - 1 && z < depth - 1) {
    const float around = heat[i - 1] + heat[i + 1] + heat[i - width] + heat[i + width] +
                         heat[i - plane] + heat[i + plane];
    value += rate * (around - 6 * value);
  }
  next[i] = value;
}
