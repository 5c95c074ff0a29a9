#include "runtime/local_size.h"

#include <sys/param.h>

enum {
  PREFERRED_GROUP_SIZE = 256, // one full batch
  SMALL_GROUP_SIZE = 32,
};

static size_t largest_divisor(size_t number, size_t limit) {
  if (number <= limit)
    return number ? number : 1;
  while (number % limit != 0)
    limit--;
  return limit;
}

// Only divisors will do: a kernel written for OpenCL 1.2 relies on groups of one size.
static size_t divide_range(struct range *range, size_t limit) {
  size_t group_size = 1;
  for (unsigned d = 0; d < 3; d++) {
    range->local[d] = largest_divisor(range->global[d], limit / group_size);
    group_size *= range->local[d];
  }
  return group_size;
}

void local_size_choose(struct range *range, const struct signature *signature, size_t limit) {
  if (signature->required_local_size[0] != 0) {
    for (unsigned d = 0; d < 3; d++)
      range->local[d] = signature->required_local_size[d];
  } else if (signature->required_sub_group_count) {
    const size_t size = signature->required_sub_group_size ? signature->required_sub_group_size
                                                           : LAUNCH_DEFAULT_SUB_GROUP_SIZE;
    const size_t wanted = size * signature->required_sub_group_count;
    divide_range(range, MIN(wanted, limit));
  } else if (divide_range(range, MIN(limit, (size_t)PREFERRED_GROUP_SIZE)) < SMALL_GROUP_SIZE) {
    divide_range(range, limit);
  }
}
