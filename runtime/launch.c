#include "runtime/launch.h"

#include "runtime/local_size.h"

static const char *const parameter_kind_names[] = {
    [PARAMETER_VALUE] = "a value",      [PARAMETER_BUFFER] = "a buffer",
    [PARAMETER_LOCAL] = "local memory", [PARAMETER_PIPE] = "a pipe",
    [PARAMETER_IMAGE] = "an image",     [PARAMETER_SAMPLER] = "a sampler",
};

static bool check_global_size(const struct range *range, unsigned address_bits,
                              struct error *error) {
  const uint64_t largest = address_bits == 32 ? UINT32_MAX : INT64_MAX;
  int64_t work_items = 1;
  for (unsigned d = 0; d < 3; d++) {
    const uint64_t size = range->global[d], offset = range->offset[d];
    if (size > largest || offset > (address_bits == 32 ? UINT32_MAX : UINT64_MAX) - size)
      return error_set(error, "the global size and offset in dimension %u do not fit in %u bits", d,
                       address_bits);
    if (__builtin_mul_overflow(work_items, size, &work_items))
      return error_set(error, "the launch has 2^63 work-items or more");
  }
  return true;
}

static bool check_local_size(const struct range *range, const struct signature *signature,
                             struct error *error) {
  const size_t *local = range->local, *required = signature->required_local_size;
  size_t group_size = 1;
  for (unsigned d = 0; d < 3; d++) {
    if (local[d] == 0)
      return error_set(error, "the local size in dimension %u is 0", d);
    if (required[0] != 0 && local[d] != required[d])
      return error_set(error, "kernel '%s' requires a local size of %zu,%zu,%zu, not %zu,%zu,%zu",
                       signature->name, required[0], required[1], required[2], local[0], local[1],
                       local[2]);
    if (local[d] > LAUNCH_MAX_GROUP_SIZE / group_size)
      return error_set(error, "a local size of %zu,%zu,%zu passes the limit of %d work-items",
                       local[0], local[1], local[2], LAUNCH_MAX_GROUP_SIZE);
    group_size *= local[d];
  }
  return true;
}

static bool complete_range(struct range *range, const struct signature *signature,
                           struct error *error) {
  if (range->dimensions < 1 || range->dimensions > 3)
    return error_set(error, "a launch has 1 to 3 dimensions, not %u", range->dimensions);
  bool has_local_size = false;
  for (unsigned d = 0; d < range->dimensions; d++)
    has_local_size |= range->local[d] != 0;
  for (unsigned d = range->dimensions; d < 3; d++) {
    range->global[d] = range->local[d] = 1;
    range->offset[d] = 0;
  }
  if (!has_local_size)
    local_size_choose(range, signature, LAUNCH_MAX_GROUP_SIZE);
  return check_global_size(range, signature->address_bits, error) &&
         check_local_size(range, signature, error);
}

static bool check_argument(const struct argument *argument, const struct parameter *parameter,
                           struct error *error) {
  if (argument->kind != parameter->kind)
    return error_set(error, "the kernel takes %s, not %s", parameter_kind_names[parameter->kind],
                     parameter_kind_names[argument->kind]);
  switch (argument->kind) {
  case PARAMETER_VALUE:
    if (parameter->size != 0 && argument->size != parameter->size)
      return error_set(error, "the kernel takes %zu bytes, not %zu", parameter->size,
                       argument->size);
    return argument->value || error_set(error, "it has no value");
  case PARAMETER_BUFFER:
    if (argument->buffer && !argument->buffer->is_shared &&
        argument->offset > argument->buffer->size)
      return error_set(error, "offset %zu is past the end of its %zu bytes", argument->offset,
                       argument->buffer->size);
    return true;
  case PARAMETER_LOCAL:
    return argument->size != 0 || error_set(error, "local memory cannot have 0 bytes");
  case PARAMETER_PIPE: return argument->pipe || error_set(error, "it has no pipe");
  case PARAMETER_IMAGE: return argument->image || error_set(error, "it has no image");
  default: return true;
  }
}

static bool check_arguments(const struct launch *launch, const struct signature *signature,
                            struct error *error) {
  if (launch->argument_count != signature->parameter_count)
    return error_set(error, "kernel '%s' takes %zu argument%s, not %zu", signature->name,
                     signature->parameter_count, signature->parameter_count == 1 ? "" : "s",
                     launch->argument_count);
  size_t local_room = LAUNCH_MAX_LOCAL_BYTES;
  for (size_t i = 0; i < launch->argument_count; i++) {
    const struct argument *argument = &launch->arguments[i];
    const struct parameter *parameter = &signature->parameters[i];
    if (!check_argument(argument, parameter, error))
      return parameter->name && *parameter->name
                 ? error_prefix(error, "argument %zu (%s) of '%s'", i, parameter->name,
                                signature->name)
                 : error_prefix(error, "argument %zu of '%s'", i, signature->name);
    if (argument->kind != PARAMETER_LOCAL)
      continue;
    if (argument->size > local_room)
      return error_set(error, "the arguments of '%s' pass the limit of %d bytes of local memory",
                       signature->name, LAUNCH_MAX_LOCAL_BYTES);
    local_room -= argument->size;
  }
  return true;
}

