// LLVM's annotation strings. Groups in braces, such as {numbanks:2} or {5827:2}, are decorations of
// the FPGA extensions or of SPV_INTEL_cache_controls. One string marks SPV_INTEL_fpga_reg. The rest
// is UserSemantic.
#include "translator/extensions/extensions.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char REGISTER[] = "__builtin_intel_fpga_reg";
static const char GLOBAL_ANNOTATIONS[] = "llvm.global.annotations";
static const char SECTION[] = "llvm.metadata";

// The group is {name:operands}, or exactly {name} for a decoration that has no operands.
static const struct group {
  const char *name;
  uint32_t decoration;
} groups[] = {
    {"register:1", SpvDecorationRegisterINTEL},
    {"memory", SpvDecorationMemoryINTEL},
    {"numbanks", SpvDecorationNumbanksINTEL},
    {"bankwidth", SpvDecorationBankwidthINTEL},
    {"private_copies", SpvDecorationMaxPrivateCopiesINTEL},
    {"pump:1", SpvDecorationSinglepumpINTEL},
    {"pump:2", SpvDecorationDoublepumpINTEL},
    {"max_replicates", SpvDecorationMaxReplicatesINTEL},
    {"simple_dual_port:1", SpvDecorationSimpleDualPortINTEL},
    {"merge", SpvDecorationMergeINTEL},
    {"bank_bits", SpvDecorationBankBitsINTEL},
    {"force_pow2_depth", SpvDecorationForcePow2DepthINTEL},
    {"stride_size", SpvDecorationStridesizeINTEL},
    {"word_size", SpvDecorationWordsizeINTEL},
    {"true_dual_port", SpvDecorationTrueDualPortINTEL},
    {"sycl-buffer-location", SpvDecorationBufferLocationINTEL},
    {"sycl-latency-anchor-id", SpvDecorationLatencyControlLabelINTEL},
    {"sycl-latency-constraint", SpvDecorationLatencyControlConstraintINTEL},
};

// The bits of {params:N}, from the lowest. The cache's size is in {cache-size:N}.
static const SpvDecoration access_bits[] = {
    SpvDecorationBurstCoalesceINTEL, SpvDecorationCacheSizeINTEL,
    SpvDecorationDontStaticallyCoalesceINTEL, SpvDecorationPrefetchINTEL};

static const struct spirv_entry *entry_of(uint32_t decoration) {
  return spirv_enumerant(SPIRV_KIND_DECORATION, decoration);
}

static bool takes_strings(uint32_t decoration) {
  const struct spirv_entry *entry = entry_of(decoration);
  return entry && entry->operand_count && entry->operands[0].kind == SPIRV_KIND_LITERAL_STRING;
}

// To LLVM IR.

struct strings {
  VECTOR(const char *) list;
};

static void spell_group(struct text *text, const struct group *group,
                        const struct spirv_decoration *found) {
  text_format(text, "{%s", group->name);
  for (size_t word = 0; word < found->operand_count;) {
    const char *string = spirv_string_at(&found->operands[word]);
    if (takes_strings(found->kind))
      text_format(text, ":%s", string);
    else
      text_format(text, "%c%u", word ? ',' : ':', found->operands[word]);
    word += takes_strings(found->kind) ? spirv_string_words(string) : 1;
  }
  text_append_string(text, "}");
}

static bool is_annotation(uint32_t kind) {
  return kind == SpvDecorationUserSemantic ||
         (kind >= SpvDecorationRegisterINTEL && kind <= SpvDecorationBufferLocationINTEL) ||
         (kind >= SpvDecorationLatencyControlLabelINTEL &&
          kind <= SpvDecorationStableKernelArgumentINTEL) ||
         kind == SpvDecorationCacheControlLoadINTEL || kind == SpvDecorationCacheControlStoreINTEL;
}

