// Copies the body of a function, and prints the values that it computes and discards: results that
// nothing uses, and what it leaves in memory that nothing reads.
#include "oracle/harness/spirv_builder.h"

#include <spirv/unified1/OpenCL.std.h>

enum discard {
  DISCARDS_RESULT = 1,
  DISCARDS_STORED = 2,
  DISCARDS_VARIABLES = 4,
  DISCARDS_HALVES = 8
};

struct spirv_discarded_search {
  struct harness_writer *writer;
  const struct spirv_module *module;
  struct arena *arena;
  const char *name;
  struct map used;      // ids
  struct map variables; // from a pointer to the private variable that it leads into
  struct map uses;      // from a variable to its enum variable_use
  struct map stores; // from a pointer to the last store in this block that may not have been read
  struct map stores_of_halves;   // from a pointer to the last vstore_half or the like through it
  struct map found;              // from the offset of an instruction to its enum discard
  VECTOR(uint32_t) block_stores; // the offsets of all in this block
  bool has_effects, sets_values, varies_constants;
  unsigned block_count, blocks_printed;
};

static bool derives_pointer(SpvOp opcode) {
  return opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain ||
         opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain ||
         opcode == SpvOpBitcast || opcode == SpvOpPtrCastToGeneric;
}

static bool is_builtin(SpvOp opcode) {
  return opcode == SpvOpExtInst || opcode == SpvOpCopyMemory || opcode == SpvOpCopyMemorySized ||
         (opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor);
}

static bool can_print(struct spirv_discarded_search *search, spirv_id type) {
  return harness_can_print(&search->writer->builder, type);
}

static void note_variable(struct spirv_discarded_search *search,
                          struct spirv_instruction instruction) {
  spirv_id variable = instruction.opcode == SpvOpVariable ? instruction.result : 0;
  if (derives_pointer(instruction.opcode))
    variable = map_get(&search->variables, instruction.operands[0]);
  if (variable)
    *map_slot(search->arena, &search->variables, instruction.result) = variable;
}

static unsigned use_by(struct spirv_instruction user, uint32_t index) {
  if (derives_pointer(user.opcode) || user.opcode == SpvOpLifetimeStart ||
      user.opcode == SpvOpLifetimeStop)
    return 0;
  if (user.opcode == SpvOpLoad)
    return USE_READ;
  if (user.opcode == SpvOpStore && index == 0)
    return USE_WRITTEN;
  return is_builtin(user.opcode) ? USE_GIVEN_TO_BUILTIN : USE_ESCAPES;
}

static void note_use(void *context, struct spirv_instruction user, struct spirv_operand operand) {
  struct spirv_discarded_search *search = context;
  if (spirv_kind_category(operand.kind) != SPIRV_CATEGORY_ID)
    return;
  const spirv_id id = user.operands[operand.index], variable = map_get(&search->variables, id);
  *map_slot(search->arena, &search->used, id) = true;
  if (variable)
    *map_slot(search->arena, &search->uses, variable) |= use_by(user, operand.index);
}

static unsigned uses_of(const struct spirv_discarded_search *search, spirv_id variable) {
  return variable ? map_get(&search->uses, variable) : USE_ESCAPES;
}

// Only builtins see it, so what they leave in it is lost.
static bool is_output_of_builtins(struct spirv_discarded_search *search, spirv_id variable) {
  return (uses_of(search, variable) & ~USE_WRITTEN) == USE_GIVEN_TO_BUILTIN &&
         can_print(search, writer_pointee(search->writer, variable));
}

static bool is_worth_printing(struct spirv_discarded_search *search, spirv_id value) {
  const struct spirv_instruction definition = spirv_definition(search->module, value);
  for (uint32_t i = 2; definition.opcode == SpvOpVectorShuffle && i < definition.operand_count; i++)
    if (definition.operands[i] == UINT32_MAX) // an undefined component
      return false;
  const bool is_printf =
      definition.opcode == SpvOpExtInst && definition.operands[1] == OpenCLstd_Printf;
  return definition.opcode != SpvOpUndef && definition.opcode != SpvOpConvertPtrToU && !is_printf &&
         can_print(search, definition.type);
}

static bool is_defined_pointer(const struct spirv_discarded_search *search, spirv_id value) {
  return writer_pointee(search->writer, value) &&
         spirv_opcode_of(search->module, value) != SpvOpUndef;
}

static void add(struct spirv_discarded_search *search, struct spirv_instruction instruction,
                enum discard discard) {
  const spirv_id value = discard == DISCARDS_STORED ? instruction.operands[1] : instruction.result;
  if (discard >= DISCARDS_VARIABLES || is_worth_printing(search, value) ||
      (discard == DISCARDS_STORED && is_defined_pointer(search, value)))
    *map_slot(search->arena, &search->found, instruction.offset) |= discard;
}

