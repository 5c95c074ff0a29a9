#include "oracle/diff/loops.h"

#include "base/map.h"

// Past either limit, a function is listed for its first call alone, or not at all.
enum { MAX_STEPS = 1 << 18, MAX_CALL_DEPTH = 1 << 10 };
enum { NO_LOOP = UINT32_MAX };

struct outlined_block {
  VECTOR(uint32_t) predecessors;
  VECTOR(const struct mark *) marks;
  uint32_t header; // of the innermost loop that it is in, which may be itself, or NO_LOOP

  // Of a header.
  uint32_t outer; // the header of the loop around its own, or NO_LOOP
  struct loop loop;
  VECTOR(uint32_t) members; // the blocks directly inside, and the headers of inner loops
};

// The loops of one function. After its blocks comes one whose members are the outermost.
struct nest {
  const struct outline *outline;
  const struct dominance *dominance;
  struct outlined_block *blocks;
  uint32_t count, loop_count;
  bool is_open, was_listed;
};

struct loop_listing {
  struct arena *arena;
  enum hint_language language;
  enum block_order_kind order;
  struct map nests; // by outline
  size_t steps, call_depth;
  struct inventory inventory;
};

// One inlined call.
struct inlined_frame {
  struct nest *nest;
  const int32_t *origins; // of its arguments; NULL for the kernel
  size_t argument_count;
};

static uint32_t position_of(const struct nest *nest, uint32_t block) {
  return nest->dominance[block].position;
}

static bool leads_back(const struct nest *nest, uint32_t from, uint32_t to) {
  return position_of(nest, from) != NODE_UNREACHED &&
         position_of(nest, to) <= position_of(nest, from);
}

// The block itself, or the header of the largest loop found so far that holds it.
static uint32_t outermost(const struct nest *nest, uint32_t block) {
  if (nest->blocks[block].header == NO_LOOP)
    return block;
  block = nest->blocks[block].header;
  while (nest->blocks[block].outer != NO_LOOP)
    block = nest->blocks[block].outer;
  return block;
}

// A loop is what reaches a branch back to its header without passing the header. The loops inside
// it have been found already.
static void find_loop(struct arena *arena, struct nest *nest, uint32_t header) {
  struct outlined_block *head = &nest->blocks[header];
  VECTOR(uint32_t) pending = {0};
  VECTOR_FOR_EACH (predecessor, &head->predecessors) {
    if (leads_back(nest, *predecessor, header))
      VECTOR_PUSH(arena, &pending, *predecessor);
  }
  if (pending.count)
    head->header = header;
  while (pending.count) {
    const uint32_t member = outermost(nest, pending.items[--pending.count]);
    if (member == header || !leads_back(nest, member, header))
      continue;
    struct outlined_block *block = &nest->blocks[member];
    if (block->header == member)
      block->outer = header;
    else
      block->header = header;
    head->loop.block_count += block->loop.block_count;
    head->loop.activity.operations += block->loop.activity.operations;
    head->loop.activity.effects += block->loop.activity.effects;
    VECTOR_FOR_EACH (predecessor, &block->predecessors)
      VECTOR_PUSH(arena, &pending, *predecessor);
  }
}

// For each block, the innermost header that it branches back to, or NO_LOOP.
static uint32_t *find_back_edges(struct arena *arena, const struct nest *nest) {
  uint32_t *targets = ARENA_ARRAY(arena, uint32_t, nest->count);
  for (uint32_t i = 0; i < nest->count; i++)
    targets[i] = NO_LOOP;
  VECTOR_FOR_EACH (edge, &nest->outline->edges) {
    uint32_t *target = &targets[edge->from];
    if (leads_back(nest, edge->from, edge->to) &&
        (*target == NO_LOOP || position_of(nest, edge->to) > position_of(nest, *target)))
      *target = edge->to;
  }
  return targets;
}

// A control that is in no loop asks for nothing.
static void place_marks(struct arena *arena, struct nest *nest) {
  const uint32_t *back_edges = find_back_edges(arena, nest);
  VECTOR_FOR_EACH (mark, &nest->outline->marks) {
    struct outlined_block *block = &nest->blocks[mark->block];
    const uint32_t header =
        mark->kind == MARK_BACK_EDGE_CONTROL ? back_edges[mark->block] : block->header;
    if (mark->kind == MARK_CALL || mark->kind == MARK_BUFFER_LOCATION)
      VECTOR_PUSH(arena, &block->marks, mark);
    else if (header != NO_LOOP)
      VECTOR_PUSH(arena, &nest->blocks[header].loop.controls.list, mark->annotation);
  }
}

static void add_member(struct loop_listing *listing, struct nest *nest, uint32_t member) {
  struct outlined_block *block = &nest->blocks[member];
  const bool is_header = block->header == member;
  const uint32_t owner = is_header ? block->outer : block->header;
  VECTOR_PUSH(listing->arena, &nest->blocks[owner == NO_LOOP ? nest->count : owner].members,
              member);
  if (!is_header)
    return;
  block->loop.function = nest->outline->name;
  block->loop.number = ++nest->loop_count;
  loop_controls_normalize(&block->loop.controls, listing->language);
}

