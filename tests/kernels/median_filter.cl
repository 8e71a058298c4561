// The median of a square window of bytes, by insertion sort in a private array.
#include "builtins.clh"

#define MAX_RADIUS 3

kernel void median_filter(global uchar* filtered, global const uchar* image, int width, int height,
                          int radius) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  uchar sorted[(2 * MAX_RADIUS + 1) * (2 * MAX_RADIUS + 1)];
  int count = 0;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      const uchar pixel = image[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
      int place = count++;
      for (; place > 0 && sorted[place - 1] > pixel; --place) sorted[place] = sorted[place - 1];
      sorted[place] = pixel;
    }
  }
  filtered[y * width + x] = sorted[count / 2];
}
