// Reads the outline of each function, before any pass has changed it.
#include "oracle/native/compile/compile.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TRACE_STEPS = 64 };

struct origins {
  VECTOR(int32_t) list;
};

struct llvm_outline_reader {
  struct compiler *compiler;
  struct arena *arena;
  struct map *outlines; // by function
  struct outline *outline;
  uint32_t block;
  struct map numbers;      // of blocks, parameters and private arrays
  struct map stored;       // from a variable to its only value, or to itself if it has several
  struct map index_groups; // to their struct origins
  struct bytes_map annotated;
};

static struct outline *outline_of(struct arena *arena, struct map *outlines,
                                  LLVMValueRef function) {
  uint64_t *slot = map_slot(arena, outlines, (uintptr_t)function);
  if (!*slot)
    *slot = (uintptr_t)ARENA_NEW(arena, struct outline);
  return (struct outline *)(uintptr_t)*slot;
}

static bool annotates_pointer(LLVMValueRef value) {
  LLVMValueRef callee = called_function(value);
  return callee && has_prefix(value_name(callee), "llvm.ptr.annotation");
}

static bool is_private_array(LLVMValueRef value) {
  return LLVMIsAAllocaInst(value) &&
         LLVMGetTypeKind(LLVMGetAllocatedType(value)) == LLVMArrayTypeKind;
}

// Unoptimised code keeps each parameter in a variable.
static int32_t origin_of(const struct llvm_outline_reader *reading, LLVMValueRef pointer) {
  for (unsigned steps = 0; pointer && steps < MAX_TRACE_STEPS; steps++) {
    pointer = pointer_root(pointer);
    if (LLVMIsAArgument(pointer))
      return (int32_t)map_get(&reading->numbers, (uintptr_t)pointer);
    if (is_private_array(pointer))
      return ORIGIN_FIRST_ARRAY - (int32_t)map_get(&reading->numbers, (uintptr_t)pointer);
    if (annotates_pointer(pointer))
      pointer = LLVMGetOperand(pointer, 0);
    else if (LLVMIsALoadInst(pointer))
      pointer =
          (LLVMValueRef)(uintptr_t)map_get(&reading->stored, (uintptr_t)LLVMGetOperand(pointer, 0));
    else
      break;
  }
  return ORIGIN_UNKNOWN;
}

static void note_store(struct llvm_outline_reader *reading, LLVMValueRef store) {
  LLVMValueRef variable = LLVMIsAAllocaInst(LLVMGetOperand(store, 1));
  if (!variable || is_private_array(variable))
    return;
  uint64_t *stored = map_slot(reading->arena, &reading->stored, (uintptr_t)variable);
  *stored = (uintptr_t)(*stored ? variable : LLVMGetOperand(store, 0));
}

// The node is a group, or a list of groups.
static void note_index_groups(struct llvm_outline_reader *reading, LLVMValueRef address) {
  LLVMValueRef node = instruction_metadata(reading->compiler, address, "llvm.index.group");
  if (!node)
    return;
  unsigned count;
  LLVMValueRef *groups = metadata_operands(reading->arena, node, &count);
  if (!count)
    groups[count++] = node;
  const int32_t origin = origin_of(reading, address);
  for (unsigned i = 0; i < count; i++) {
    uint64_t *slot = map_slot(reading->arena, &reading->index_groups, (uintptr_t)groups[i]);
    if (!*slot)
      *slot = (uintptr_t)ARENA_NEW(reading->arena, struct origins);
    struct origins *origins = (struct origins *)(uintptr_t)*slot;
    bool is_new = true;
    VECTOR_FOR_EACH (known, &origins->list)
      is_new &= *known != origin;
    if (is_new)
      VECTOR_PUSH(reading->arena, &origins->list, origin);
  }
}

static void add_mark(struct llvm_outline_reader *reading, enum mark_kind kind,
                     struct annotation annotation) {
  VECTOR_PUSH(reading->arena, &reading->outline->marks,
              (struct mark){kind, reading->block, annotation});
}

static void read_loop_control(struct llvm_outline_reader *reading, LLVMValueRef node) {
  unsigned count, length;
  LLVMValueRef *operands = metadata_operands(reading->arena, node, &count);
  const char *name = count && operands[0] ? LLVMGetMDString(operands[0], &length) : NULL;
  if (!name)
    return;
  LLVMValueRef number = LLVMIsAConstantInt(operands[count - 1]);
  struct annotation control = {arena_copy(reading->arena, name, length), .origin = ORIGIN_UNKNOWN};
  if (number && LLVMGetIntTypeWidth(LLVMTypeOf(number)) <= 64) {
    control.value = (int64_t)LLVMConstIntGetZExtValue(number);
    control.has_value = true;
  }
  if (strcmp(control.name, PARALLEL_ACCESSES_NAME) != 0) {
    add_mark(reading, MARK_BACK_EDGE_CONTROL, control);
    return;
  }
  for (unsigned i = 1; i < count; i++) {
    const struct origins *origins =
        (struct origins *)(uintptr_t)map_get(&reading->index_groups, (uintptr_t)operands[i]);
    for (size_t k = 0; origins && k < origins->list.count; k++) {
      control.origin = origins->list.items[k];
      add_mark(reading, MARK_BACK_EDGE_CONTROL, control);
    }
  }
}

static void read_terminator(struct llvm_outline_reader *reading, LLVMValueRef terminator) {
  for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++) {
    const uint32_t target = map_get(&reading->numbers, (uintptr_t)LLVMGetSuccessor(terminator, i));
    VECTOR_PUSH(reading->arena, &reading->outline->edges, (struct edge){reading->block, target});
  }
  LLVMValueRef loop = instruction_metadata(reading->compiler, terminator, "llvm.loop");
  unsigned count = 0;
  LLVMValueRef *controls = loop ? metadata_operands(reading->arena, loop, &count) : NULL;
  for (unsigned i = 1; i < count; i++)
    if (LLVMIsAMDNode(controls[i]))
      read_loop_control(reading, controls[i]);
}