static struct nest *find_nest(struct loop_listing *listing, const struct outline *outline) {
  struct arena *arena = listing->arena;
  const uint32_t count = outline->blocks.count;
  struct nest *nest = ARENA_NEW(arena, struct nest);
  *nest = (struct nest){outline, dominators_find(arena, count, &outline->edges),
                        ARENA_ARRAY(arena, struct outlined_block, count + 1), count};
  uint32_t *by_position = ARENA_ARRAY(arena, uint32_t, count), reached = 0;
  for (uint32_t i = 0; i < count; i++) {
    nest->blocks[i] =
        (struct outlined_block){.header = NO_LOOP,
                                .outer = NO_LOOP,
                                .loop = {.block_count = 1, .activity = outline->blocks.items[i]}};
    if (position_of(nest, i) != NODE_UNREACHED) {
      by_position[position_of(nest, i)] = i;
      reached++;
    }
  }
  VECTOR_FOR_EACH (edge, &outline->edges)
    VECTOR_PUSH(arena, &nest->blocks[edge->to].predecessors, edge->from);
  for (uint32_t position = reached; position-- > 0;)
    find_loop(arena, nest, by_position[position]);
  place_marks(arena, nest);
  for (uint32_t i = 0; i < count; i++) {
    if (listing->order == ORDER_OF_BRANCHES && i < reached)
      add_member(listing, nest, by_position[i]);
    else if (listing->order == ORDER_OF_CODE && position_of(nest, i) != NODE_UNREACHED)
      add_member(listing, nest, i);
  }
  return nest;
}

static int32_t kernel_origin(const struct inlined_frame *frame, int32_t origin) {
  if (!frame->origins || origin < 0)
    return origin;
  return (size_t)origin < frame->argument_count ? frame->origins[origin] : ORIGIN_UNKNOWN;
}

static void add_annotation(struct loop_listing *listing, const struct inlined_frame *frame,
                           struct annotations *to, struct annotation annotation) {
  annotation.origin = kernel_origin(frame, annotation.origin);
  VECTOR_PUSH(listing->arena, &to->list, annotation);
}

static void list_function(struct loop_listing *listing, const struct outline *outline,
                          struct inlined_frame frame, unsigned depth);

static void list_marks(struct loop_listing *listing, const struct inlined_frame *frame,
                       uint32_t block, unsigned depth) {
  listing->steps++;
  listing->inventory.operation_count += frame->nest->outline->blocks.items[block].operations;
  listing->inventory.effect_count += frame->nest->outline->blocks.items[block].effects;
  VECTOR_FOR_EACH (each, &frame->nest->blocks[block].marks) {
    const struct mark *mark = *each;
    listing->steps++;
    if (mark->kind == MARK_BUFFER_LOCATION) {
      add_annotation(listing, frame, &listing->inventory.locations, mark->annotation);
      continue;
    }
    int32_t *origins = ARENA_ARRAY(listing->arena, int32_t, mark->argument_count + 1);
    for (size_t i = 0; i < mark->argument_count; i++)
      origins[i] = kernel_origin(frame, mark->origins[i]);
    list_function(listing, mark->callee,
                  (struct inlined_frame){NULL, origins, mark->argument_count}, depth);
  }
}

static void list_members(struct loop_listing *listing, const struct inlined_frame *frame,
                         const struct outlined_block *owner, unsigned depth) {
  VECTOR_FOR_EACH (member, &owner->members) {
    const struct outlined_block *block = &frame->nest->blocks[*member];
    if (block->header != *member) {
      list_marks(listing, frame, *member, depth);
      continue;
    }
    struct loop loop = block->loop;
    loop.depth = depth;
    loop.is_repeat = frame->nest->was_listed;
    loop.controls = (struct annotations){0};
    VECTOR_FOR_EACH (control, &block->loop.controls.list)
      add_annotation(listing, frame, &loop.controls, *control);
    VECTOR_PUSH(listing->arena, &listing->inventory.loops, loop);
    list_marks(listing, frame, *member, depth + 1);
    list_members(listing, frame, block, depth + 1);
  }
}

static void list_function(struct loop_listing *listing, const struct outline *outline,
                          struct inlined_frame frame, unsigned depth) {
  uint64_t *slot = map_slot(listing->arena, &listing->nests, (uintptr_t)outline);
  if (!*slot)
    *slot = (uintptr_t)find_nest(listing, outline);
  struct nest *nest = (struct nest *)(uintptr_t)*slot;
  if (nest->is_open || listing->call_depth == MAX_CALL_DEPTH ||
      (nest->was_listed && listing->steps > MAX_STEPS))
    return;
  listing->inventory.calls_through_pointers |= outline->calls_through_pointers;
  if (outline->array_count)
    VECTOR_PUSH(listing->arena, &listing->inventory.array_counts, outline->array_count);
  frame.nest = nest;
  nest->is_open = true;
  listing->call_depth++;
  list_members(listing, &frame, &nest->blocks[nest->count], depth);
  listing->call_depth--;
  nest->is_open = false;
  nest->was_listed = true;
}

struct inventory inventory_take(struct arena *arena, const struct outline *kernel,
                                enum hint_language language, enum block_order_kind order) {
  struct loop_listing listing = {arena, language, order};
  list_function(&listing, kernel, (struct inlined_frame){0}, 0);
  return listing.inventory;
}
