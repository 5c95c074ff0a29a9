#include "oracle/diff/spirv_outline.h"

#include "base/map.h"
#include "base/text.h"
#include "oracle/diff/loop_controls.h"

enum { MAX_TRACE_STEPS = 64 };

struct outlines {
  struct arena *arena;
  const struct spirv_module *module;
  struct map by_function;
  VECTOR(spirv_id) functions; // in the order met
};

struct spirv_outline_reader {
  struct outlines *all;
  struct arena *arena;
  const struct spirv_module *module;
  struct outline *outline;
  uint32_t block;
  struct map blocks, parameters, arrays; // by id: an index plus one
  struct map stored; // from a variable to its only value, or to itself if it has several
};

static struct outline *outline_of(struct outlines *all, spirv_id function) {
  uint64_t *slot = map_slot(all->arena, &all->by_function, function);
  if (!*slot) {
    *slot = (uintptr_t)ARENA_NEW(all->arena, struct outline);
    VECTOR_PUSH(all->arena, &all->functions, function);
  }
  return (struct outline *)(uintptr_t)*slot;
}

static bool keeps_origin(SpvOp opcode) {
  switch (opcode) {
  case SpvOpAccessChain:
  case SpvOpInBoundsAccessChain:
  case SpvOpPtrAccessChain:
  case SpvOpInBoundsPtrAccessChain:
  case SpvOpBitcast:
  case SpvOpCopyObject:
  case SpvOpPtrCastToGeneric:
  case SpvOpGenericCastToPtr: return true;
  default: return false;
  }
}

// Unoptimised code keeps each parameter in a variable.
static int32_t origin_of(const struct spirv_outline_reader *reading, spirv_id pointer) {
  for (unsigned steps = 0; pointer && steps < MAX_TRACE_STEPS; steps++) {
    const struct spirv_instruction definition = spirv_definition(reading->module, pointer);
    if (definition.opcode == SpvOpFunctionParameter)
      return (int32_t)map_get(&reading->parameters, pointer) - 1;
    if (map_get(&reading->arrays, pointer))
      return ORIGIN_FIRST_ARRAY - ((int32_t)map_get(&reading->arrays, pointer) - 1);
    if (definition.opcode == SpvOpLoad)
      pointer = map_get(&reading->stored, definition.operands[0]);
    else if (keeps_origin(definition.opcode))
      pointer = definition.operands[0];
    else
      break;
  }
  return ORIGIN_UNKNOWN;
}

static void add_mark(struct spirv_outline_reader *reading, enum mark_kind kind,
                     struct annotation annotation) {
  VECTOR_PUSH(reading->arena, &reading->outline->marks,
              (struct mark){kind, reading->block, annotation});
}

// Pairs of an array and a distance. An array may be named by the variable that holds its address.
static size_t read_arrays(struct spirv_outline_reader *reading,
                          struct spirv_instruction instruction, size_t at) {
  const uint32_t count = spirv_operand_or(instruction, at++, 0);
  for (uint32_t i = 0; i < count && at + 1 < instruction.operand_count; i++, at += 2) {
    const spirv_id array = instruction.operands[at], held = map_get(&reading->stored, array);
    const uint32_t distance = instruction.operands[at + 1];
    add_mark(reading, MARK_LOOP_CONTROL,
             (struct annotation){PARALLEL_ACCESSES_NAME, distance, true,
                                 origin_of(reading, held ? held : array)});
  }
  return at;
}

// `at` is the index of the mask among the operands.
static void read_controls(struct spirv_outline_reader *reading,
                          struct spirv_instruction instruction, size_t at) {
  const uint32_t mask = spirv_operand_or(instruction, at++, 0);
  for (const struct loop_control *control = loop_controls; control->name; control++) {
    if (!(mask & control->mask))
      continue;
    if (control->mask == SpvLoopControlDependencyArrayINTELMask) {
      at = read_arrays(reading, instruction, at);
      continue;
    }
    uint64_t value = 0;
    for (unsigned word = 0; word < control->words; word++)
      value |= (uint64_t)spirv_operand_or(instruction, at++, 0) << 32 * word;
    add_mark(reading, MARK_LOOP_CONTROL,
             (struct annotation){control->name, (int64_t)value, control->words, ORIGIN_UNKNOWN});
  }
}

static void read_call(struct spirv_outline_reader *reading, struct spirv_instruction call) {
  const spirv_id callee = call.operands[0], *arguments = call.operands + 1;
  const struct spirv_function *function = spirv_function(reading->module, callee);
  if (!function || !function->block_count)
    return;
  const size_t count = call.operand_count - 1;
  int32_t *origins = ARENA_ARRAY(reading->arena, int32_t, count + 1);
  for (size_t i = 0; i < count; i++)
    origins[i] = origin_of(reading, arguments[i]);
  VECTOR_PUSH(reading->arena, &reading->outline->marks,
              (struct mark){MARK_CALL, reading->block, .callee = outline_of(reading->all, callee),
                            .origins = origins, .argument_count = count});
}

static void read_location(struct spirv_outline_reader *reading, spirv_id pointer) {
  const struct spirv_decoration *location =
      spirv_decoration(reading->module, pointer, SpvDecorationBufferLocationINTEL);
  if (location)
    add_mark(reading, MARK_BUFFER_LOCATION,
             (struct annotation){BUFFER_LOCATION_NAME, location->operands[0], true,
                                 origin_of(reading, pointer)});
}

