// Program-scope variables in global and constant memory, and their initial contents.
#include "interp/ir/arenas.h"
#include "interp/lower/tables.h"
#include "interp/machine/objects.h"
#include "interp/passes/passes.h"

#include <inttypes.h>

enum { VARIABLE_BYTES_LIMIT = 1 << 30, EXPRESSION_DEPTH_LIMIT = 64 };

static bool is_program_scope(struct lowering *lowering, struct spirv_instruction instruction) {
  if (instruction.opcode != SpvOpVariable ||
      spirv_decoration(lowering->module, instruction.result, SpvDecorationBuiltIn))
    return false;
  SpvLinkageType linkage = SpvLinkageTypeExport;
  spirv_linkage(lowering->module, instruction.result, &linkage);
  const uint32_t storage = instruction.operands[0];
  return (linkage != SpvLinkageTypeImport || instruction.operand_count > 1) &&
         (storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassUniformConstant ||
          storage == SpvStorageClassDeviceOnlyINTEL || storage == SpvStorageClassHostOnlyINTEL);
}

static void create_variable(struct lowering *lowering) {
  struct program_state *program = lowering->program;
  const struct spirv_instruction instruction = lowering->instruction;
  const uint64_t size = lower_size_of(lowering, lower_pointee(lowering, instruction.type));
  const enum memory_space space = lower_space(lowering, instruction.type);
  if (size > VARIABLE_BYTES_LIMIT)
    lower_refuse(lowering, "it takes %" PRIu64 " bytes, and the limit is %d", size,
                 VARIABLE_BYTES_LIMIT);
  struct ir_variable *variable = ARENA_NEW(program->arena, struct ir_variable);
  *variable =
      (struct ir_variable){lower_variable_name(program->arena, program->module, instruction.result),
                           space,
                           size,
                           NULL,
                           program->object_count++,
                           variable};
  *map_slot(program->arena, &program->variables, instruction.result) = (uintptr_t)variable;
  program->variable_bytes += space == SPACE_GLOBAL ? size : 0;

  struct object *object = &program->objects[variable->object];
  *object = object_make(variable->name, space, arena_allocate(program->arena, 1, size), size);
  object->variable = variable;
  // LLVM has constants in the private address space, and SPIR-V can keep them only here.
  if (space == SPACE_GLOBAL &&
      spirv_decoration(program->module, instruction.result, SpvDecorationConstant))
    object->readable |= 1U << SPACE_PRIVATE;
  object->address = program->may_keep_addresses && program->module->address_bits == 64
                        ? object_fresh_address_64(object)
                        : pointer_to_object(variable->object);
  if (program->module->address_bits == 32 && !object_place_32(object, &program->next_address))
    lower_refuse(lowering, "the program's variables do not fit 32-bit addresses");
}

static uint64_t address_of(const struct program_state *program, uint64_t pointer) {
  const struct worker worker = {.objects = program->objects, .object_count = program->object_count};
  return worker_address_of(&worker, pointer);
}

// The expression of a pointer does not fold, since only here are the objects' addresses fixed.
static uint64_t evaluate(struct lowering *lowering, const struct ir_value *value, int *budget) {
  if (value->op == IR_CONSTANT || value->op == IR_UNDEFINED)
    return value->constant;
  if (value->op == IR_OBJECT && value->variable->object)
    return pointer_to_object(value->variable->object);
  if (--*budget < 0 || !(ir_is_arithmetic(value->op) || pointers_is_translation(value)))
    lower_refuse(lowering, "its initializer is not known before a kernel runs");
  uint64_t operands[3] = {0};
  for (size_t index = 0; index < value->operand_count; index++)
    operands[index] = evaluate(lowering, ir_operand(value, index), budget);
  if (value->op == IR_MAP) // an address is good enough for a pointer here, since it ends in memory
    return address_of(lowering->program, operands[0]);
  return ir_evaluate(value->op, value->type, value->operands[0]->type, operands);
}

