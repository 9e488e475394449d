/* The pull of all bodies on each. A body is its position and, in w, its mass. */
#include "builtins.h"

KERNEL nbody(global float4 *restrict pulls, global const float4 *restrict bodies, uint count, float softening) {
  float3 own = bodies[global_id()].xyz, pull = 0;
  for (uint other = 0; other < count; other++) {
    float3 apart = bodies[other].xyz - own;
    float squared = apart.x * apart.x + apart.y * apart.y + apart.z * apart.z + softening;
    pull += apart * (bodies[other].w / (squared * __builtin_sqrtf(squared)));
  }
  pulls[global_id()] = (float4)(pull, 0);
}
