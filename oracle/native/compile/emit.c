// Generates machine code, and links it in low memory with the engine's calls.
#include "oracle/native/compile/compile.h"

#include "oracle/native/run/run.h"
#include "runtime/library/math.h"

#include <dlfcn.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/OrcEE.h>
#include <llvm-c/Support.h>
#include <stdlib.h>
#include <string.h>

// What the backend may call by itself. All of these are exact.
static const char *const exact_functions[] = {
    "fmod",    "floor", "ceil",   "trunc", "rint", "round", "roundeven", "nearbyint", "lround",
    "llround", "lrint", "llrint", "frexp", "modf", "sqrt",  "fmin",      "fmax",      "fma"};
static const char *const support_functions[] = {
    "__extendhfsf2", "__truncsfhf2", "__truncdfhf2",  "__extendhfdf2", "__divti3",
    "__udivti3",     "__modti3",     "__umodti3",     "__multi3",      "__floattisf",
    "__floattidf",   "__floattihf",  "__floatuntisf", "__floatuntidf", "__floatuntihf",
    "__fixsfti",     "__fixdfti",    "__fixhfti",     "__fixunssfti",  "__fixunsdfti",
    "__fixunshfti",  "__ashlti3",    "__ashrti3",     "__lshrti3"};

// The upper halves of a 32-bit kernel's operands may hold anything.
static void *move_32(uint32_t to, uint32_t from, uint32_t size) {
  return memmove((void *)(uintptr_t)to, (void *)(uintptr_t)from, size);
}

static void *fill_32(uint32_t to, int byte, uint32_t size) {
  return memset((void *)(uintptr_t)to, byte, size);
}

// Code can only call low addresses, so each call goes through a few instructions there.
// They also pass `constant` as the sixth operand.
static void add_call(struct compiler *compiler, const char *name, const void *function,
                     uint32_t constant) {
  uint8_t code[] = {
      0x41, 0xb9, 0,    0, 0, 0,             // mov r9d, constant
      0x49, 0xbb, 0,    0, 0, 0, 0, 0, 0, 0, // mov r11, function
      0x41, 0xff, 0xe3,                      // jmp r11
  };
  if (!function)
    return;
  memcpy(code + 2, &constant, sizeof constant);
  memcpy(code + 8, (const void *)&function, sizeof function);
  void *low = pages_take(compiler->arena, &compiler->program->pages, sizeof code, 1, true);
  if (!low)
    arena_fail(compiler->arena, "out of memory");
  memcpy(low, code, sizeof code);
  VECTOR_PUSH(compiler->arena, &compiler->symbols,
              (struct symbol){arena_string(compiler->arena, name), low});
}

static void add_backend_calls(struct compiler *compiler) {
  const bool narrow = compiler->program->address_bits == 32;
  add_call(compiler, "memcpy", narrow ? (void *)move_32 : (void *)memmove, 0);
  add_call(compiler, "memmove", narrow ? (void *)move_32 : (void *)memmove, 0);
  add_call(compiler, "memset", narrow ? (void *)fill_32 : (void *)memset, 0);
  for (size_t i = 0; i < 2 * COUNT_OF(exact_functions); i++) {
    const char *name =
        arena_format(compiler->arena, "%s%s", exact_functions[i / 2], i % 2 ? "f" : "");
    add_call(compiler, name, dlsym(RTLD_DEFAULT, name), 0);
  }
  for (size_t i = 0; i < COUNT_OF(support_functions); i++)
    add_call(compiler, support_functions[i], dlsym(RTLD_DEFAULT, support_functions[i]), 0);
}

static void add_declared_call(struct compiler *compiler, LLVMValueRef declaration) {
  static const struct symbol calls[] = {
#define CALL_ROW(name, count) {"__lockstep_" #name, (const void *)call_##name},
      NATIVE_CALLS(CALL_ROW){"__lockstep_handle", (const void *)call_handle}};
  static const char math_prefix[] = "__lockstep_math_";
  const char *name = value_name(declaration);
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    if (mangled_is(mangled_split(name), calls[i].name)) {
      add_call(compiler, name, calls[i].address, 0);
      return;
    }
  }
  for (unsigned i = 0; i < MATH_FUNCTION_COUNT && has_prefix(name, math_prefix); i++) {
    if (strcmp(name + strlen(math_prefix), math_name(i)) == 0) {
      add_call(compiler, name, (const void *)call_math, i);
      return;
    }
  }
  // The kernels that use it are refused, and it must not be taken for one of the host's.
  value_rename(declaration, arena_format(compiler->arena, "missing.%s", name));
  add_call(compiler, value_name(declaration), (const void *)call_missing, 0);
}

static uint8_t *allocate_code(void *context, uintptr_t size, unsigned alignment, unsigned id,
                              const char *name) {
  (void)id, (void)name;
  struct native_program *program = context;
  return pages_take(program->arena, &program->pages, size, alignment, true);
}

static uint8_t *allocate_data(void *context, uintptr_t size, unsigned alignment, unsigned id,
                              const char *name, LLVMBool is_read_only) {
  (void)id, (void)name, (void)is_read_only;
  struct native_program *program = context;
  return pages_take(program->arena, &program->pages, size, alignment, false);
}

static LLVMBool finalize_memory(void *context, char **message) {
  struct native_program *program = context;
  if (pages_seal_code(&program->pages))
    return false;
  *message = strdup("cannot make memory executable");
  return true;
}

