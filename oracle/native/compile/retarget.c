// Moves a module from SPIR to x86-64.
//
// The C API can neither change a type nor clear a flag, and older versions cannot read flags. So
// this pass edits the module as LLVM prints it. What it takes off an instruction becomes metadata.
#include "oracle/native/compile/compile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MARK "lockstep"

enum { SCOPE_SHIFT = 16 }; // above the promises, the scope plus one

static const struct {
  const char *word;
  unsigned promises;
} dropped_words[] = {
    {"nuw", PROMISE_NUW},
    {"nsw", PROMISE_NSW},
    {"exact", PROMISE_EXACT},
    {"disjoint", PROMISE_DISJOINT},
    {"nneg", PROMISE_NNEG},
    {"samesign", PROMISE_SAMESIGN},
    {"nnan", PROMISE_NNAN},
    {"ninf", PROMISE_NINF},
    {"nsz", PROMISE_NSZ},
    {"contract", PROMISE_ANY_ROUNDING},
    {"afn", PROMISE_ANY_ROUNDING},
    {"arcp", PROMISE_ANY_ORDER},
    {"reassoc", PROMISE_ANY_ORDER},
    {"fast", PROMISE_NNAN | PROMISE_NINF | PROMISE_NSZ | PROMISE_ANY_ROUNDING | PROMISE_ANY_ORDER},
    // clang-format off
    {"inbounds"}, {"nusw"},
    {"spir_func"}, {"spir_kernel"}, {"signext"}, {"zeroext"}, {"tail"}, {"musttail"},
    // clang-format on
};

static const struct {
  const char *operand;
  enum native_scope scope;
} scopes[] = {
    {"(\"singlethread\")", NATIVE_WORK_ITEM}, {"(\"work_item\")", NATIVE_WORK_ITEM},
    {"(\"subgroup\")", NATIVE_SUB_GROUP},     {"(\"sub_group\")", NATIVE_SUB_GROUP},
    {"(\"workgroup\")", NATIVE_WORK_GROUP},   {"(\"work_group\")", NATIVE_WORK_GROUP},
    {"(\"device\")", NATIVE_DEVICE},
};

static bool is_word_character(char c) {
  return isalnum((unsigned char)c) || (c && strchr("%@!#$._-", c));
}

// A word or a name, a string, or one other character. LLVM escapes the quotes within a string.
static const char *token_end(const char *at) {
  if (*at == '"')
    return strchr(at + 1, '"') + 1;
  if (!is_word_character(*at))
    return at + 1;
  while (is_word_character(*at))
    at++;
  return at;
}

static const char *parentheses_end(const char *at) {
  int depth = 0;
  do {
    depth += (*at == '(') - (*at == ')');
    at = token_end(at);
  } while (depth);
  return at;
}

static bool token_is(const char *at, const char *end, const char *word) {
  return *at == *word && strlen(word) == (size_t)(end - at) && memcmp(at, word, end - at) == 0;
}

static unsigned scope_mark(const char *operand) {
  for (size_t i = 0; i < COUNT_OF(scopes); i++)
    if (has_prefix(operand, scopes[i].operand))
      return (scopes[i].scope + 1) << SCOPE_SHIFT;
  return 0;
}

static bool is_dropped(const char *at, const char *end, unsigned *promises) {
  if (!islower((unsigned char)*at) || *end == ':') // a label, or a field of metadata
    return false;
  for (size_t i = 0; i < COUNT_OF(dropped_words); i++) {
    if (token_is(at, end, dropped_words[i].word)) {
      *promises = dropped_words[i].promises;
      return true;
    }
  }
  return false;
}

// `at` is the parenthesis after "target". See formats.h for what a matrix becomes.
static void append_target_type(struct text *out, const char *at) {
  enum { SCOPE, ROWS, COLUMNS, NUMBER_COUNT };
  if (!text_skip(&at, "(\"spirv.CooperativeMatrixKHR\", ") || !islower((unsigned char)*at)) {
    text_append_string(out, "ptr");
    return;
  }
  const char *element = at, *end = token_end(at);
  unsigned long numbers[NUMBER_COUNT] = {1, 1, 1};
  at = end;
  for (size_t i = 0; i < NUMBER_COUNT && text_skip(&at, ", "); i++, at = token_end(at))
    numbers[i] = strtoul(at, NULL, 10);
  text_format(out, "<%lu x ", numbers[ROWS] * numbers[COLUMNS]);
  if (token_is(element, end, "bfloat") || token_is(element, end, "i4"))
    text_append_string(out, *element == 'b' ? "i16" : "i8");
  else
    text_append(out, element, end - element);
  text_append_string(out, ">");
}

