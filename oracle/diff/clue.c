// Counts the operations of two LLVM modules by name, and lists those that only one of them has.
#include "oracle/diff/clue.h"

#include "oracle/diff/result.h"

#include <fnmatch.h>
#include <string.h>

enum { LISTED_OPERATIONS = 4, SIDES = 2 };

// Other ways to say the same, as patterns for fnmatch. An operation that one side has more of is
// not listed as far as the other side has more of those that it may become.
static const struct rewrite {
  const char *operation, *becomes[4];
} rewrites[] = {
    {"barrier", {"work_group_barrier"}},
    {"*mem_fence", {"atomic_work_item_fence"}},
    {"fence", {"atomic_work_item_fence", "mem_fence"}},
    {"atom*_@(add|inc)", {"atomic_fetch_add*"}},
    {"atom*_@(sub|dec)", {"atomic_fetch_sub*"}},
    {"atom*_min", {"atomic_fetch_min*"}},
    {"atom*_max", {"atomic_fetch_max*"}},
    {"atom*_and", {"atomic_fetch_and*"}},
    {"atom*_or", {"atomic_fetch_or*"}},
    {"atom*_xor", {"atomic_fetch_xor*"}},
    {"atom*_xchg", {"atomic_exchange*"}},
    {"*cmpxchg", {"atomic_compare_exchange*", "store"}},
    {"atomicrmw", {"atomic_@(fetch|exchange)*"}},
    {"async_work_group_copy", {"async_work_group_strided_copy"}},
    {"convert_+([a-z0-9])", {"@(fpto[su]i|[su]itofp|fptrunc|fpext|trunc|[sz]ext)"}},
    {"is@(equal|notequal|greater*|less*|*ordered)", {"fcmp *", "@(select|[sz]ext)"}},
    {"zext", {"select"}},
    {"sext", {"select"}},
    {"dot", {"fmul"}},
    {"fmuladd", {"mad", "fma"}},
    {"[su]min", {"min"}},
    {"[su]max", {"max"}},
    {"minnum", {"fmin"}},
    {"maxnum", {"fmax"}},
    {"ctlz", {"clz"}},
    {"cttz", {"ctz"}},
    {"ctpop", {"popcount"}},
    {"fsh[lr]", {"rotate"}},
    {"[su]add", {"add_sat"}},
    {"[su]sub", {"sub_sat"}},
    {"bit_reverse", {"bitreverse"}},
    {"memset", {"memcpy"}},
};

// All the operations of one name.
struct clue_tally {
  const char *name;
  size_t counts[SIDES];
};

struct clue_comparison {
  struct arena *arena;
  const struct leg *legs[SIDES];
  VECTOR(struct clue_tally) tallies;
  struct bytes_map tally_numbers; // by name: an index plus one
  struct map placed[SIDES];       // operations, by name and place
  struct text clue;
};

// "llvm.fabs.f32" is "fabs", and "atomic_load_explicit" is "atomic_load".
static const char *plain_name(struct arena *arena, const char *name) {
  if (text_skip(&name, "llvm.") || text_skip(&name, "__lockstep_"))
    return arena_copy(arena, name, strcspn(name, "."));
  const char *suffix = strstr(name, "_explicit");
  return suffix ? arena_copy(arena, name, suffix - name) : name;
}

static struct clue_tally *tally_of(struct clue_comparison *comparison,
                                   const struct native_operation *operation) {
  const char *name = plain_name(comparison->arena, operation->name);
  uint64_t *number =
      bytes_map_slot(comparison->arena, &comparison->tally_numbers, name, strlen(name));
  if (!*number) {
    VECTOR_PUSH(comparison->arena, &comparison->tallies, (struct clue_tally){name});
    *number = comparison->tallies.count;
  }
  return &comparison->tallies.items[*number - 1];
}

static uint64_t place_key(const struct clue_tally *tally, const struct place *place) {
  return hash_bytes((uint64_t)place->line << 32 | place->column, tally->name, strlen(tally->name));
}