static void note_store(struct spirv_discarded_search *search, struct spirv_instruction store) {
  const spirv_id pointer = store.operands[0];
  if (uses_of(search, map_get(&search->variables, pointer)) == USE_WRITTEN) {
    add(search, store, DISCARDS_STORED);
    return;
  }
  const uint32_t overwritten = map_get(&search->stores, pointer);
  *map_slot(search->arena, &search->stores, pointer) = store.offset;
  VECTOR_PUSH(search->arena, &search->block_stores, store.offset);
  search->has_effects |= !map_get(&search->variables, pointer);
  if (overwritten)
    add(search, spirv_at(search->module, overwritten), DISCARDS_STORED);
}

// The operands of vstore_half and its kin, after the set and the instruction's number.
enum { HALVES_DATA = 2, HALVES_OFFSET, HALVES_POINTER };

// The instruction that loads what this one stores, or 0 if it stores no halves.
static uint32_t load_of_halves(const struct spirv_module *module, struct spirv_instruction store) {
  if (store.opcode != SpvOpExtInst || spirv_set_of(module, store.operands[0]) != SPIRV_SET_OPENCL)
    return 0;
  switch (store.operands[1]) {
  case OpenCLstd_Vstore_half:
  case OpenCLstd_Vstore_half_r: return OpenCLstd_Vload_half;
  case OpenCLstd_Vstore_halfn:
  case OpenCLstd_Vstore_halfn_r: return OpenCLstd_Vload_halfn;
  case OpenCLstd_Vstorea_halfn:
  case OpenCLstd_Vstorea_halfn_r: return OpenCLstd_Vloada_halfn;
  default: return 0;
  }
}

// The next such store through the pointer may overwrite them.
static void note_halves(struct spirv_discarded_search *search, struct spirv_instruction store) {
  uint64_t *last =
      map_slot(search->arena, &search->stores_of_halves, store.operands[HALVES_POINTER]);
  const uint32_t earlier = *last;
  *last = store.offset;
  if (earlier)
    add(search, spirv_at(search->module, earlier), DISCARDS_HALVES);
}

// What a function has just stored in its variables ends with it.
static void note_return(struct spirv_discarded_search *search) {
  VECTOR_FOR_EACH (offset, &search->block_stores) {
    const struct spirv_instruction store = spirv_at(search->module, *offset);
    const unsigned uses = uses_of(search, map_get(&search->variables, store.operands[0]));
    if (!(uses & ~(USE_READ | USE_WRITTEN)) &&
        map_get(&search->stores, store.operands[0]) == *offset)
      add(search, store, DISCARDS_STORED);
  }
}

// The variable that an operand leads into, if the instruction's output there is lost. Otherwise 0.
static spirv_id lost_output(struct spirv_discarded_search *search,
                            struct spirv_instruction instruction, struct spirv_operand operand) {
  if (spirv_kind_category(operand.kind) != SPIRV_CATEGORY_ID)
    return 0;
  const spirv_id variable = map_get(&search->variables, instruction.operands[operand.index]);
  return is_output_of_builtins(search, variable) ? variable : 0;
}

static void note_output(void *search, struct spirv_instruction instruction,
                        struct spirv_operand operand) {
  if (lost_output(search, instruction, operand))
    add(search, instruction, DISCARDS_VARIABLES);
}

static void note_discards(struct spirv_discarded_search *search,
                          struct spirv_instruction instruction) {
  if (instruction.opcode == SpvOpLabel) {
    search->stores = (struct map){0};
    search->block_stores.count = 0;
  }
  if (instruction.opcode == SpvOpReturn || instruction.opcode == SpvOpReturnValue)
    note_return(search);
  search->has_effects |=
      is_builtin(instruction.opcode) || instruction.opcode == SpvOpFunctionCall ||
      instruction.opcode == SpvOpReturnValue || instruction.opcode == SpvOpControlBarrier ||
      instruction.opcode == SpvOpImageWrite;
  search->block_count += instruction.opcode == SpvOpLabel;
  if (instruction.opcode == SpvOpLoad)
    *map_slot(search->arena, &search->stores, instruction.operands[0]) = 0;
  if (instruction.opcode == SpvOpStore)
    note_store(search, instruction);
  if (load_of_halves(search->module, instruction))
    note_halves(search, instruction);
  if (instruction.type && !map_get(&search->used, instruction.result))
    add(search, instruction, DISCARDS_RESULT);
  if (is_builtin(instruction.opcode))
    spirv_visit_operands(search->module, instruction, note_output, search);
}

