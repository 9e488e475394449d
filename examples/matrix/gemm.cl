/* C = A * B for square matrices of halves. Each wave makes one 16 x 16 tile on the matrix instructions. */
#include "../builtins.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

/* A lane holds FACTORS numbers of one row of A and one column of B, and SUMS numbers of one column of C.
   `part` counts the wave's groups of 16 lanes. */
#if defined(CDNA)
#define WAVE 64
#define FACTORS 4
#define SUMS 4
#define FIRST_FACTOR(part) (4 * (part))
#define ROW_OF_SUM(part, i) (4 * (part) + (i))
#define MULTIPLY_ADD(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#elif defined(RDNA3)
#define WAVE 32
#define FACTORS 16
#define SUMS 8
#define FIRST_FACTOR(part) 0
#define ROW_OF_SUM(part, i) (2 * (i) + (part))
#define MULTIPLY_ADD __builtin_amdgcn_wmma_f32_16x16x16_f16_w32
#elif defined(RDNA4)
#define WAVE 32
#define FACTORS 8
#define SUMS 8
#define FIRST_FACTOR(part) (8 * (part))
#define ROW_OF_SUM(part, i) (8 * (part) + (i))
#define MULTIPLY_ADD __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12
#endif

typedef half Factors __attribute__((ext_vector_type(FACTORS)));
typedef float Sums __attribute__((ext_vector_type(SUMS)));

KERNEL gemm(global float *c, global const half *a, global const half *b, uint size) {
  uint tile = global_id() / WAVE, top = tile / (size / 16) * 16, left = tile % (size / 16) * 16;
  uint line = local_id() % 16, part = local_id() % WAVE / 16;
  if (top >= size)
    return;
  Sums sums = 0;
  for (uint step = 0; step < size; step += 16) {
    Factors row, column;
    for (uint i = 0, k = step + FIRST_FACTOR(part); i < FACTORS; i++, k++) {
      row[i] = a[(top + line) * size + k];
      column[i] = b[k * size + left + line];
    }
    sums = MULTIPLY_ADD(row, column, sums);
  }
  for (uint i = 0; i < SUMS; i++)
    c[(top + ROW_OF_SUM(part, i)) * size + left + line] = sums[i];
}