static void keep_memory(void *context) {
  (void)context;
}

#if LLVM_VERSION_MAJOR >= 16

static void *same_context(void *context) {
  return context;
}

// The default linker does not take x32 objects.
static LLVMOrcObjectLayerRef create_linker(void *program, LLVMOrcExecutionSessionRef session,
                                           const char *triple) {
  (void)triple;
  return LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(
      session, program, same_context, keep_memory, allocate_code, allocate_data, finalize_memory,
      keep_memory);
}

static void jit_create(struct compiler *compiler) {
  LLVMMemoryBufferRef object;
  char *message;
  if (LLVMTargetMachineEmitToMemoryBuffer(compiler->machine, compiler->module, LLVMObjectFile,
                                          &message, &object))
    arena_fail(compiler->arena, "%s: %s", compiler->program->file, message);

  LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
  LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, create_linker, compiler->program);
  LLVMOrcLLJITRef jit;
  compile_check(compiler, LLVMOrcCreateLLJIT(&jit, builder));
  compiler->program->jit = (struct jit *)jit;

  const size_t count = compiler->symbols.count;
  LLVMOrcCSymbolMapPair *pairs = ARENA_ARRAY(compiler->arena, LLVMOrcCSymbolMapPair, count);
  for (size_t i = 0; i < count; i++) {
    const struct symbol *symbol = &compiler->symbols.items[i];
    pairs[i].Name = LLVMOrcLLJITMangleAndIntern(jit, symbol->name);
    pairs[i].Sym.Address = (uintptr_t)symbol->address;
    pairs[i].Sym.Flags.GenericFlags = LLVMJITSymbolGenericFlagsExported;
  }
  LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit);
  compile_check(compiler, LLVMOrcJITDylibDefine(library, LLVMOrcAbsoluteSymbols(pairs, count)));
  compile_check(compiler, LLVMOrcLLJITAddObjectFile(jit, library, object));
}

static uint64_t jit_find(struct compiler *compiler, const char *name) {
  LLVMOrcExecutorAddress address = 0;
  compile_check(compiler,
                LLVMOrcLLJITLookup((LLVMOrcLLJITRef)compiler->program->jit, &address, name));
  return address;
}

void jit_destroy(struct jit *jit) {
  if (jit)
    LLVMConsumeError(LLVMOrcDisposeLLJIT((LLVMOrcLLJITRef)jit));
}

#else // LLVM 15 lets only MCJIT be told where to put code.

static void jit_create(struct compiler *compiler) {
  VECTOR_FOR_EACH (symbol, &compiler->symbols)
    LLVMAddSymbol(symbol->name, (void *)symbol->address);
  FOR_EACH_FUNCTION (function, compiler->module)
    LLVMAddTargetDependentFunctionAttr(function, "target-cpu", NATIVE_PROCESSOR);
  struct LLVMMCJITCompilerOptions options = {
      .OptLevel = compiler->level,
      .CodeModel = LLVMCodeModelSmall,
      .EnableFastISel = compiler->level == LLVMCodeGenLevelNone,
      .MCJMM = LLVMCreateSimpleMCJITMemoryManager(compiler->program, allocate_code, allocate_data,
                                                  finalize_memory, keep_memory)};
  LLVMExecutionEngineRef engine;
  LLVMModuleRef module = compiler->module;
  char *message;
  compiler->module = NULL;
  if (LLVMCreateMCJITCompilerForModule(&engine, module, &options, sizeof options, &message))
    arena_fail(compiler->arena, "%s: %s", compiler->program->file, message);
  compiler->program->jit = (struct jit *)engine;
  LLVMRunStaticConstructors(engine); // there are none, but this compiles and links
  LLVMRemoveModule(engine, module, &compiler->module, &message);
}

static uint64_t jit_find(struct compiler *compiler, const char *name) {
  return LLVMGetGlobalValueAddress((LLVMExecutionEngineRef)compiler->program->jit, name);
}

void jit_destroy(struct jit *jit) {
  if (jit)
    LLVMDisposeExecutionEngine((LLVMExecutionEngineRef)jit);
}

#endif

void compile_emit(struct compiler *compiler) {
  struct native_program *program = compiler->program;
  LLVMStripModuleDebugInfo(compiler->module);
  add_backend_calls(compiler);
  FOR_EACH_FUNCTION (function, compiler->module) {
    if (LLVMIsDeclaration(function) && !LLVMGetIntrinsicID(function))
      add_declared_call(compiler, function);
  }
  const char **initial_names =
      ARENA_ARRAY(compiler->arena, const char *, program->variables.count + 1);
  for (size_t i = 0; i < program->variables.count; i++) {
    const char *name = arena_format(compiler->arena, INITIAL_PREFIX "%zu", i);
    initial_names[i] = LLVMGetNamedGlobal(compiler->module, name) ? name : NULL;
  }

  jit_create(compiler);
  if (*compiler->diagnostic.message)
    arena_fail(compiler->arena, "%s: %s", program->file, compiler->diagnostic.message);
  VECTOR_FOR_EACH (entry, &program->entries) {
    const char *name = arena_format(compiler->arena, ENTRY_PREFIX "%s", entry->name);
    entry->code = (void (*)(uint64_t))(uintptr_t)jit_find(compiler, name);
  }
  for (size_t i = 0; i < program->variables.count; i++)
    if (initial_names[i])
      program->variables.items[i].initial = (void *)(uintptr_t)jit_find(compiler, initial_names[i]);
}
