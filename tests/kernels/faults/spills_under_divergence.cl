// More per-lane and more uniform values than there are registers stay alive through a divergent
// branch in a divergent loop. A spill or reload under the wrong EXEC loses some lanes' values.
#include "builtins.clh"

#define PER_LANE 80
#define UNIFORM 120
#define EACH(i, count) _Pragma("unroll") for (uint i = 0; i < (count); ++i)

__attribute__((amdgpu_num_vgpr(64))) kernel void k(global uint16* out, global const uint* in) {
  const uint lane = get_local_id(0);
  uint own[PER_LANE], common[UNIFORM];
  EACH(i, PER_LANE) own[i] = in[(16 * lane + i) % 1024];
  EACH(i, UNIFORM) common[i] = in[i] * (2 * i + 1);
  for (uint trips = own[0] % 4; trips != 0; --trips) {
    if (own[1] >> trips & 1) {
      EACH(i, PER_LANE) own[i] += common[i] ^ own[(i + 7) % PER_LANE];
    } else {
      EACH(i, UNIFORM) own[i % PER_LANE] = rotate(own[i % PER_LANE], 5u) - common[i];
    }
  }
  uint16 folded = 0;
  EACH(i, PER_LANE) folded[i % 16] = folded[i % 16] * 31 + own[i];
  out[lane] = folded;
}
