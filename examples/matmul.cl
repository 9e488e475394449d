/* The product of two square matrices, in 8 by 8 tiles that pass through local memory. */
#include "builtins.h"

#define TILE 8

KERNEL matmul(global float *product, global const float *a, global const float *b, uint size) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  uint tiles = size / TILE, x = local_id() % TILE, y = local_id() / TILE;
  uint row = group_id() / tiles * TILE + y, column = group_id() % tiles * TILE + x;
  float sum = 0;
  for (uint start = 0; start < size; start += TILE) {
    a_tile[y][x] = a[row * size + start + x];
    b_tile[y][x] = b[(start + y) * size + column];
    group_barrier();
    for (uint k = 0; k < TILE; k++)
      sum += a_tile[y][k] * b_tile[k][x];
    group_barrier();
  }
  product[row * size + column] = sum;
}