static void edit_line(struct text *out, const char *at, const char *line_end) {
  const bool is_instruction = *at == ' ';
  const char *kept = at;
  unsigned mark = 0, promises = 0;
  unsigned words = 0; // a flag of the instruction itself follows the first, its opcode
  while (at < line_end && *at != ';') {
    const char *end = token_end(at), *replacement = "";
    if (*end == '(' && token_is(at, end, "target")) {
      text_append(out, kept, at - kept);
      append_target_type(out, end);
      kept = at = parentheses_end(end);
      continue;
    }
    if (token_is(at, end, "bfloat") && *end != ':') {
      replacement = "i16";
    } else if (has_prefix(at, "0xR")) { // a bfloat's bits
      end = at + strlen("0xR");
      replacement = "u0x";
    } else if (*end == '(' && token_is(at, end, "syncscope")) {
      mark |= scope_mark(end);
      end = parentheses_end(end);
    } else if (is_dropped(at, end, &promises)) {
      mark |= words == 1 ? promises : 0;
    } else {
      words += islower((unsigned char)*at) != 0;
      at = end;
      continue;
    }
    text_append(out, kept, at - kept);
    text_append_string(out, replacement);
    kept = at = end;
  }
  text_append(out, kept, at - kept);
  if (mark && is_instruction)
    text_format(out, ", !" MARK " !{i32 %u}", mark);
}

// Some would let the backend change results, and a group may not be empty.
static void edit_attributes(struct text *out, const char *line) {
  text_append(out, line, strcspn(line, "{"));
  text_append_string(out, "{ nounwind }");
}

static void edit_module(struct text *out, const char *line) {
  for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
    if (has_prefix(line, "attributes ")) {
      edit_attributes(out, line);
    } else if (*line == '!') {
      text_append(out, line, end - line);
    } else if (!has_prefix(line, "target ") && !has_prefix(line, "module asm")) {
      edit_line(out, line, end);
    }
    text_append_string(out, "\n");
  }
}

// x32 is the x86-64 instruction set with 32-bit pointers.
static void create_machine(struct compiler *compiler, const char *triple) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  // Older versions of the fast instruction selector mix up the lanes of a vector of halves.
  const bool needs_care = LLVM_VERSION_MAJOR < 22 && strstr(compiler->edited.data, " x half>");
  compiler->level = needs_care ? LLVMCodeGenLevelLess : LLVMCodeGenLevelNone;
  LLVMTargetRef target = LLVMGetTargetFromName("x86-64");
  compiler->machine = LLVMCreateTargetMachine(target, triple, NATIVE_PROCESSOR, "", compiler->level,
                                              LLVMRelocStatic, LLVMCodeModelSmall);
  compiler->layout = LLVMCreateTargetDataLayout(compiler->machine);
}

void compile_retarget(struct compiler *compiler) {
  char *printed = LLVMPrintModuleToString(compiler->module);
  edit_module(&compiler->edited, printed);
  LLVMDisposeMessage(printed);
  LLVMDisposeModule(compiler->module);
  compiler->module = NULL;
  if (compiler->edited.failed)
    arena_fail(compiler->arena, "out of memory");
  compile_parse(compiler, &(struct source){FORMAT_LLVM_TEXT, compiler->program->file,
                                           compiler->edited.data, compiler->edited.size});

  const char *triple =
      compiler->program->address_bits == 32 ? "x86_64-pc-linux-gnux32" : "x86_64-pc-linux-gnu";
  create_machine(compiler, triple);
  LLVMSetTarget(compiler->module, triple);
  LLVMSetModuleDataLayout(compiler->module, compiler->layout);
}

static unsigned mark_of(const struct compiler *compiler, LLVMValueRef instruction) {
  LLVMValueRef node = instruction_metadata(compiler, instruction, MARK), mark = NULL;
  if (node)
    LLVMGetMDNodeOperands(node, &mark);
  return mark ? LLVMConstIntGetZExtValue(mark) : 0;
}

unsigned instruction_promises(const struct compiler *compiler, LLVMValueRef instruction) {
  return mark_of(compiler, instruction) & ((1U << SCOPE_SHIFT) - 1);
}

enum native_scope instruction_scope(const struct compiler *compiler, LLVMValueRef instruction) {
  const unsigned scope = mark_of(compiler, instruction) >> SCOPE_SHIFT;
  return scope ? scope - 1 : NATIVE_ALL_DEVICES;
}
