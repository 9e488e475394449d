/* How many steps each point of a grid takes to escape. Lanes leave the loop at different times. */
#include "builtins.h"

#pragma OPENCL FP_CONTRACT OFF

KERNEL mandelbrot(global uint *steps, uint width, float spacing, uint limit) {
  float re = (float)(global_id() % width) * spacing - 2.0f, im = (float)(global_id() / width) * spacing - 1.0f;
  float x = 0, y = 0;
  uint step = 0;
  while (step < limit && x * x + y * y <= 4.0f) {
    float next = x * x - y * y + re;
    y = 2.0f * x * y + im;
    x = next;
    step++;
  }
  steps[global_id()] = step;
}