static void add_edge(void *context, struct spirv_instruction terminator,
                     struct spirv_operand operand) {
  struct spirv_outline_reader *reading = context;
  const uint32_t number = spirv_kind_category(operand.kind) == SPIRV_CATEGORY_ID
                              ? map_get(&reading->blocks, terminator.operands[operand.index])
                              : 0;
  if (number)
    VECTOR_PUSH(reading->arena, &reading->outline->edges,
                (struct edge){reading->block, number - 1});
}

// Those that are binary operators in LLVM.
static bool is_arithmetic(SpvOp opcode) {
  return (opcode >= SpvOpIAdd && opcode <= SpvOpFMod) ||
         (opcode >= SpvOpShiftRightLogical && opcode <= SpvOpNot) || opcode == SpvOpLogicalOr ||
         opcode == SpvOpLogicalAnd;
}

static bool has_effect(const struct spirv_module *module, struct spirv_instruction instruction) {
  const SpvOp opcode = instruction.opcode;
  if (opcode == SpvOpLoad || opcode == SpvOpStore) {
    const struct spirv_instruction pointer = spirv_definition(module, instruction.operands[0]);
    return pointer.opcode != SpvOpVariable || pointer.operands[0] != SpvStorageClassFunction;
  }
  if (opcode == SpvOpExtInst)
    return spirv_set_of(module, instruction.operands[0]) == SPIRV_SET_OPENCL;
  const bool computes = (opcode >= SpvOpConvertFToU && opcode <= SpvOpBitCount) ||
                        (opcode >= SpvOpVectorExtractDynamic && opcode <= SpvOpCopyObject) ||
                        keeps_origin(opcode);
  const bool steers =
      (opcode >= SpvOpPhi && opcode <= SpvOpLifetimeStop) || opcode == SpvOpLoopControlINTEL;
  return !computes && !steers && opcode != SpvOpLine && opcode != SpvOpNoLine;
}

static void read_block(struct spirv_outline_reader *reading, const struct spirv_block *block) {
  struct activity activity = {0};
  SPIRV_FOR_EACH (instruction, reading->module, block->body) {
    activity.operations += is_arithmetic(instruction.opcode);
    activity.effects += has_effect(reading->module, instruction);
    reading->outline->calls_through_pointers |= instruction.opcode == SpvOpFunctionPointerCallINTEL;
    if (instruction.opcode == SpvOpLoopMerge)
      read_controls(reading, instruction, 2); // after the merge block and the continue target
    else if (instruction.opcode == SpvOpLoopControlINTEL)
      read_controls(reading, instruction, 0);
    else if (instruction.opcode == SpvOpFunctionCall)
      read_call(reading, instruction);
    if (instruction.result)
      read_location(reading, instruction.result);
  }
  spirv_visit_operands(reading->module, spirv_at(reading->module, block->terminator), add_edge,
                       reading);
  VECTOR_PUSH(reading->arena, &reading->outline->blocks, activity);
}

static void note_store(struct spirv_outline_reader *reading, struct spirv_instruction store) {
  const spirv_id variable = store.operands[0], value = store.operands[1];
  if (spirv_opcode_of(reading->module, variable) != SpvOpVariable ||
      map_get(&reading->arrays, variable))
    return;
  uint64_t *stored = map_slot(reading->arena, &reading->stored, variable);
  *stored = *stored ? variable : value;
}

static bool declares_array(const struct spirv_module *module,
                           struct spirv_instruction instruction) {
  if (instruction.opcode != SpvOpVariable)
    return false;
  const struct spirv_instruction pointer_type = spirv_definition(module, instruction.type);
  const spirv_id pointee = spirv_operand_or(pointer_type, 1, 0); // after the storage class
  return pointee && spirv_opcode_of(module, pointee) == SpvOpTypeArray;
}

static void read_function(struct outlines *all, const struct spirv_function *function) {
  struct spirv_outline_reader reading = {all, all->arena, all->module,
                                         outline_of(all, function->id)};
  const struct spirv_entry_point *entry = spirv_entry_point_of(all->module, function->id);
  const char *name = entry ? entry->name : spirv_name(all->module, function->id);
  if (name)
    text_skip(&name, CLANG_KERNEL_BODY_PREFIX);
  reading.outline->name = name ? name : arena_format(all->arena, "%%%u", function->id);
  for (uint32_t i = 0; i < function->block_count; i++)
    *map_slot(all->arena, &reading.blocks, function->blocks[i].label) = i + 1;
  for (uint32_t i = 0; i < function->parameter_count; i++) {
    *map_slot(all->arena, &reading.parameters, function->parameters[i]) = i + 1;
    if (!entry) // a kernel's are in its signature
      read_location(&reading, function->parameters[i]);
  }
  SPIRV_FOR_EACH (instruction, all->module, function->range) {
    if (instruction.opcode == SpvOpStore)
      note_store(&reading, instruction);
    else if (declares_array(all->module, instruction))
      *map_slot(all->arena, &reading.arrays, instruction.result) = ++reading.outline->array_count;
  }
  for (; reading.block < function->block_count; reading.block++)
    read_block(&reading, &function->blocks[reading.block]);
}

const struct outline *spirv_outline(struct arena *arena, const struct spirv_module *module,
                                    spirv_id function) {
  struct outlines all = {arena, module};
  const struct outline *outline = outline_of(&all, function);
  for (size_t i = 0; i < all.functions.count; i++)
    read_function(&all, spirv_function(module, all.functions.items[i]));
  return outline;
}
