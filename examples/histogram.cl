/* Counts bytes into 64 bins, first within the work-group and then for all. */
#include "builtins.h"

KERNEL histogram(global uint *bins, global const uchar *bytes, uint count, uint stride) {
  local uint own[GROUP_SIZE];
  own[local_id()] = 0;
  group_barrier();
  for (uint i = global_id(); i < count; i += stride)
    count_up(&own[bytes[i] / 4], 1, __MEMORY_SCOPE_WRKGRP);
  group_barrier();
  count_up(&bins[local_id()], own[local_id()], __MEMORY_SCOPE_DEVICE);
}