static struct strings strings_of(struct reader *reader, spirv_id id, uint32_t member) {
  struct strings strings = {0};
  bool has_groups = false;
  const struct spirv_decorations all = spirv_decorations(reader->module, id);
  for (const struct spirv_decoration *item = all.items; item < all.items + all.count; item++) {
    has_groups |= item->member == member && is_annotation(item->kind);
    if (item->kind == SpvDecorationUserSemantic && item->member == member)
      VECTOR_PUSH(reader->arena, &strings.list, spirv_string_at(item->operands));
  }
  if (!has_groups)
    return strings;
  struct text *text = &reader->text;
  text_clear(text);
  for (size_t i = 0; i < COUNT_OF(groups); i++) {
    const struct spirv_decoration *found =
        spirv_member_decoration(reader->module, id, member, groups[i].decoration);
    // A parameter's buffer is in its kernel's metadata.
    if (found && (found->kind != SpvDecorationBufferLocationINTEL ||
                  spirv_opcode_of(reader->module, id) != SpvOpFunctionParameter))
      spell_group(text, &groups[i], found);
  }
  unsigned parameters = 0;
  for (size_t bit = 0; bit < COUNT_OF(access_bits); bit++)
    parameters |=
        (unsigned)(spirv_member_decoration(reader->module, id, member, access_bits[bit]) != NULL)
        << bit;
  if (parameters)
    text_format(text, "{params:%u}", parameters);
  const struct spirv_decoration *cache =
      spirv_member_decoration(reader->module, id, member, SpvDecorationCacheSizeINTEL);
  if (cache)
    text_format(text, "{cache-size:%u}", cache->operands[0]);
  if (text->size)
    VECTOR_PUSH(reader->arena, &strings.list, arena_string(reader->arena, text->data));
  return strings;
}

static LLVMTypeRef bytes_type(struct reader *reader) {
  return LLVMPointerType(reader->i8, SPACE_PRIVATE);
}

static LLVMValueRef string_constant(struct reader *reader, const char *string) {
  uint64_t *slot = bytes_map_slot(reader->arena, &reader->strings, string, strlen(string));
  if (!*slot) {
    LLVMValueRef contents =
        LLVMConstStringInContext(reader->context, string, strlen(string), false);
    LLVMValueRef variable = LLVMAddGlobal(reader->output, LLVMTypeOf(contents), "");
    LLVMSetInitializer(variable, contents);
    LLVMSetGlobalConstant(variable, true);
    LLVMSetLinkage(variable, LLVMPrivateLinkage);
    LLVMSetUnnamedAddress(variable, LLVMGlobalUnnamedAddr);
    LLVMSetSection(variable, SECTION);
    *slot = (uintptr_t)LLVMConstPointerCast(variable, bytes_type(reader));
  }
  return (LLVMValueRef)(uintptr_t)*slot;
}

enum { ANNOTATION_FIELDS = 5 }; // the subject, the string, a file, a line and arguments

static void fill_fields(struct reader *reader, LLVMValueRef *fields, LLVMValueRef subject,
                        const char *string) {
  fields[0] = subject;
  fields[1] = string_constant(reader, string);
  fields[2] = fields[4] = LLVMGetPoison(bytes_type(reader));
  fields[3] = LLVMGetPoison(reader->i32);
}

// Gives the subject as its users are to see it.
static LLVMValueRef annotate(struct reader *reader, LLVMValueRef subject, const char *string) {
  LLVMTypeRef type = LLVMTypeOf(subject);
  const bool is_pointer = type_is(type, SORT_POINTER | SORT_SCALAR);
  if (!is_pointer && !type_is(type, SORT_INTEGER | SORT_SCALAR))
    return subject;
  const bool is_variable = LLVMIsAAllocaInst(subject) && strcmp(string, REGISTER) != 0;
  LLVMValueRef fields[ANNOTATION_FIELDS];
  fill_fields(reader, fields,
              is_pointer ? reader_byte_pointer(reader, subject, LLVMGetPointerAddressSpace(type))
                         : subject,
              string);
  const char *name = is_variable ? "llvm.var.annotation" : "llvm.ptr.annotation";
  LLVMValueRef result = reader_intrinsic(reader, is_pointer ? name : "llvm.annotation",
                                         (LLVMTypeRef[]){LLVMTypeOf(fields[0]), bytes_type(reader)},
                                         llvm_annotations_take_any_string() ? 2 : 1, fields,
                                         ANNOTATION_FIELDS - !is_pointer);
  return is_variable ? subject : LLVMBuildBitCast(reader->builder, result, type, "");
}

