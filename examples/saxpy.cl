/* y = a * x + y. */
#include "builtins.h"

KERNEL saxpy(global float *y, global const float *x, float a, uint count) {
  uint i = global_id();
  if (i < count)
    y[i] = a * x[i] + y[i];
}