static void write_constant(struct lowering *lowering, spirv_id id, spirv_id type, uint8_t *bytes) {
  const struct spirv_instruction constant = spirv_definition(lowering->module, id);
  if (lower_size_of(lowering, constant.type) != lower_size_of(lowering, type))
    lower_refuse(lowering, "its initializer has another type");
  if (constant.opcode == SpvOpConstantNull || constant.opcode == SpvOpUndef ||
      !lower_size_of(lowering, type))
    return;
  const bool is_replicated = constant.opcode == SpvOpConstantCompositeReplicateEXT ||
                             constant.opcode == SpvOpSpecConstantCompositeReplicateEXT;
  const bool is_listed =
      constant.opcode == SpvOpConstantComposite || constant.opcode == SpvOpSpecConstantComposite;
  if ((is_listed || is_replicated) && !lower_is_packed(lowering, type)) {
    const bool is_struct = spirv_opcode_of(lowering->module, type) == SpvOpTypeStruct;
    // A cooperative matrix is filled for any size of sub-group.
    const uint32_t count = spirv_opcode_of(lowering->module, type) == SpvOpTypeVector
                               ? spirv_component_count(lowering->module, type)
                               : lower_member_count(lowering, type);
    if (is_listed && constant.operand_count != count)
      lower_refuse(lowering, "its initializer has the wrong number of members");
    for (uint32_t index = 0; index < count; index++) {
      const spirv_id member = lower_member_type(lowering, type, index);
      write_constant(lowering, constant.operands[is_listed ? index : 0], member,
                     bytes + (is_struct ? spirv_member_offset(lowering->module, type, index)
                                        : index * lower_size_of(lowering, member)));
    }
    return;
  }
  const struct scalars value = lower_value(lowering, id);
  const struct leaves leaves = lower_leaves(lowering, constant.type);
  for (size_t index = 0; index < leaves.count; index++) {
    const struct type_leaf leaf = leaves.items[index];
    int budget = EXPRESSION_DEPTH_LIMIT;
    uint64_t bits = evaluate(lowering, value.items[index], &budget);
    bits =
        leaf.kind == LEAF_POINTER ? address_of(lowering->program, bits) : bits & ir_ones(leaf.bits);
    if (leaf.shift)
      bits = bits << leaf.shift | bytes[leaf.offset];
    memcpy(bytes + leaf.offset, &bits, leaf.size);
  }
}

const uint8_t *lower_initial_bytes(struct lowering *lowering) {
  const spirv_id type = lower_pointee(lowering, lowering->instruction.type);
  uint8_t *bytes = arena_allocate(lowering->function->arena, 1, lower_size_of(lowering, type));
  write_constant(lowering, lower_operand_id(lowering, 1), type, bytes);
  return bytes;
}

// A type's decorations decide the layout of every variable and access, so they are checked first.
static void accept_types(struct lowering *lowering) {
  SPIRV_FOR_EACH (instruction, lowering->module, lowering->module->declarations) {
    lowering->instruction = instruction;
    if (spirv_is_type(instruction.opcode))
      lower_accept_decorations(lowering, instruction.result);
  }
}

static void create_variables(void *context) {
  struct lowering *lowering = context;
  struct program_state *program = lowering->program;
  const struct spirv_module *module = program->module;
  VECTOR(struct spirv_instruction) variables = {0};
  SPIRV_FOR_EACH (instruction, module, module->declarations)
    if (is_program_scope(lowering, instruction))
      VECTOR_PUSH(lowering->function->scratch, &variables, instruction);
  program->objects = ARENA_ARRAY(program->arena, struct object, variables.count + 1);
  program->object_count = 1;
  lower_begin(lowering);
  accept_types(lowering);
  VECTOR_FOR_EACH (variable, &variables) {
    lowering->instruction = *variable;
    create_variable(lowering);
  }
  for (size_t index = 0; index < variables.count; index++) {
    lowering->instruction = variables.items[index];
    if (lowering->instruction.operand_count > 1)
      write_constant(lowering, lowering->instruction.operands[1],
                     lower_pointee(lowering, lowering->instruction.type),
                     program->objects[index + 1].data);
  }
}

struct creation {
  struct lowering lowering;
  struct error *error;
  bool succeeded;
};

static void create_guarded(void *context) {
  struct creation *creation = context;
  struct ir_function *function = creation->lowering.function;
  creation->succeeded =
      ir_run_step(function, create_variables, &creation->lowering, creation->error);
}

bool lower_program_variables(struct program_state *program, const struct variant *variant,
                             lower_family *const *families, struct error *error) {
  const struct place place = {program->file};
  struct ir_function function = {.place = &place};
  struct creation creation = {{&function, program->module, variant, program, families}, error};
  if (ir_create_arenas(&function, error))
    arena_guard(program->arena, create_guarded, &creation, error);
  arena_destroy(function.scratch); // left over if the program's own arena failed
  arena_destroy(function.values);
  arena_destroy(function.arena);
  return creation.succeeded;
}
