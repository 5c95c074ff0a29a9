// Links the builtins that a module calls.
//
// The library is many small bitcode files laid end to end. Each ends with its string table, so a
// search there tells whether it is worth opening; and of those opened, only what is used is read.
#include "oracle/native/compile/compile.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STRING_TABLE_BLOCK = 23 };

struct part {
  const char *start, *names, *end;
};

struct builtin_binder {
  struct compiler *compiler;
  VECTOR(struct part) parts;
  VECTOR(const char *) wanted; // declarations that no part has been searched for yet
  struct bytes_map seen;
};

static void map_library(struct compiler *compiler) {
  struct text found = {0};
  struct error error;
  const bool exists = file_own_path("lib/lockstep-builtins.bc", &found, &error);
  const char *path = arena_string(compiler->arena, text_string(&found));
  text_free(&found);
  if (!exists)
    arena_fail(compiler->arena, "%s", error.message);
  struct stat status;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  void *bytes = file < 0 || fstat(file, &status) != 0
                    ? MAP_FAILED
                    : mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  const int cause = errno;
  if (file >= 0)
    close(file);
  if (bytes == MAP_FAILED)
    arena_fail(compiler->arena, "%s: %s", path, strerror(cause));
  compiler->library = bytes;
  compiler->library_size = status.st_size;
}

// A file is a word of magic, then blocks: a word with the id from bit 2, a length, and the words.
static void find_parts(struct builtin_binder *binder) {
  const struct compiler *compiler = binder->compiler;
  const char *start = compiler->library, *end = start + compiler->library_size;
  uint32_t header[2];
  for (const char *block = start + 4; end - block >= (ptrdiff_t)sizeof header;) {
    memcpy(header, block, sizeof header);
    const char *body = block + sizeof header;
    if (header[1] > (size_t)(end - body) / 4)
      arena_fail(compiler->arena, "the builtin library is damaged");
    block = body + 4 * (size_t)header[1];
    if ((header[0] >> 2 & 0xff) == STRING_TABLE_BLOCK) {
      VECTOR_PUSH(compiler->arena, &binder->parts, (struct part){start, body, block});
      start = block;
      block += block < end ? 4 : 0;
    }
  }
}

static bool part_mentions(const struct part *part, const char *name, size_t length) {
  return memmem(part->names, part->end - part->names, name, length) != NULL;
}

static LLVMModuleRef part_open(struct compiler *compiler, const struct part *part) {
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRange(part->start, part->end - part->start, "", false);
  LLVMModuleRef module;
  if (LLVMGetBitcodeModuleInContext2(compiler->context, buffer, &module))
    arena_fail(compiler->arena, "the builtin library: %s", compiler->diagnostic.message);
  return module;
}

static void part_link(struct compiler *compiler, const struct part *part) {
  LLVMModuleRef module = part_open(compiler, part);
  FOR_EACH_FUNCTION (function, module) { // the linker takes such a function only if it is needed
    if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
      LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
  }
  if (LLVMLinkModules2(compiler->module, module))
    arena_fail(compiler->arena, "%s: %s", compiler->program->file, compiler->diagnostic.message);
}

static bool is_unbound(LLVMValueRef function) {
  return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && !LLVMGetIntrinsicID(function);
}

static bool find_wanted(struct builtin_binder *binder) {
  struct arena *arena = binder->compiler->arena;
  binder->wanted.count = 0;
  FOR_EACH_FUNCTION (function, binder->compiler->module) {
    const char *name = value_name(function);
    if (!is_unbound(function) || is_engine_call(name))
      continue;
    uint64_t *seen = bytes_map_slot(arena, &binder->seen, name, strlen(name));
    if (!*seen)
      VECTOR_PUSH(arena, &binder->wanted, arena_string(arena, name));
    *seen = true;
  }
  return binder->wanted.count != 0;
}

static bool part_is_wanted(const struct builtin_binder *binder, const struct part *part) {
  VECTOR_FOR_EACH (name, &binder->wanted) {
    if (is_unbound(LLVMGetNamedFunction(binder->compiler->module, *name)) &&
        part_mentions(part, *name, strlen(*name)))
      return true;
  }
  return false;
}

// Builtins call others, so this goes on until nothing new is wanted.
static void link_by_exact_name(struct builtin_binder *binder) {
  while (find_wanted(binder)) {
    VECTOR_FOR_EACH (part, &binder->parts) {
      if (part_is_wanted(binder, part))
        part_link(binder->compiler, part);
    }
  }
}

static void redirect(struct compiler *compiler, LLVMValueRef function, const char *name) {
  LLVMValueRef existing = LLVMGetNamedFunction(compiler->module, name);
  if (!existing)
    value_rename(function, name);
  else if (existing != function)
    LLVMReplaceAllUsesWith(function, LLVMConstPointerCast(existing, LLVMTypeOf(function)));
}

// SPIR 2.0 mangles the pipe functions, and those that cast a generic pointer.
static const char *unmangled_name(struct compiler *compiler, LLVMValueRef function) {
  const struct mangled given = mangled_split(value_name(function));
  const char *name = arena_copy(compiler->arena, given.name, given.length), *suffix = "";
  if (mangled_is(given, "read_pipe") || mangled_is(given, "write_pipe"))
    suffix = LLVMCountParams(function) == 4 ? "_2" : "_4";
  else if (has_prefix(name, "get_pipe_"))
    suffix = "_ro";
  else if (!strstr(name, "_pipe") && !has_prefix(name, "to_"))
    return NULL;
  return arena_format(compiler->arena, "%s%s%s", has_prefix(name, "__") ? "" : "__", name, suffix);
}

// The overload whose parameters are spelled most like the function's, or NULL.
static const char *nearest_overload(struct builtin_binder *binder, LLVMValueRef function) {
  struct compiler *compiler = binder->compiler;
  const char *symbol = value_name(function), *nearest = NULL;
  const struct mangled given = mangled_split(symbol);
  const size_t stem = given.parameters - symbol;
  int least = INT_MAX;
  VECTOR_FOR_EACH (part, &binder->parts) {
    if (!part_mentions(part, symbol, stem))
      continue;
    LLVMModuleRef module = part_open(compiler, part);
    FOR_EACH_FUNCTION (candidate, module) {
      const char *name = value_name(candidate);
      if (strncmp(name, symbol, stem) != 0 || LLVMIsDeclaration(candidate) ||
          !call_can_be_adapted(compiler, LLVMGlobalGetValueType(function), candidate))
        continue;
      const int distance =
          overload_distance(given.parameters, name + stem, compiler->program->address_bits == 32);
      if (distance >= 0 && distance < least) {
        least = distance;
        nearest = arena_string(compiler->arena, name);
      }
    }
    LLVMDisposeModule(module);
  }
  return nearest;
}

static void respell(struct builtin_binder *binder) {
  FOR_EACH_FUNCTION (function, binder->compiler->module) {
    const char *symbol = value_name(function);
    if (!is_unbound(function) || is_engine_call(symbol) || !*mangled_split(symbol).parameters)
      continue;
    const char *name = unmangled_name(binder->compiler, function);
    name = name ? name : nearest_overload(binder, function);
    if (name)
      redirect(binder->compiler, function, name);
  }
}

void compile_bind_library(struct compiler *compiler) {
  struct builtin_binder binder = {compiler};
  map_library(compiler);
  find_parts(&binder);
  link_by_exact_name(&binder);
  respell(&binder);
  link_by_exact_name(&binder);
}
