// A radix-2 Stockham transform of 128 complex points for each workgroup.
#include "builtins.clh"

#define POINTS 128

kernel void fourier(global float2* signals) {
  local float2 points[POINTS];
  const uint lane = get_local_id(0);
  global float2* signal = signals + get_group_id(0) * POINTS;
  float2 even = signal[lane], odd = signal[lane + POINTS / 2];
  for (uint size = 1; size < POINTS; size *= 2) {
    const uint k = lane & (size - 1);
    const float angle = -M_PI_F * k / size;
    const float c = native_cos(angle), s = native_sin(angle);
    const float2 turned = (float2)(odd.x * c - odd.y * s, odd.x * s + odd.y * c);
    points[2 * lane - k] = even + turned;
    points[2 * lane - k + size] = even - turned;
    barrier(CLK_LOCAL_MEM_FENCE);
    even = points[lane];
    odd = points[lane + POINTS / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  signal[lane] = even;
  signal[lane + POINTS / 2] = odd;
}
