#include "tools/lockstep-spirv/command_line.h"

#include "base/vector.h"
#include "spirv/grammar.h"
#include "translator/translator.h"

#include <getopt.h>
#include <stddef.h>
#include <string.h>

const char command_line_help[] =
    "usage: lockstep-spirv [FLAG...] [INPUT]\n"
    "\n"
    "Translates between LLVM IR and SPIR-V, with llvm-spirv's flags. With no INPUT, or -, it\n"
    "reads stdin. A flag takes one dash or two. The exit status is 0, or 2 for bad usage or\n"
    "input.\n"
    "\n"
    "examples:\n"
    "  lockstep-spirv k.bc                  LLVM bitcode or text to k.spv\n"
    "  lockstep-spirv -r k.spv              SPIR-V to k.bc\n"
    "  lockstep-spirv -to-text k.spv -o -   SPIR-V as text, on stdout\n"
    "\n"
    "other actions:\n"
    "  -r                                   SPIR-V to LLVM IR\n"
    "  -to-text                             SPIR-V to llvm-spirv's text form\n"
    "  -to-binary                           SPIR-V text or assembly to binary\n"
    "  -s                                   only rewrite the IR into what SPIR-V can say\n"
    "  -spec-const-info                     list the specialization constants\n"
    "  --spirv-print-report                 list the version, capabilities and extensions\n"
    "  --help                               show this text\n"
    "  --version                            show Lockstep's version and LLVM's\n"
    "\n"
    "files:\n"
    "  -o FILE                              the output; - is stdout\n"
    "  -spirv-text                          write SPIR-V in llvm-spirv's text form\n"
    "  --spirv-tools-dis                    write SPIR-V as spirv-dis does\n"
    "  -S                                   write LLVM IR as text\n"
    "\n"
    "to SPIR-V:\n"
    "  --spirv-ext=+NAME,-NAME              allow or forbid extensions; NAME may be all\n"
    "  --spirv-max-version=1.N              the highest version to use\n"
    "  --spirv-fp-contract=on|off|fast      forbid fusing where the IR does, always, or never\n"
    "  --spirv-ext-inst=OpenCL.std|none     with none, llvm.fmuladd is a product and a sum\n"
    "  --spirv-replace-fmuladd-with-ocl-mad=true|false\n"
    "                                       with false, likewise\n"
    "  --spirv-allow-unknown-intrinsics[=PREFIX,...]\n"
    "                                       keep such intrinsics as imported functions\n"
    "  --spirv-debug-info-version=FORMAT    ocl-100, legacy, nonsemantic-shader-100 or\n"
    "                                       nonsemantic-shader-200\n"
    "  --spirv-allow-extra-diexpressions    keep DWARF operations that ocl-100 lacks\n"
    "  --spirv-debug-exact-types            keep debug types that spirv-val wrongly rejects\n"
    "\n"
    "to LLVM IR:\n"
    "  --spirv-target-env=ENV               spell builtins as CL1.2, CL2.0 or SPV-IR does\n"
    "  --spirv-builtin-format=FORM          in SPV-IR, a builtin variable is a function or\n"
    "                                       a global\n"
    "  --spec-const \"ID:TYPE:VALUE ...\"     set specialization constants; TYPE is i1, i8 to\n"
    "                                       i64, or f16 to f64\n"
    "  --spirv-gen-kernel-arg-name-md       write kernel_arg_name metadata\n"
    "  --spirv-emit-function-ptr-addr-space\n"
    "                                       put functions in address space 9\n"
    "  --keep-linkonce                      LinkOnceODR becomes weak_odr, which llvm-link keeps\n"
    "  --emit-opaque-pointers               where LLVM still has typed ones\n"
    "  --fnvar-spec-enable                  keep the function variants for one device\n"
    "  --fnvar-category N, --fnvar-family N, --fnvar-arch N, --fnvar-target N,\n"
    "  --fnvar-features N,..., --fnvar-capabilities N,...\n"
    "                                       that device; what is left out matches anything\n"
    "  --fnvar-spv-out FILE                 also write its SPIR-V\n"
    "\n"
    "both ways:\n"
    "  --preserve-ocl-kernel-arg-type-metadata-through-string\n"
    "                                       carry kernel_arg_type and its qualifiers along\n"
    "  --spirv-preserve-auxdata             carry attributes and metadata along\n"
    "  --time-passes                        show where the time goes, on stderr\n";

enum flag_kind {
  FLAG_ACTION,
  FLAG_SWITCH,  // a bool, which may be given as =true or =false
  FLAG_INVERSE, // the same, of a bool that says the opposite
  FLAG_STRING,
  FLAG_PREFIXES, // a string that may be left out
  FLAG_CHOICE,   // an enum, whose values are named in order
  FLAG_VERSION,
  FLAG_EXTENSIONS,
  FLAG_INSTRUCTION_SET,
  FLAG_UNUSED, // accepted, since it changes how llvm-spirv works and not what its result means
};