static void print(struct spirv_discarded_search *search, spirv_id named, spirv_id value) {
  const char *name = spirv_name(search->module, named);
  if (!name || !*name)
    name = arena_format(search->arena, "id %u, of %s", named,
                        spirv_opcode_name(spirv_opcode_of(search->module, named)));
  harness_print_discarded(&search->writer->builder, search->name, name, value);
}

static void print_output(void *context, struct spirv_instruction instruction,
                         struct spirv_operand operand) {
  struct spirv_discarded_search *search = context;
  const spirv_id variable = lost_output(search, instruction, operand);
  if (variable)
    print(search, variable,
          writer_emit(search->writer, SpvOpLoad, writer_pointee(search->writer, variable),
                      WORDS(variable)));
}

// Gives a first value to a variable that would otherwise be read with none.
static void set_variable(struct spirv_discarded_search *search, spirv_id variable) {
  const spirv_id type = writer_pointee(search->writer, variable);
  const unsigned uses = uses_of(search, variable);
  const bool is_never_set = !(uses & (USE_WRITTEN | USE_ESCAPES)) && uses & USE_READ;
  const bool has_initializer = spirv_definition(search->module, variable).operand_count > 1;
  if (has_initializer ||
      !(is_output_of_builtins(search, variable) || (is_never_set && can_print(search, type))))
    return;
  const spirv_id value = harness_first_value(&search->writer->builder, type, variable);
  writer_emit(search->writer, SpvOpStore, 0, WORDS(variable, value));
  search->sets_values = true;
}

// Addresses differ from leg to leg, but not how far apart two are in one object.
static spirv_id distance(struct spirv_discarded_search *search, spirv_id to, spirv_id from) {
  struct harness_writer *writer = search->writer;
  const spirv_id type =
      writer->builder.number_type(&writer->builder, false, search->module->address_bits);
  const spirv_id end = writer_emit(writer, SpvOpConvertPtrToU, type, WORDS(to));
  const spirv_id start = writer_emit(writer, SpvOpConvertPtrToU, type, WORDS(from));
  return writer_emit(writer, SpvOpISub, type, WORDS(end, start));
}

// It is loaded again, so that the store is checked too.
static void print_stored(struct spirv_discarded_search *search, struct spirv_instruction store) {
  const spirv_id pointer = store.operands[0], value = store.operands[1];
  const spirv_id loaded =
      writer_emit(search->writer, SpvOpLoad, spirv_type_of(search->module, value),
                  WORDS(pointer, SpvMemoryAccessAlignedMask, 1));
  print(search, value,
        is_defined_pointer(search, value) ? distance(search, loaded, value) : loaded);
}

static void print_halves(struct spirv_discarded_search *search, struct spirv_instruction store) {
  struct harness_writer *writer = search->writer;
  struct builder *builder = &writer->builder;
  const uint32_t load = load_of_halves(search->module, store);
  const spirv_id data = spirv_type_of(search->module, store.operands[HALVES_DATA]);
  const bool is_vector = load != OpenCLstd_Vload_half;
  const uint32_t lanes = builder->describe(builder, data).size;
  const spirv_id lane = is_vector ? builder->member_type(builder, data, 0) : data;
  if (builder->describe(builder, lane).size != 32) // a load gives only floats
    return;
  const uint32_t operands[] = {store.operands[0], load, store.operands[HALVES_OFFSET],
                               store.operands[HALVES_POINTER], lanes};
  const size_t count = is_vector ? COUNT_OF(operands) : COUNT_OF(operands) - 1;
  print(search, store.result, writer_emit(writer, SpvOpExtInst, data, operands, count));
}

static bool only_branches(const struct spirv_discarded_search *search) {
  return !search->has_effects && search->block_count > 1;
}

static void follow(struct spirv_discarded_search *search, struct spirv_instruction instruction) {
  const unsigned discards = map_get(&search->found, instruction.offset);
  if (instruction.opcode == SpvOpVariable)
    set_variable(search, instruction.result);
  if (instruction.opcode == SpvOpLifetimeStart)
    set_variable(search, map_get(&search->variables, instruction.operands[0]));
  if (discards & DISCARDS_RESULT)
    print(search, instruction.result, instruction.result);
  if (discards & DISCARDS_STORED)
    print_stored(search, instruction);
  if (discards & DISCARDS_HALVES)
    print_halves(search, instruction);
  if (instruction.opcode == SpvOpLabel && only_branches(search))
    harness_print_block(&search->writer->builder, search->name, search->blocks_printed++);
  if (discards & DISCARDS_VARIABLES)
    spirv_visit_operands(search->module, instruction, print_output, search);
}

