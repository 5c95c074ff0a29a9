#include "tools/lockstep-spirv/llvm_files.h"

#include "base/printable.h"
#include "base/vector.h"
#include "spirv/read.h"
#include "translator/to_spirv/ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/ErrorHandling.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Neither kind of handler takes a context.
static const char *guarded_name;

// It allocates nothing, since it may follow a crash.
static void write_printable(const char *string) {
  while (*string) {
    const struct character character = printable_character(string);
    const bool is_kept = character.is_printable || *string == '\n';
    if (write(STDERR_FILENO, is_kept ? string : "?", is_kept ? character.size : 1) < 0)
      return;
    string += character.size;
  }
}

static _Noreturn void give_up(const char *reason) {
  const char *const pieces[] = {"lockstep-spirv: error: ", guarded_name, ": ", reason, "\n"};
  for (size_t i = 0; i < COUNT_OF(pieces); i++)
    write_printable(pieces[i]);
  _exit(EXIT_BAD_INPUT);
}

static void reader_crashed(int number) {
  (void)number;
  give_up("LLVM's reader failed: the file is damaged, or nested too deeply");
}

// Only while LLVM reads, so that a crash in Lockstep itself stays a crash.
static void catch_crashes(bool catching) {
  static const int signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP};
  static char stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const struct sigaction action = {.sa_handler = catching ? reader_crashed : SIG_DFL,
                                   .sa_flags = SA_ONSTACK};
  for (size_t i = 0; i < COUNT_OF(signals); i++)
    sigaction(signals[i], &action, NULL);
}

void llvm_files_guard(const char *name) {
  guarded_name = name;
  LLVMInstallFatalErrorHandler(give_up);
}

static bool fail_with(char *message, const char *lead, struct error *error) {
  size_t length = strlen(message);
  while (length && message[length - 1] == '\n')
    length--;
  error_set(error, "%s%.*s", lead, (int)length, message);
  LLVMDisposeMessage(message);
  return false;
}

// Without a handler, LLVM exits with status 1 after an error.
static void report_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context) {
  (void)context;
  char *description = LLVMGetDiagInfoDescription(diagnostic);
  if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
    give_up(description);
  printable_report("lockstep-spirv: warning: %s\n", description);
  LLVMDisposeMessage(description);
}

// Older clangs call a kernel by its own convention, which later verifiers forbid.
static void allow_calls_to_kernels(LLVMModuleRef module) {
  IR_FUNCTIONS (function, module) {
    IR_USES (use, function) {
      LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
      if (call && LLVMGetInstructionCallConv(call) == LLVMSPIRKERNELCallConv)
        LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
    }
  }
}

static bool parse(LLVMContextRef context, const struct text *contents, LLVMModuleRef *module,
                  struct error *error) {
  const size_t skipped = text_byte_order_mark(contents->data, contents->size);
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
      contents->data + skipped, contents->size - skipped, guarded_name, true);
  char *message = NULL;
  if (!llvm_parse(context, buffer, module, &message))
    return fail_with(message, "cannot read LLVM IR: ", error);
  allow_calls_to_kernels(*module);
  if (LLVMVerifyModule(*module, LLVMReturnStatusAction, &message))
    return fail_with(message, "InvalidLlvmModule: Invalid LLVM module: ", error);
  LLVMDisposeMessage(message);
  return true;
}

LLVMModuleRef llvm_files_read(LLVMContextRef context, const struct text *contents,
                              struct error *error) {
  if (spirv_is_binary(contents->data, contents->size)) {
    error_set(error, "this is SPIR-V, not LLVM IR; translate it with -r");
    return NULL;
  }
  LLVMContextSetDiagnosticHandler(context, report_diagnostic, NULL);
  LLVMModuleRef module = NULL;
  catch_crashes(true);
  const bool parsed = parse(context, contents, &module, error);
  catch_crashes(false);
  return parsed ? module : NULL;
}

void llvm_files_write(LLVMModuleRef module, bool as_text, struct text *output) {
  if (as_text) {
    char *printed = LLVMPrintModuleToString(module);
    text_append_string(output, printed);
    LLVMDisposeMessage(printed);
    return;
  }
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
  text_append(output, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
  LLVMDisposeMemoryBuffer(bitcode);
}
