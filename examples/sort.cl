/* Sorts the keys of each work-group with a bitonic network. */
#include "builtins.h"

KERNEL sort(global int *keys) {
  local int shared[GROUP_SIZE];
  uint lane = local_id();
  int key = keys[global_id()];
  for (uint run = 2; run <= GROUP_SIZE; run *= 2)
    for (uint reach = run / 2; reach > 0; reach /= 2) {
      shared[lane] = key;
      group_barrier();
      int other = shared[lane ^ reach];
      bool keeps_smaller = !(lane & run) == !(lane & reach);
      key = (other < key) == keeps_smaller ? other : key;
      group_barrier();
    }
  keys[global_id()] = key;
}
