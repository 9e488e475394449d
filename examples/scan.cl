/* Running sums within each work-group. */
#include "builtins.h"

KERNEL scan(global int *sums, global const int *values) {
  local int running[GROUP_SIZE];
  uint lane = local_id();
  int sum = values[global_id()];
  for (uint reach = 1; reach < GROUP_SIZE; reach *= 2) {
    running[lane] = sum;
    group_barrier();
    if (lane >= reach)
      sum += running[lane - reach];
    group_barrier();
  }
  sums[global_id()] = sum;
}