static void annotate_members(struct reader *reader, spirv_id type, LLVMValueRef variable) {
  LLVMTypeRef contents = LLVMGetAllocatedType(variable);
  const struct spirv_decorations all = spirv_decorations(reader->module, type);
  struct map seen = {0};
  for (const struct spirv_decoration *item = all.items; item < all.items + all.count; item++) {
    if (item->member >= type_member_count(contents) || !is_annotation(item->kind) ||
        (*map_slot(reader->arena, &seen, item->member))++)
      continue;
    const struct strings strings = strings_of(reader, type, item->member);
    VECTOR_FOR_EACH (string, &strings.list)
      annotate(reader, LLVMBuildStructGEP2(reader->builder, contents, variable, item->member, ""),
               *string);
  }
}

static LLVMValueRef read_decorations(struct reader *reader, spirv_id id, LLVMValueRef value) {
  if (!reader->body.function || !type_is(LLVMTypeOf(value), SORT_POINTER))
    return value;
  if (opcode_is_variable(reader->at.opcode) && LLVMIsAAllocaInst(value)) {
    const spirv_id type = reader_variable_contents(reader, reader->at);
    if (spirv_opcode_of(reader->module, type) == SpvOpTypeStruct)
      annotate_members(reader, type, value);
  }
  // Nothing may come between phis.
  const struct strings strings =
      reader->at.opcode == SpvOpPhi ? (struct strings){0} : strings_of(reader, id, SPIRV_NO_MEMBER);
  VECTOR_FOR_EACH (string, &strings.list)
    value = annotate(reader, value, *string);
  return value;
}

static LLVMValueRef read_register(struct reader *reader, int detail) {
  (void)detail;
  return annotate(reader, reader_operand(reader, 0), REGISTER);
}

static void read_module(struct reader *reader) {
  VECTOR(LLVMValueRef) entries = {0};
  SPIRV_FOR_EACH (instruction, reader->module, reader->module->all) {
    LLVMValueRef global =
        opcode_is_variable(instruction.opcode) || instruction.opcode == SpvOpFunction
            ? reader->values[instruction.result]
            : NULL;
    const struct strings strings =
        global ? strings_of(reader, instruction.result, SPIRV_NO_MEMBER) : (struct strings){0};
    VECTOR_FOR_EACH (string, &strings.list) {
      LLVMValueRef fields[ANNOTATION_FIELDS];
      fill_fields(reader, fields, LLVMConstPointerCast(global, bytes_type(reader)), *string);
      VECTOR_PUSH(reader->arena, &entries,
                  LLVMConstStructInContext(reader->context, fields, ANNOTATION_FIELDS, false));
    }
  }
  if (!entries.count)
    return;
  LLVMValueRef contents =
      LLVMConstArray(LLVMTypeOf(entries.items[0]), entries.items, entries.count);
  LLVMValueRef list = LLVMAddGlobal(reader->output, LLVMTypeOf(contents), GLOBAL_ANNOTATIONS);
  LLVMSetInitializer(list, contents);
  LLVMSetLinkage(list, LLVMAppendingLinkage);
  LLVMSetSection(list, SECTION);
}

// To SPIR-V.

static LLVMValueRef contents_of(LLVMValueRef pointer) {
  LLVMValueRef variable = LLVMIsAGlobalVariable(ir_strip_casts(pointer));
  return variable ? LLVMGetInitializer(variable) : NULL;
}