#define FIELD(name) offsetof(struct command_line, name)
#define OPTION(name) offsetof(struct command_line, options.name)

static const struct flag {
  const char *name;
  enum flag_kind kind;
  size_t target; // a field, or an action
  const char *choices;
} flags[] = {
    {"r", FLAG_ACTION, ACTION_TO_LLVM},
    {"s", FLAG_ACTION, ACTION_REGULARIZE},
    {"to-text", FLAG_ACTION, ACTION_TO_TEXT},
    {"to-binary", FLAG_ACTION, ACTION_TO_BINARY},
    {"spec-const-info", FLAG_ACTION, ACTION_LIST_SPECIALIZATIONS},
    {"spirv-print-report", FLAG_ACTION, ACTION_REPORT},
    {"help", FLAG_ACTION, ACTION_HELP},
    {"h", FLAG_ACTION, ACTION_HELP},
    {"version", FLAG_ACTION, ACTION_VERSION},
    {"o", FLAG_STRING, FIELD(output)},
    {"spec-const", FLAG_STRING, FIELD(specializations)},
    {"fnvar-spec-enable", FLAG_SWITCH, FIELD(variants.is_enabled)},
    {"fnvar-category", FLAG_STRING, FIELD(variants.category)},
    {"fnvar-family", FLAG_STRING, FIELD(variants.family)},
    {"fnvar-arch", FLAG_STRING, FIELD(variants.architecture)},
    {"fnvar-target", FLAG_STRING, FIELD(variants.target)},
    {"fnvar-features", FLAG_STRING, FIELD(variants.features)},
    {"fnvar-capabilities", FLAG_STRING, FIELD(variants.capabilities)},
    {"fnvar-spv-out", FLAG_STRING, FIELD(variants.output)},
    {"spirv-text", FLAG_SWITCH, FIELD(uses_text)},
    {"spirv-tools-dis", FLAG_SWITCH, FIELD(disassembles)},
    {"S", FLAG_SWITCH, FIELD(emits_llvm_text)},
    {"keep-linkonce", FLAG_SWITCH, FIELD(keeps_linkonce)},
    {"time-passes", FLAG_SWITCH, FIELD(times_passes)},
    {"emit-opaque-pointers", FLAG_SWITCH, FIELD(opaque_pointers)},
    {"opaque-pointers", FLAG_SWITCH, FIELD(opaque_pointers)},
    {"spirv-ext", FLAG_EXTENSIONS},
    {"spirv-max-version", FLAG_VERSION, 0, "1.0|1.1|1.2|1.3|1.4|1.5|1.6"},
    {"spirv-ext-inst", FLAG_INSTRUCTION_SET, 0, "OpenCL.std|none"},
    {"spirv-allow-unknown-intrinsics", FLAG_PREFIXES, OPTION(unknown_intrinsics)},
    {"spirv-target-env", FLAG_CHOICE, OPTION(environment), "CL1.2|CL2.0|SPV-IR"},
    {"spirv-builtin-format", FLAG_CHOICE, OPTION(builtin_format), "function|global"},
    {"spirv-fp-contract", FLAG_CHOICE, OPTION(contraction), "on|off|fast"},
    {"spirv-debug-info-version", FLAG_CHOICE, OPTION(debug_format),
     "ocl-100|legacy|nonsemantic-shader-100|nonsemantic-shader-200"},
    {"preserve-ocl-kernel-arg-type-metadata-through-string", FLAG_SWITCH,
     OPTION(argument_types_as_strings)},
    {"spirv-gen-kernel-arg-name-md", FLAG_SWITCH, OPTION(argument_names)},
    {"spirv-replace-fmuladd-with-ocl-mad", FLAG_INVERSE, OPTION(fmuladd_in_two_steps)},
    {"spirv-emit-function-ptr-addr-space", FLAG_SWITCH, OPTION(function_pointer_address_space)},
    {"spirv-preserve-auxdata", FLAG_SWITCH, OPTION(preserve_auxiliary_data)},
    {"spirv-allow-extra-diexpressions", FLAG_SWITCH, OPTION(extra_debug_expressions)},
    {"spirv-debug-exact-types", FLAG_SWITCH, OPTION(exact_debug_types)},
    {"spirv-use-llvm-backend-target", FLAG_UNUSED},
    {"spirv-mem2reg", FLAG_UNUSED},
    {"spirv-debug", FLAG_UNUSED},
    {"spirv-erase-cl-md", FLAG_UNUSED},
    {"spirv-expand-step", FLAG_UNUSED},
    {"spirv-lower-const-expr", FLAG_UNUSED},
    {"spirv-verify-regularize-passes", FLAG_UNUSED},
};