// What follows "{5921:", where 5921 is the decoration's number, or its name. NULL if neither is
// there.
static const char *find_location(const char *string) {
  static const char *const openings[] = {"{5921:", "{sycl-buffer-location:"};
  for (size_t i = 0; i < COUNT_OF(openings); i++) {
    const char *found = strstr(string, openings[i]);
    if (found && text_skip(&found, openings[i]))
      return found + (*found == '"');
  }
  return NULL;
}

static void read_annotation(struct llvm_outline_reader *reading, LLVMValueRef call) {
  LLVMValueRef pointer = LLVMGetOperand(call, 0);
  LLVMValueRef variable = LLVMIsAGlobalVariable(pointer_root(LLVMGetOperand(call, 1)));
  LLVMValueRef contents = variable ? LLVMGetInitializer(variable) : NULL;
  if (!LLVMIsAConstantDataArray(contents) || !LLVMIsConstantString(contents))
    return;
  size_t length;
  const char *bytes = LLVMGetAsString(contents, &length);
  const char *digits = find_location(arena_copy(reading->arena, bytes, length));
  if (!digits)
    return;
  const uint32_t location = strtoul(digits, NULL, 10);
  const uint64_t key[] = {(uintptr_t)pointer, location};
  if (!(*bytes_map_slot(reading->arena, &reading->annotated, key, sizeof key))++)
    add_mark(
        reading, MARK_BUFFER_LOCATION,
        (struct annotation){BUFFER_LOCATION_NAME, location, true, origin_of(reading, pointer)});
}

static void read_call(struct llvm_outline_reader *reading, LLVMValueRef call, LLVMValueRef callee) {
  const unsigned count = LLVMGetNumArgOperands(call);
  int32_t *origins = ARENA_ARRAY(reading->arena, int32_t, count + 1);
  for (unsigned i = 0; i < count; i++)
    origins[i] = origin_of(reading, LLVMGetOperand(call, i));
  VECTOR_PUSH(reading->arena, &reading->outline->marks,
              (struct mark){MARK_CALL, reading->block,
                            .callee = outline_of(reading->arena, reading->outlines, callee),
                            .origins = origins, .argument_count = count});
}

static bool has_effect(LLVMValueRef instruction) {
  LLVMValueRef callee = called_function(instruction);
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMLoad: return !LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0));
  case LLVMStore: return !LLVMIsAAllocaInst(LLVMGetOperand(instruction, 1));
  case LLVMCall:
    return !callee || !(has_prefix(value_name(callee), "llvm.lifetime.") ||
                        LLVMIsADbgInfoIntrinsic(instruction));
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
  case LLVMFence: return true;
  default: return false;
  }
}

static void read_block(struct llvm_outline_reader *reading, LLVMBasicBlockRef block) {
  struct activity activity = {0};
  for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;
       instruction = LLVMGetNextInstruction(instruction)) {
    LLVMValueRef callee = called_function(instruction);
    activity.operations += LLVMIsABinaryOperator(instruction) != NULL;
    activity.effects += has_effect(instruction);
    reading->outline->calls_through_pointers |= LLVMIsACallInst(instruction) && !callee;
    if (annotates_pointer(instruction))
      read_annotation(reading, instruction);
    else if (callee && !LLVMIsDeclaration(callee))
      read_call(reading, instruction, callee);
  }
  read_terminator(reading, LLVMGetBasicBlockTerminator(block));
  VECTOR_PUSH(reading->arena, &reading->outline->blocks, activity);
}

static void read_function(struct llvm_outline_reader *reading, LLVMValueRef function) {
  struct arena *arena = reading->arena;
  const unsigned block_count = LLVMCountBasicBlocks(function);
  LLVMBasicBlockRef *blocks = ARENA_ARRAY(arena, LLVMBasicBlockRef, block_count);
  LLVMGetBasicBlocks(function, blocks);
  for (unsigned i = 0; i < block_count; i++)
    *map_slot(arena, &reading->numbers, (uintptr_t)blocks[i]) = i;
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    *map_slot(arena, &reading->numbers, (uintptr_t)LLVMGetParam(function, i)) = i;
  FOR_EACH_INSTRUCTION (instruction, function) {
    if (LLVMIsAStoreInst(instruction))
      note_store(reading, instruction);
    else if (is_private_array(instruction))
      *map_slot(arena, &reading->numbers, (uintptr_t)instruction) = reading->outline->array_count++;
  }
  FOR_EACH_INSTRUCTION (instruction, function) {
    if (LLVMIsAGetElementPtrInst(instruction))
      note_index_groups(reading, instruction);
  }
  for (; reading->block < block_count; reading->block++)
    read_block(reading, blocks[reading->block]);
}

void compile_outline(struct compiler *compiler) {
  struct arena *arena = compiler->arena;
  struct map outlines = {0};
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (LLVMIsDeclaration(function))
      continue;
    struct outline *outline = outline_of(arena, &outlines, function);
    const char *name = value_name(function);
    *bytes_map_slot(arena, &compiler->program->outlines, name, strlen(name)) = (uintptr_t)outline;
    text_skip(&name, CLANG_KERNEL_BODY_PREFIX);
    outline->name = arena_string(arena, name);
    read_function(&(struct llvm_outline_reader){compiler, arena, &outlines, outline}, function);
  }
}
