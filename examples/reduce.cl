/* The sum of an array: a tree in local memory, then one atomic for each work-group. */
#include "builtins.h"

KERNEL reduce(global int *total, global const int *values, uint count) {
  local int partial[GROUP_SIZE];
  uint lane = local_id();
  partial[lane] = global_id() < count ? values[global_id()] : 0;
  for (uint reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {
    group_barrier();
    if (lane < reach)
      partial[lane] += partial[lane + reach];
  }
  if (lane == 0)
    count_up(total, partial[0], __MEMORY_SCOPE_DEVICE);
}
