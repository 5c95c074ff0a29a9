// lockstep inspect: what a module holds. It is gathered as JSON, and the text is made from that.
#include "runner/kernel_names.h"
#include "runtime/library/small_float.h"
#include "spirv/legalize.h"
#include "spirv/lines.h"
#include "spirv/module.h"
#include "tools/lockstep/cli.h"
#include "tools/lockstep/results.h"

#include <string.h>

static const char usage[] =
    "usage: lockstep inspect FILE [OPTION...]\n"
    "\n"
    "Lists the kernels of a .cl, .ll, .bc, .spv, .spvasm, .spt or launch file, with their\n"
    "arguments, and the capabilities, extensions and loop controls of its SPIR-V.\n";

static const char examples[] = "examples:\n"
                               "  lockstep inspect kernels.spv\n"
                               "  lockstep inspect kernels.cl --kernel saxpy --lowered\n";

struct inspected_kernel {
  const char *kernel; // or NULL for all
  bool lowered;
};

static json_t *take_string(struct text *text) {
  json_t *string = report_json_string(text_string(text));
  text_free(text);
  return string;
}

// NULL if they were not given.
static json_t *sizes_json(const size_t sizes[3]) {
  return sizes[0]
             ? json_pack("[III]", (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2])
             : NULL;
}

static json_t *parameter_json(const struct parameter *parameter) {
  struct text declaration = {0}, example = {0};
  parameter_format(&declaration, parameter);
  job_format_example(&example, parameter);
  return json_pack(
      "{sosssosososo*}", "name", report_json_string(parameter->name), "kind",
      results_kind_name(parameter->kind), "type", report_json_string(parameter->type_name),
      "declaration", take_string(&declaration), "example", take_string(&example), "buffer_location",
      parameter->buffer_location < 0 ? NULL : json_integer(parameter->buffer_location));
}

static json_t *kernel_json(const struct signature *signature) {
  json_t *parameters = json_array();
  for (size_t i = 0; i < signature->parameter_count; i++)
    json_array_append_new(parameters, parameter_json(&signature->parameters[i]));
  const unsigned sub_group_size = signature->required_sub_group_size;
  return json_pack("{sososo*so*so*ss*}", "name", report_json_string(signature->name), "arguments",
                   parameters, "required_local_size", sizes_json(signature->required_local_size),
                   "local_size_hint", sizes_json(signature->local_size_hint),
                   "required_sub_group_size", sub_group_size ? json_integer(sub_group_size) : NULL,
                   "vector_type_hint",
                   *signature->vector_type_hint ? signature->vector_type_hint : NULL);
}

// Each bit of the mask is followed by its parameters, lowest bit first.
static json_t *controls_json(const uint32_t *operand, const uint32_t *end) {
  json_t *controls = json_array();
  for (uint32_t mask = *operand++; mask; mask &= mask - 1) {
    const uint32_t bit = mask & -mask;
    const struct spirv_entry *entry = spirv_enumerant(SPIRV_KIND_LOOP_CONTROL, bit);
    size_t count = entry ? entry->operand_count : 0;
    if (bit == SpvLoopControlDependencyArrayINTELMask && operand < end)
      count = 1 + 2 * (size_t)*operand;
    json_t *parameters = json_array();
    for (; count && operand < end; count--)
      json_array_append_new(parameters, json_integer(*operand++));
    json_array_append_new(controls, json_pack("{ssso}", "name", entry ? entry->name : "unknown",
                                              "parameters", parameters));
  }
  return controls;
}

static json_t *name_json(const struct spirv_module *module, spirv_id id) {
  const struct spirv_entry_point *entry = spirv_entry_point_of(module, id);
  const char *name = entry ? entry->name : spirv_name(module, id);
  name = name ? name : spirv_linkage(module, id, NULL);
  return name ? report_json_string(name) : json_sprintf("%%%u", id);
}

static void add_loops(json_t *loops, const struct spirv_module *module,
                      const struct spirv_function *function) {
  spirv_id label = 0;
  struct spirv_line source = {0};
  SPIRV_FOR_EACH (instruction, module, function->range) {
    label = instruction.opcode == SpvOpLabel ? instruction.result : label;
    spirv_line_of(module, instruction, &source);
    const uint32_t line = source.line;
    const uint32_t *mask = instruction.opcode == SpvOpLoopMerge          ? instruction.operands + 2
                           : instruction.opcode == SpvOpLoopControlINTEL ? instruction.operands
                                                                         : NULL;
    const uint32_t *end = instruction.operands + instruction.operand_count;
    if (mask && mask < end && *mask)
      json_array_append_new(
          loops, json_pack("{sososo*so}", "function", name_json(module, function->id), "block",
                           name_json(module, label), "line", line ? json_integer(line) : NULL,
                           "controls", controls_json(mask, end)));
  }
}