// An attribute's integer arguments follow its string, as in "name: 1, 2".
static char *string_of(struct writer *writer, LLVMValueRef pointer, LLVMValueRef arguments) {
  LLVMValueRef contents = contents_of(pointer);
  size_t length = 0;
  const char *bytes =
      contents && LLVMIsAConstantDataArray(contents) && LLVMIsConstantString(contents)
          ? LLVMGetAsString(contents, &length)
          : "";
  char *string = arena_copy(writer->arena, bytes, length);
  LLVMValueRef values = arguments ? contents_of(arguments) : NULL;
  uint64_t number = 0;
  for (unsigned i = 0; values && ir_type_is(LLVMTypeOf(values), LLVMStructTypeKind) &&
                       i < ir_member_count(LLVMTypeOf(values)) &&
                       ir_integer(LLVMGetAggregateElement(values, i), &number);
       i++)
    string = arena_format(writer->arena, "%s%c %lld", string, i ? ',' : ':',
                          LLVMConstIntGetSExtValue(LLVMGetAggregateElement(values, i)));
  return string;
}

// Strings are separated by commas or colons, and may be quoted. Gives how many there are.
static size_t push_strings(struct writer *writer, const char *operands) {
  size_t count = 0;
  for (; *operands; count++) {
    const bool is_quoted = text_skip(&operands, "\"");
    const size_t length = strcspn(operands, is_quoted ? "\"" : ",:");
    spirv_push_string(writer->builder, operands, length);
    operands += length + strspn(operands + length, "\"");
    operands += *operands != 0;
  }
  return count;
}

// Quotes may go around each number or around the list. SIZE_MAX if anything else is there.
static size_t push_numbers(struct writer *writer, const char *operands) {
  size_t count = 0;
  for (char *end = NULL; *(operands += strspn(operands, "\",:")); operands = end, count++) {
    spirv_push(writer->builder, strtoul(operands, &end, 10));
    if (end == operands)
      return SIZE_MAX;
  }
  return count;
}

// False if the operands do not fit.
static bool write_decoration(struct writer *writer, spirv_id id, uint32_t decoration,
                             const char *operands) {
  const struct spirv_entry *entry = entry_of(decoration);
  if (!entry || !is_annotation(decoration) || !writer_is_available(writer, entry) ||
      (entry->operand_count && entry->operands[0].kind == SPIRV_KIND_ID_REF))
    return false;
  const size_t mark = spirv_mark(writer->builder);
  spirv_push_words(writer->builder, SPIRV_WORDS(id, decoration));
  size_t count = (takes_strings(decoration) ? push_strings : push_numbers)(writer, operands);
  const bool fits = decoration == SpvDecorationBankBitsINTEL ? count && count != SIZE_MAX
                                                             : count == entry->operand_count;
  if (fits)
    spirv_intern_pushed(writer->builder, SpvOpDecorate, 0, mark);
  else
    spirv_pop(writer->builder, mark, &count);
  return fits;
}

static bool write_accesses(struct writer *writer, spirv_id id, unsigned long parameters,
                           const char *whole) {
  const char *cache = strstr(whole, "{cache-size:");
  const uint32_t size = cache ? strtoul(cache + strlen("{cache-size:"), NULL, 10) : 0;
  bool has_any = false;
  for (size_t bit = 0; bit < COUNT_OF(access_bits); bit++) {
    const SpvDecoration decoration = access_bits[bit];
    const char *operand =
        arena_format(writer->arena, "%u", decoration == SpvDecorationCacheSizeINTEL ? size : 0);
    if (parameters >> bit & 1)
      has_any |= write_decoration(writer, id, decoration,
                                  entry_of(decoration)->operand_count ? operand : "");
  }
  return has_any;
}

static bool write_group(struct writer *writer, spirv_id id, const char *group, const char *whole) {
  const size_t length = strcspn(group, ":");
  const char *operands = group + length + (group[length] != 0);
  if (isdigit((unsigned char)*group))
    return write_decoration(writer, id, strtoul(group, NULL, 10), operands);
  if (ir_starts_with(group, "params:"))
    return write_accesses(writer, id, strtoul(operands, NULL, 10), whole);
  for (const struct group *row = groups; row < groups + COUNT_OF(groups); row++) {
    if (strcmp(group, row->name) == 0)
      return write_decoration(writer, id, row->decoration, "");
    if (strncmp(group, row->name, length) == 0 && !row->name[length])
      return write_decoration(writer, id, row->decoration, operands);
  }
  return false;
}

