/* The sum of an array: each wave adds its own values across its lanes, then makes one atomic. */
#include "builtins.h"

KERNEL wave_sum(global uint *total, global const uint *values, uint count) {
  uint sum = __builtin_amdgcn_wave_reduce_add_u32(global_id() < count ? values[global_id()] : 0, 0);
  if (local_id() % __builtin_amdgcn_wavefrontsize() == 0)
    count_up(total, sum, __MEMORY_SCOPE_DEVICE);
}