// In the instruction that has just been copied.
static void replace_operand(struct spirv_discarded_search *search,
                            struct spirv_instruction instruction, uint32_t index, spirv_id value) {
  word_list *code = &search->writer->code;
  code->items[code->count - instruction.operand_count + index] = value;
}

static void set_operand(void *context, struct spirv_instruction instruction,
                        struct spirv_operand operand) {
  struct spirv_discarded_search *search = context;
  struct harness_writer *writer = search->writer;
  if (spirv_kind_category(operand.kind) != SPIRV_CATEGORY_ID)
    return;
  const struct spirv_instruction value =
      spirv_definition(search->module, instruction.operands[operand.index]);
  if (value.opcode != SpvOpUndef || !can_print(search, value.type))
    return;
  // A phi must have one value for each block, so the number follows from the operand alone.
  replace_operand(search, instruction, operand.index,
                  harness_first_value(&writer->builder, value.type, value.result));
  search->sets_values = true;
}

struct float_operands {
  struct spirv_discarded_search *search;
  VECTOR(uint32_t) constants; // their indexes
  bool has_variable;
};

static void note_float(void *context, struct spirv_instruction instruction,
                       struct spirv_operand operand) {
  struct float_operands *floats = context;
  const struct spirv_discarded_search *search = floats->search;
  if (spirv_kind_category(operand.kind) != SPIRV_CATEGORY_ID)
    return;
  const struct spirv_instruction value =
      spirv_definition(search->module, instruction.operands[operand.index]);
  if (!value.type || !harness_is_made_of_floats(&search->writer->builder, value.type))
    return;
  if (value.opcode == SpvOpConstant || value.opcode == SpvOpConstantComposite ||
      value.opcode == SpvOpConstantNull)
    VECTOR_PUSH(search->arena, &floats->constants, operand.index);
  else
    floats->has_variable = true;
}

static void vary_floats(struct spirv_discarded_search *search, struct spirv_instruction call) {
  struct builder *builder = &search->writer->builder;
  struct float_operands floats = {search};
  spirv_visit_operands(search->module, call, note_float, &floats);
  if (floats.has_variable)
    return;
  VECTOR_FOR_EACH (index, &floats.constants) {
    const spirv_id type = spirv_type_of(search->module, call.operands[*index]);
    if (builder->numbers != HARNESS_SMALL)
      replace_operand(search, call, *index,
                      harness_first_value(builder, type, call.result + *index));
    search->varies_constants = true;
  }
}

// Nothing may come between the phis of a block, or between the variables of a function.
static void copy_with_additions(struct spirv_discarded_search *search, struct spirv_range body) {
  const struct spirv_module *module = search->module;
  struct spirv_range waiting = {body.begin, body.begin}; // copied, and not yet followed
  SPIRV_FOR_EACH (instruction, module, body) {
    const SpvOp opcode = instruction.opcode;
    if (opcode != SpvOpPhi && opcode != SpvOpVariable && opcode != SpvOpUntypedVariableKHR &&
        !instruction_is_debug(module, instruction)) {
      SPIRV_FOR_EACH (earlier, module, waiting)
        follow(search, earlier);
      if (waiting.begin == body.begin && waiting.end > body.begin)
        writer_print_variables(search->writer);
      waiting.begin = instruction.offset;
    }
    waiting.end = instruction.end;
    writer_copy(search->writer, instruction);
    if (instruction_is_debug(module, instruction))
      continue;
    spirv_visit_operands(module, instruction, set_operand, search);
    if (opcode == SpvOpExtInst)
      vary_floats(search, instruction);
  }
}

unsigned writer_print_discarded(struct harness_writer *writer, struct spirv_range body,
                                const char *name) {
  const struct spirv_module *module = writer->module;
  struct spirv_discarded_search search = {writer, module, writer->builder.arena, name};
  SPIRV_FOR_EACH (instruction, module, body)
    note_variable(&search, instruction);
  SPIRV_FOR_EACH (instruction, module, body)
    if (!instruction_is_debug(module, instruction))
      spirv_visit_operands(module, instruction, note_use, &search);
  SPIRV_FOR_EACH (instruction, module, body)
    if (!instruction_is_debug(module, instruction))
      note_discards(&search, instruction);
  copy_with_additions(&search, body);
  return (search.found.count ? HARNESS_PRINTS_DISCARDED : 0) |
         (only_branches(&search) ? HARNESS_PRINTS_PATH : 0) |
         (search.sets_values ? HARNESS_SETS_UNDEFINED : 0) |
         (search.varies_constants ? HARNESS_VARIES_CONSTANTS : 0);
}