static void count_operations(struct clue_comparison *comparison, size_t side) {
  const struct native_facts *facts = leg_facts(comparison->legs[side], 0);
  for (size_t i = 0; i < facts->operation_count; i++) {
    struct clue_tally *tally = tally_of(comparison, &facts->operations[i]);
    *map_slot(comparison->arena, &comparison->placed[side],
              place_key(tally, facts->operations[i].place)) = true;
    // Translators read an id for all dimensions at once, and as often as they like.
    const bool is_query = strncmp(tally->name, "get_", strlen("get_")) == 0;
    tally->counts[side] = is_query ? 1 : tally->counts[side] + 1;
  }
}

static size_t surplus(const struct clue_tally *tally, size_t side) {
  const size_t own = tally->counts[side], other = tally->counts[!side];
  return own > other ? own - other : 0;
}

static bool matches(const char *pattern, const struct clue_tally *tally) {
  return fnmatch(pattern, tally->name, FNM_EXTMATCH) == 0;
}

// Takes up to `most` off the surplus of what matches, and returns how many that was.
static size_t take_surplus(struct clue_comparison *comparison, size_t side, const char *pattern,
                           size_t most) {
  size_t taken = 0;
  VECTOR_FOR_EACH (tally, &comparison->tallies) {
    const size_t offered = matches(pattern, tally) ? surplus(tally, side) : 0;
    const size_t part = offered < most - taken ? offered : most - taken;
    tally->counts[side] -= part;
    taken += part;
  }
  return taken;
}

static void cancel_rewrite(struct clue_comparison *comparison, const struct rewrite *rewrite,
                           size_t side) {
  size_t available = 0, rewritten = 0;
  VECTOR_FOR_EACH (tally, &comparison->tallies)
    available += matches(rewrite->operation, tally) ? surplus(tally, side) : 0;
  for (size_t i = 0; available && i < COUNT_OF(rewrite->becomes) && rewrite->becomes[i]; i++)
    rewritten += take_surplus(comparison, !side, rewrite->becomes[i], available);
  take_surplus(comparison, side, rewrite->operation, rewritten);
}

// Each comes with a place where the other side lacks it.
static void format_surplus(struct clue_comparison *comparison, size_t side) {
  const struct native_facts *facts = leg_facts(comparison->legs[side], 0);
  size_t listed = 0;
  for (size_t i = 0; i < facts->operation_count && listed < LISTED_OPERATIONS; i++) {
    const struct place *place = facts->operations[i].place;
    struct clue_tally *tally = tally_of(comparison, &facts->operations[i]);
    if (!surplus(tally, side) ||
        (place->line && map_get(&comparison->placed[!side], place_key(tally, place))))
      continue;
    if (!listed)
      text_format(&comparison->clue, "%sonly %s has", comparison->clue.size ? "; " : "",
                  comparison->legs[side]->name);
    text_format(&comparison->clue, "%s %s", listed ? "," : "", tally->name);
    listed++;
    if (place->line)
      text_format(&comparison->clue, " at %u:%u", place->line, place->column);
    tally->counts[side] = tally->counts[!side];
  }
}

static void compare(void *context) {
  struct clue_comparison *comparison = context;
  for (size_t side = 0; side < SIDES; side++)
    count_operations(comparison, side);
  for (size_t side = 0; side < SIDES; side++)
    for (size_t i = 0; i < COUNT_OF(rewrites); i++)
      cancel_rewrite(comparison, &rewrites[i], side);
  for (size_t side = 0; side < SIDES; side++)
    format_surplus(comparison, side);
}

void clue_add(const struct legs *legs, struct diff_result *result) {
  struct clue_comparison comparison = {arena_create()};
  struct error ignored; // a verdict is as good without a clue
  size_t found = 0;
  for (size_t i = 0; i < legs->count && found < SIDES; i++)
    if (legs->items[i].is_native && legs->items[i].kernels)
      comparison.legs[found++] = &legs->items[i];
  if (found == SIDES && comparison.arena &&
      arena_guard(comparison.arena, compare, &comparison, &ignored))
    RESULT_SET(result, clue, "%s", text_string(&comparison.clue));
  text_free(&comparison.clue);
  arena_destroy(comparison.arena);
}
