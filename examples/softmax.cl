/* The softmax of each row of at most 32 numbers. Neighbouring lanes share a row, and swap values in five steps. */
#include "builtins.h"

/* The value of the lane whose number differs in the bits of `distance`. */
#define PARTNER(value, distance) as_float(__builtin_amdgcn_ds_swizzle(as_int(value), (distance) << 10 | 31))
#define STEP(combine, value, distance) value = combine(value, PARTNER(value, distance))
#define ACROSS_ROW(combine, value) \
  STEP(combine, value, 1), STEP(combine, value, 2), STEP(combine, value, 4), STEP(combine, value, 8), \
  STEP(combine, value, 16)
#define PLUS(a, b) ((a) + (b))

KERNEL softmax(global float *out, global const float *in, uint columns) {
  uint column = global_id() % 32, at = global_id() / 32 * columns + column;
  float value = column < columns ? in[at] : -INFINITY, largest = value;
  ACROSS_ROW(__builtin_fmaxf, largest);
  float weight = __builtin_expf(value - largest), total = weight;
  ACROSS_ROW(PLUS, total);
  if (column < columns)
    out[at] = weight / total;
}
