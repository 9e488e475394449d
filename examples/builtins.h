/* The few OpenCL built-ins that the examples need, so that they compile without a device library. */

#define GROUP_SIZE 64
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

static inline uint local_id(void) { return __builtin_amdgcn_workitem_id_x(); }
static inline uint group_id(void) { return __builtin_amdgcn_workgroup_id_x(); }
static inline uint global_id(void) { return group_id() * GROUP_SIZE + local_id(); }

static inline void group_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define count_up(counter, amount, scope) __scoped_atomic_fetch_add(counter, amount, __ATOMIC_RELAXED, scope)