static void write_user_semantic(struct writer *writer, spirv_id id, const char *string) {
  if (*string && writer_is_available(writer, entry_of(SpvDecorationUserSemantic)))
    writer_decorate_string(writer, id, SpvDecorationUserSemantic, string);
}

// A string with no decoration in it is kept whole, and otherwise what is left of it.
static void write_annotation(struct writer *writer, spirv_id id, const char *whole) {
  char *rest = arena_allocate(writer->arena, strlen(whole) + 1, 1);
  char *rest_end = rest;
  bool has_any = false;
  for (const char *cursor = whole; *cursor;) {
    const size_t length = *cursor == '{' ? strcspn(cursor, "}") : strcspn(cursor, "{");
    const bool is_group = *cursor == '{' && cursor[length];
    const char *group = is_group ? arena_copy(writer->arena, cursor + 1, length - 1) : "";
    if (is_group && write_group(writer, id, group, whole))
      has_any = true;
    else if (!ir_starts_with(group, "sizeinfo:") && !ir_starts_with(group, "cache-size:"))
      rest_end = mempcpy(rest_end, cursor, length + is_group);
    cursor += length + is_group;
  }
  write_user_semantic(writer, id, has_any ? rest : whole);
}

// The intrinsic's pointer is to bytes, and so is the instruction's.
static spirv_id write_register(struct writer *writer, LLVMValueRef subject) {
  if (!extension_is_allowed(writer, "SPV_INTEL_fpga_reg"))
    return writer_value(writer, subject);
  const spirv_id value = writer_value_as(writer, subject, writer_type(writer, LLVMTypeOf(subject)));
  return writer_emit_1(writer, SpvOpFPGARegINTEL, writer_type_of(writer, value), value);
}

static spirv_id write_call(const struct llvm_call *call) {
  struct writer *writer = call->writer;
  const char *string =
      string_of(writer, call_argument(call, 1), call->count > 4 ? call_argument(call, 4) : NULL);
  LLVMValueRef subject = call_argument(call, 0);
  if (ir_starts_with(call->callee->name, "llvm.var.")) {
    write_annotation(writer, writer_value(writer, ir_strip_casts(subject)), string);
    return 0;
  }
  if (strcmp(string, REGISTER) == 0)
    return write_register(writer, subject);
  const spirv_id value = writer_value(writer, subject);
  if (ir_is_pointer(subject) && !LLVMIsAConstant(subject))
    write_annotation(writer, value, string);
  return value;
}

static void write_module(struct writer *writer) {
  LLVMValueRef list = LLVMGetNamedGlobal(writer->module, GLOBAL_ANNOTATIONS);
  LLVMValueRef entries = list ? LLVMGetInitializer(list) : NULL;
  for (int i = 0; entries && LLVMIsAConstantArray(entries) && i < LLVMGetNumOperands(entries);
       i++) {
    LLVMValueRef entry = LLVMIsAConstantStruct(LLVMGetOperand(entries, i));
    const int count = entry ? LLVMGetNumOperands(entry) : 0;
    LLVMValueRef subject = count > 1 ? ir_strip_casts(LLVMGetOperand(entry, 0)) : NULL;
    if (!subject ||
        !(LLVMIsAGlobalVariable(subject) || map_get(&writer->functions, (uintptr_t)subject)))
      continue;
    writer->place = subject;
    write_annotation(
        writer,
        LLVMIsAFunction(subject) ? writer_function(writer, subject)->id
                                 : writer_constant(writer, subject),
        string_of(writer, LLVMGetOperand(entry, 1), count > 4 ? LLVMGetOperand(entry, 4) : NULL));
  }
}

const struct extension extension_annotations = {
    .rules = (const struct reader_rule[]){{SpvOpFPGARegINTEL, read_register}, {0}},
    .read_decorations = read_decorations,
    .read_module = read_module,
    .call_rules = (const struct call_rule[]){{"llvm.var.annotation", write_call},
                                             {"llvm.ptr.annotation", write_call},
                                             {"llvm.annotation", write_call},
                                             {0}},
    .write_module = write_module,
};
