/* A 3 by 3 binomial filter over an image of bytes, repeating the pixels at its edges. */
#include "builtins.h"

static inline int within(int position, int size) { return position < 0 ? 0 : position < size ? position : size - 1; }

KERNEL blur(global uchar *blurred, global const uchar *image, int width, int height) {
  int x = global_id() % width, y = global_id() / width;
  uint sum = 8;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++)
      sum += image[within(y + dy, height) * width + within(x + dx, width)] << (!dx + !dy);
  blurred[global_id()] = sum / 16;
}