static void format_small_float(struct text *text, struct spirv_instruction type, uint32_t bits) {
  const float value = small_float_widen(small_float_of_encoding(type.operands[1]), bits);
  scalar_format(text, SCALAR_F32, &value);
}

static json_t *constant_json(const struct spirv_module *module, struct spirv_instruction constant,
                             uint32_t id) {
  const uint32_t bits = spirv_scalar_bits(module, constant.type);
  const bool is_float = spirv_opcode_of(module, constant.type) == SpvOpTypeFloat;
  struct text value = {0};
  if (constant.opcode != SpvOpSpecConstant)
    text_append_string(&value, constant.opcode == SpvOpSpecConstantTrue ? "true" : "false");
  else if (spirv_has_small_floats(module, constant.type))
    format_small_float(&value, spirv_definition(module, constant.type), constant.operands[0]);
  else if (is_float)
    scalar_format(&value,
                  bits == 16   ? SCALAR_F16
                  : bits == 32 ? SCALAR_F32
                               : SCALAR_F64,
                  constant.operands);
  else
    scalar_format(&value, bits > 32 ? SCALAR_U64 : SCALAR_U32, constant.operands);
  return json_pack("{sIsoso}", "id", (json_int_t)id, "type",
                   bits == 1 ? json_string("bool")
                             : json_sprintf("%c%u", is_float ? 'f' : 'i', bits),
                   "default", take_string(&value));
}

static json_t *module_json(const struct spirv_module *module) {
  json_t *capabilities = json_array(), *extensions = json_array();
  json_t *constants = json_array(), *loops = json_array();
  SPIRV_FOR_EACH (instruction, module, module->globals) {
    const struct spirv_decoration *id =
        spirv_decoration(module, instruction.result, SpvDecorationSpecId);
    if (instruction.opcode == SpvOpCapability)
      json_array_append_new(capabilities, json_string(spirv_enumerant_name(
                                              SPIRV_KIND_CAPABILITY, instruction.operands[0])));
    else if (instruction.opcode == SpvOpExtension)
      json_array_append_new(extensions, report_json_string(spirv_string_at(instruction.operands)));
    else if (id)
      json_array_append_new(constants, constant_json(module, instruction, id->operands[0]));
  }
  for (size_t i = 0; i < module->function_count; i++)
    add_loops(loops, module, &module->functions[i]);
  return json_pack("{sososisososos[]so}", "file", report_json_string(module->name), "spirv_version",
                   json_sprintf("%u.%u", module->version >> 16 & 0xff, module->version >> 8 & 0xff),
                   "address_bits", (int)module->address_bits, "capabilities", capabilities,
                   "extensions", extensions, "specialization_constants", constants, "kernels",
                   "loops", loops);
}

static bool add_lowered(struct cli *cli, const struct executable *executable, size_t index,
                        json_t *kernel) {
  struct text code = {0};
  const bool lowered = executable_print_lowered(executable, index, &code, &cli->error);
  json_object_set_new(kernel, "lowered", take_string(&code));
  return lowered;
}

static bool add_kernels(struct cli *cli, const struct executable *executable,
                        struct inspected_kernel choice, json_t *kernels) {
  const struct signature *signatures = executable->signatures;
  const size_t count = executable->kernel_count;
  const struct kernel_choice named = {choice.kernel, true, executable->module->name};
  const struct signature *only =
      choice.kernel ? kernel_names_find(signatures, count, named, &cli->error) : NULL;
  if (choice.kernel && !only)
    return false;
  for (size_t i = 0; i < count; i++) {
    if (only && only != &signatures[i])
      continue;
    json_t *kernel = kernel_json(&signatures[i]);
    if (json_array_append_new(kernels, kernel) != 0)
      return error_out_of_memory(&cli->error);
    if (choice.lowered && !add_lowered(cli, executable, i, kernel))
      return false;
  }
  return true;
}