static bool choose(const struct flag *flag, const char *choices, const char *value, unsigned *index,
                   struct error *error) {
  *index = 0;
  for (const char *choice = choices; *choice; ++*index) {
    const size_t length = strcspn(choice, "|");
    if (strlen(value) == length && strncmp(value, choice, length) == 0)
      return true;
    choice += length + (choice[length] == '|');
  }
  return error_set(error, "--%s takes %s, not '%s'", flag->name, choices, value);
}

// Scripts forbid extensions that are newer than the grammar, so any well-formed name is taken here.
static bool is_extension(const char *name, size_t length) {
  static const char *const vendors[] = {"SPV_KHR_", "SPV_EXT_", "SPV_INTEL_", "SPV_ALTERA_"};
  for (size_t i = 0; i < COUNT_OF(vendors); i++)
    if (length > strlen(vendors[i]) && strncmp(name, vendors[i], strlen(vendors[i])) == 0)
      return true;
  if (spirv_is_extension(name, length))
    return true;
  return length == 3 && strncmp(name, "all", length) == 0;
}

static bool add_extensions(struct command_line *command, const char *list, struct error *error) {
  for (const char *item = list;; item++) {
    const size_t length = strcspn(item, ",");
    if (length < 2 || (*item != '+' && *item != '-'))
      return error_set(error, "Invalid value of --spirv-ext, expected format is "
                              "--spirv-ext=+EXT_NAME,-EXT_NAME");
    if (!is_extension(item + 1, length - 1))
      return error_set(error, "Unknown extension '%.*s' was specified via --spirv-ext option",
                       (int)length - 1, item + 1);
    item += length;
    if (!*item)
      break;
  }
  text_format(&command->extensions, "%s%s", command->extensions.size ? "," : "", list);
  command->options.extensions = command->extensions.data;
  return !command->extensions.failed || error_out_of_memory(error);
}

static bool check_written_extensions(const struct command_line *command, struct error *error) {
  if (command->action != ACTION_TO_SPIRV && command->action != ACTION_REGULARIZE)
    return true;
  for (const char *item = command->options.extensions; item && *item; item += *item == ',') {
    const size_t length = strcspn(item, ",");
    if (*item == '+' && strncmp(item, "+all", length) != 0 &&
        !translate_writes_extension(item + 1, length - 1))
      return error_set(error,
                       "Unknown extension '%.*s' was specified via --spirv-ext option; "
                       "lockstep-spirv cannot write it",
                       (int)length - 1, item + 1);
    item += length;
  }
  return true;
}

static bool apply(struct command_line *command, const struct flag *flag, const char *value,
                  struct error *error) {
  void *field = (char *)command + flag->target;
  unsigned index = 1;
  if (flag->choices && !choose(flag, flag->choices, value, &index, error))
    return false;
  switch (flag->kind) {
  case FLAG_ACTION:
    if (command->action && command->action != flag->target && flag->target < ACTION_HELP)
      return error_set(error, "-%s cannot be combined with another action", flag->name);
    command->action = flag->target;
    break;
  case FLAG_SWITCH:
  case FLAG_INVERSE:
    if (value && !choose(flag, "false|true|0|1", value, &index, error))
      return false;
    *(bool *)field = index % 2 == (flag->kind == FLAG_SWITCH);
    break;
  case FLAG_STRING:
  case FLAG_PREFIXES: *(const char **)field = value ? value : ""; break;
  case FLAG_CHOICE: *(unsigned *)field = index; break;
  case FLAG_VERSION: command->options.max_version = SPIRV_VERSION(1, index); break;
  case FLAG_INSTRUCTION_SET: command->options.without_opencl_instructions = index; break;
  case FLAG_EXTENSIONS: return add_extensions(command, value, error);
  case FLAG_UNUSED: break;
  }
  return true;
}

static int argument_rule(enum flag_kind kind) {
  if (kind == FLAG_ACTION)
    return no_argument;
  return kind == FLAG_SWITCH || kind == FLAG_INVERSE || kind == FLAG_PREFIXES || kind == FLAG_UNUSED
             ? optional_argument
             : required_argument;
}

bool command_line_parse(int count, char **arguments, struct command_line *command,
                        struct error *error) {
  enum { FIRST_FLAG = 256 };
  struct option options[COUNT_OF(flags) + 1] = {0};
  for (int i = 0; i < (int)COUNT_OF(flags); i++)
    options[i] = (struct option){flags[i].name, argument_rule(flags[i].kind), NULL, FIRST_FLAG + i};
  opterr = 0;
  for (int found; (found = getopt_long_only(count, arguments, ":", options, NULL)) != -1;) {
    if (found < FIRST_FLAG)
      return error_set(error, found == ':' ? "%s needs a value" : "unknown flag %s; try --help",
                       arguments[optind - 1]);
    if (!apply(command, &flags[found - FIRST_FLAG], optarg, error))
      return false;
  }
  if (count - optind > 1)
    return error_set(error, "there is more than one input: %s and %s", arguments[optind],
                     arguments[optind + 1]);
  command->input = optind < count ? arguments[optind] : "-";
  return check_written_extensions(command, error);
}