static size_t group_size_of(const struct range *range) {
  return range->local[0] * range->local[1] * range->local[2];
}

static size_t divide_rounding_up(size_t number, size_t divisor) {
  return number / divisor + (number % divisor != 0);
}

static bool check_sub_groups(const struct launch *launch, const struct signature *signature,
                             struct error *error) {
  const unsigned size = launch_sub_group_size(launch, signature);
  const unsigned count = signature->required_sub_group_count;
  const size_t group_size = group_size_of(&launch->range);
  if (count && (size > LAUNCH_MAX_SUB_GROUP_SIZE || divide_rounding_up(group_size, size) != count))
    return error_set(error,
                     "kernel '%s' requires %u sub-groups in a work-group (SubgroupsPerWorkgroup), "
                     "and %zu work-items cannot be divided so",
                     signature->name, count, group_size);
  return size <= LAUNCH_MAX_SUB_GROUP_SIZE ||
         error_set(error, "a sub-group has 1 to %d work-items, not %u", LAUNCH_MAX_SUB_GROUP_SIZE,
                   size);
}

bool launch_complete(struct launch *launch, const struct signature *signature,
                     struct error *error) {
  return complete_range(&launch->range, signature, error) &&
         check_sub_groups(launch, signature, error) && check_arguments(launch, signature, error);
}

size_t range_groups_in(const struct range *range, unsigned dimension) {
  return divide_rounding_up(range->global[dimension], range->local[dimension]);
}

bool range_holds(const struct range *range, const size_t global_id[3]) {
  for (unsigned d = 0; d < 3; d++)
    if (global_id[d] - range->offset[d] >= range->global[d])
      return false;
  return true;
}

uint64_t range_group_count(const struct range *range) {
  return (uint64_t)range_groups_in(range, 0) * range_groups_in(range, 1) *
         range_groups_in(range, 2);
}

struct group range_group(const struct range *range, uint64_t linear_id) {
  struct group group = {.linear_id = linear_id};
  for (unsigned d = 0; d < 3; d++) {
    if (linear_id != 0) {
      const size_t groups = range_groups_in(range, d);
      group.id[d] = linear_id % groups;
      linear_id /= groups;
    }
    const size_t start = group.id[d] * range->local[d], left = range->global[d] - start;
    group.size[d] = left < range->local[d] ? left : range->local[d];
    group.first_item[d] = range->offset[d] + start;
  }
  return group;
}

uint64_t range_work_item(const struct range *range, const struct group *group,
                         size_t local_linear_id) {
  uint64_t work_item = 0, stride = 1;
  for (unsigned d = 0; d < 3; d++) {
    const size_t size = group->size[d];
    const size_t beyond = local_linear_id < size ? 0 : local_linear_id / size; // seldom divides
    work_item += (group->id[d] * range->local[d] + local_linear_id - beyond * size) * stride;
    local_linear_id = beyond;
    stride *= range->global[d];
  }
  return work_item;
}

struct finding_site range_site(const struct range *range, uint64_t work_item,
                               const struct place *place, const char *message) {
  struct finding_site site = {.place = *place, .message = message, .has_work_item = true};
  for (unsigned d = 0; d < 3; d++) {
    const uint64_t position = work_item % range->global[d];
    work_item /= range->global[d];
    site.global_id[d] = range->offset[d] + position;
    site.local_id[d] = position % range->local[d];
    site.group_id[d] = position / range->local[d];
  }
  return site;
}

const char *launch_argument_name(const struct launch *launch, const struct signature *signature,
                                 size_t index) {
  const char *name = launch->arguments[index].name;
  if (!name)
    name = signature->parameters[index].name;
  return name && *name ? name : NULL;
}

unsigned launch_sub_group_size(const struct launch *launch, const struct signature *signature) {
  if (signature->required_sub_group_size != 0)
    return signature->required_sub_group_size;
  const unsigned preferred = launch->settings.sub_group_size ? launch->settings.sub_group_size
                                                             : LAUNCH_DEFAULT_SUB_GROUP_SIZE;
  const size_t count = signature->required_sub_group_count;
  const size_t group_size = group_size_of(&launch->range);
  if (!count || !group_size || divide_rounding_up(group_size, preferred) == count)
    return preferred;
  return (unsigned)divide_rounding_up(group_size, count);
}

uint64_t launch_step_limit(const struct launch *launch) {
  return launch->settings.step_limit ? launch->settings.step_limit : (uint64_t)1 << 32;
}