// A string, a number, or an array of them between separators.
static void format_value(struct text *text, const json_t *value, const char *separator) {
  if (json_is_string(value))
    text_append_string(text, json_string_value(value));
  if (json_is_integer(value))
    text_format(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
  for (size_t i = 0; i < json_array_size(value); i++) {
    text_append_string(text, i ? separator : "");
    format_value(text, json_array_get(value, i), separator);
  }
}

// Appends nothing if the member is absent or empty.
static void format_member(struct text *text, const char *before, const json_t *object,
                          const char *key, const char *after) {
  const json_t *value = json_object_get(object, key);
  if (!value || (json_is_array(value) && !json_array_size(value)))
    return;
  text_append_string(text, before);
  format_value(text, value, json_is_integer(json_array_get(value, 0)) ? "," : " ");
  text_append_string(text, after);
}

static void format_kernel(struct text *text, const json_t *kernel) {
  const json_t *argument;
  format_member(text, "\nkernel ", kernel, "name", "\n");
  for (size_t i = 0; (argument = json_array_get(json_object_get(kernel, "arguments"), i)); i++) {
    text_format(text, "  %zu  %-36s", i,
                json_string_value(json_object_get(argument, "declaration")));
    format_member(text, "  e.g. ", argument, "example", "");
    format_member(text, "  buffer location ", argument, "buffer_location", "");
    text_append_string(text, "\n");
  }
  format_member(text, "  required local size ", kernel, "required_local_size", "\n");
  format_member(text, "  local size hint ", kernel, "local_size_hint", "\n");
  format_member(text, "  required sub-group size ", kernel, "required_sub_group_size", "\n");
  format_member(text, "  vector type hint ", kernel, "vector_type_hint", "\n");
  format_member(text, "\n", kernel, "lowered", "");
}

static void format_loop(struct text *text, const json_t *loop) {
  const json_t *control;
  format_member(text, "  ", loop, "function", "");
  format_member(text, ", block ", loop, "block", "");
  format_member(text, ", line ", loop, "line", "");
  for (size_t i = 0; (control = json_array_get(json_object_get(loop, "controls"), i)); i++) {
    format_member(text, i ? ", " : ": ", control, "name", "");
    format_member(text, " ", control, "parameters", "");
  }
  text_append_string(text, "\n");
}

static bool print_module(struct cli *cli, const json_t *module) {
  struct text text = {0};
  const json_t *item, *constants = json_object_get(module, "specialization_constants");
  format_member(&text, "", module, "file", "");
  format_member(&text, ": SPIR-V ", module, "spirv_version", "");
  format_member(&text, ", ", module, "address_bits", "-bit addresses\n");
  format_member(&text, "capabilities: ", module, "capabilities", "\n");
  format_member(&text, "extensions: ", module, "extensions", "\n");
  for (size_t i = 0; (item = json_array_get(constants, i)); i++) {
    format_member(&text, "specialization constant ", item, "id", ":");
    format_member(&text, " ", item, "type", "");
    format_member(&text, ", default ", item, "default", "\n");
  }
  for (size_t i = 0; (item = json_array_get(json_object_get(module, "kernels"), i)); i++)
    format_kernel(&text, item);
  for (size_t i = 0; (item = json_array_get(json_object_get(module, "loops"), i)); i++) {
    text_append_string(&text, i ? "" : "\nloop controls\n");
    format_loop(&text, item);
  }
  const bool printed = cli_print_lines(cli, &text);
  text_free(&text);
  return printed;
}

static bool inspect(struct cli *cli, struct executable *executable,
                    struct inspected_kernel choice) {
  if (choice.lowered && !executable_start(executable, &cli->error))
    return false;
  json_t *result = module_json(executable->module);
  const bool printed =
      add_kernels(cli, executable, choice, json_object_get(result, "kernels")) &&
      (cli->json ? cli_print_json(cli, json_incref(result)) : print_module(cli, result));
  json_decref(result);
  return printed;
}

enum status inspect_command(struct cli *cli) {
  struct inspected_kernel choice = {0};
  const struct cli_option options[] = {
      {"kernel", "NAME", "only this kernel", .string = &choice.kernel},
      {"lowered", NULL, "also show the lane code that the interpreter runs",
       .flag = &choice.lowered},
      {"spec", "ID=VALUE", "set a specialization constant", .list = &cli->specializations},
  };
  const struct cli_syntax syntax = {usage, examples, CLI_BUILD | CLI_TRANSLATOR, options,
                                    COUNT_OF(options)};
  if (!cli_parse(cli, &syntax))
    return STATUS_BAD_INPUT;
  if (cli->words.count != 1) {
    error_set(&cli->error, "inspect takes one file; see `lockstep inspect --help`");
    return STATUS_BAD_INPUT;
  }
  struct text contents = {0};
  struct source source;
  struct job *job = cli_job(cli, cli->words.items[0], NULL, 0);
  struct executable executable = {0};
  const bool printed = job && cli_load(cli, job, &contents, &source, &executable) &&
                       inspect(cli, &executable, choice);
  executable_free(&executable);
  text_free(&contents);
  job_destroy(job);
  return printed ? STATUS_CLEAN : STATUS_BAD_INPUT;
}
