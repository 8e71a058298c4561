// Escape times, in fixed point so that every machine counts alike.
#include "builtins.clh"

#define FRACTION_BITS 26

static int multiply(int a, int b) { return (long)a * b >> FRACTION_BITS; }

kernel void mandelbrot(global ushort* times, int left, int top, int step, uint limit) {
  const int real = left + step * get_global_id(0), imaginary = top + step * get_global_id(1);
  int x = 0, y = 0;
  uint time = 0;
  for (; time < limit; ++time) {
    const long distance = (long)x * x + (long)y * y;
    if (distance > 4L << 2 * FRACTION_BITS) break;
    const int nextX = multiply(x, x) - multiply(y, y) + real;
    y = 2 * multiply(x, y) + imaginary;
    x = nextX;
  }
  times[get_global_id(1) * get_global_size(0) + get_global_id(0)] = time;
}
