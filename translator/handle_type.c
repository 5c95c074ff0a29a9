#include "translator/handle_type.h"

#include "base/vector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_CAPACITY = 128 };

#define AVC(name, type)                                                                            \
  {"intel_sub_group_avc_" #name, "intel_sub_group_avc_" #name "_t", SpvOpTypeAvc##type##INTEL,     \
   SPACE_PRIVATE}

// SPIR-V's spellings come from the grammar. These are the handles that need more.
static const struct handle_row {
  const char *opencl, *mangled;
  SpvOp opcode;
  enum address_space space;
} rows[] = {
    {"image", "image", SpvOpTypeImage, SPACE_GLOBAL},
    {"sampler", "sampler", SpvOpTypeSampler, SPACE_CONSTANT},
    {"pipe", "pipe", SpvOpTypePipe, SPACE_GLOBAL},
    {"event", "event", SpvOpTypeEvent, SPACE_PRIVATE},
    {"clk_event", "clkevent", SpvOpTypeDeviceEvent, SPACE_PRIVATE},
    {"reserve_id", "reserveid", SpvOpTypeReserveId, SPACE_PRIVATE},
    {"queue", "queue", SpvOpTypeQueue, SPACE_PRIVATE},
    {NULL, NULL, SpvOpTypeSampledImage, SPACE_GLOBAL},
    {NULL, NULL, SpvOpTypePipeStorage, SPACE_GLOBAL},
    {NULL, NULL, SpvOpTypeNamedBarrier, SPACE_LOCAL},
    {NULL, NULL, SpvOpTypeVmeImageINTEL, SPACE_GLOBAL},
    {NULL, NULL, SpvOpTypeBufferSurfaceINTEL, SPACE_GLOBAL},
    {NULL, NULL, SpvOpTypeTaskSequenceINTEL, SPACE_GLOBAL},
    AVC(ime_payload, ImePayload),
    AVC(ref_payload, RefPayload),
    AVC(sic_payload, SicPayload),
    AVC(mce_payload, McePayload),
    AVC(ime_result_single_reference_streamout, ImeResultSingleReferenceStreamout),
    AVC(ime_result_dual_reference_streamout, ImeResultDualReferenceStreamout),
    AVC(ime_single_reference_streamin, ImeSingleReferenceStreamin),
    AVC(ime_dual_reference_streamin, ImeDualReferenceStreamin),
    AVC(ime_result, ImeResult),
    AVC(ref_result, RefResult),
    AVC(sic_result, SicResult),
    AVC(mce_result, MceResult),
};

static const char *const texel_names[TEXEL_COUNT] = {"void", "half", "float",
                                                     "int",  "uint", "long"};
static const char *const access_suffixes[] = {"_ro", "_wo", "_rw"};

static const struct handle_row *row_of(SpvOp opcode) {
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    if (rows[i].opcode == opcode)
      return &rows[i];
  return NULL;
}

bool handle_type_is(SpvOp opcode) {
  return row_of(opcode) != NULL;
}

bool handle_type_has_image(SpvOp opcode) {
  return opcode == SpvOpTypeImage || opcode == SpvOpTypeSampledImage ||
         opcode == SpvOpTypeVmeImageINTEL;
}

bool handle_type_has_access(SpvOp opcode) {
  return handle_type_has_image(opcode) || opcode == SpvOpTypePipe ||
         opcode == SpvOpTypeBufferSurfaceINTEL;
}

unsigned handle_type_address_space(SpvOp opcode) {
  const struct handle_row *row = row_of(opcode);
  return row ? row->space : SPACE_PRIVATE;
}

// LLVM numbers a second type of the same name: opencl.event_t.3.
static bool at_end(const char *cursor) {
  return !*cursor || *cursor == '.';
}

static bool parse_spirv(const char *cursor, struct handle_type *handle) {
  char name[NAME_CAPACITY + 4];
  const size_t length = strcspn(cursor, "._");
  snprintf(name, sizeof name, "Type%.*s", (int)length, cursor);
  const struct spirv_entry *entry = spirv_opcode_named(name, strlen(name));
  if (!entry || !handle_type_is(entry->value))
    return false;
  handle->opcode = entry->value;
  cursor += length;
  handle->access_unknown = !text_skip(&cursor, "._") && !text_skip(&cursor, "__");
  if (handle->access_unknown)
    return at_end(cursor);

  const bool is_image = handle_type_has_image(handle->opcode);
  for (unsigned texel = 0; is_image && texel < TEXEL_COUNT; texel++)
    if (text_skip(&cursor, texel_names[texel]))
      handle->texel = texel;
  for (unsigned field = is_image ? 0 : HANDLE_ACCESS; field < HANDLE_FIELD_COUNT; field++) {
    char *end;
    text_skip(&cursor, "_");
    handle->fields[field] = (uint32_t)strtoul(cursor, &end, 10);
    cursor = end;
  }
  return at_end(cursor);
}

static bool parse_image_shape(const char **cursor, uint32_t *fields) {
  if (text_skip(cursor, "1d"))
    fields[HANDLE_DIM] =
        text_skip(cursor, "_buffer") || text_skip(cursor, "buffer") ? SpvDimBuffer : SpvDim1D;
  else if (text_skip(cursor, "2d"))
    fields[HANDLE_DIM] = SpvDim2D;
  else if (text_skip(cursor, "3d"))
    fields[HANDLE_DIM] = SpvDim3D;
  else
    return false;
  // SPIR 1.2 mangles these without the underscores.
  fields[HANDLE_ARRAYED] = text_skip(cursor, "_array") || text_skip(cursor, "array");
  fields[HANDLE_MULTISAMPLED] = text_skip(cursor, "_msaa") || text_skip(cursor, "msaa");
  fields[HANDLE_DEPTH] = text_skip(cursor, "_depth") || text_skip(cursor, "depth");
  return true;
}

static bool parse_opencl(const char *cursor, const char *ending, struct handle_type *handle) {
  for (size_t i = 0; i < COUNT_OF(rows) && !handle->opcode; i++)
    if (rows[i].opencl && (text_skip(&cursor, *ending ? rows[i].opencl : rows[i].mangled) ||
                           text_skip(&cursor, *ending ? rows[i].mangled : rows[i].opencl)))
      handle->opcode = rows[i].opcode;
  if (!handle->opcode ||
      (handle->opcode == SpvOpTypeImage && !parse_image_shape(&cursor, handle->fields)))
    return false;
  handle->access_unknown = handle_type_has_access(handle->opcode);
  for (unsigned access = 0; access < COUNT_OF(access_suffixes); access++)
    if (text_skip(&cursor, access_suffixes[access])) {
      handle->fields[HANDLE_ACCESS] = access;
      handle->access_unknown = false;
    }
  return text_skip(&cursor, ending) && at_end(cursor);
}

bool handle_type_parse(const char *name, size_t length, struct handle_type *handle) {
  char copy[NAME_CAPACITY];
  *handle = (struct handle_type){0};
  if (length >= sizeof copy)
    return false;
  memcpy(copy, name, length);
  copy[length] = 0;

  const char *cursor = copy;
  if (text_skip(&cursor, "spirv.") || text_skip(&cursor, "__spirv_"))
    return parse_spirv(cursor, handle);
  if (text_skip(&cursor, "ocl_"))
    return parse_opencl(cursor, "", handle);
  text_skip(&cursor, "opencl.");
  return parse_opencl(cursor, "_t", handle);
}

static void spell_spirv(const struct handle_type *handle, enum handle_spelling spelling,
                        struct text *name) {
  const bool mangled = spelling == HANDLE_OPENCL_MANGLED || spelling == HANDLE_SPIRV_MANGLED;
  text_format(name, "%s%s", mangled ? "__spirv_" : "spirv.",
              spirv_opcode_name(handle->opcode) + strlen("OpType"));
  if (spelling == HANDLE_TARGET_NAME || !handle_type_has_access(handle->opcode))
    return;
  const bool is_image = handle_type_has_image(handle->opcode);
  text_append_string(name, mangled ? "_" : ".");
  if (is_image)
    text_format(name, "_%s", texel_names[handle->texel]);
  for (unsigned field = is_image ? 0 : HANDLE_ACCESS; field < HANDLE_FIELD_COUNT; field++)
    text_format(name, "_%u", handle->fields[field]);
}

void handle_type_spell(const struct handle_type *handle, enum handle_spelling spelling,
                       struct text *name) {
  const struct handle_row *row = row_of(handle->opcode);
  if (spelling >= HANDLE_SPIRV_MANGLED || !row || !row->opencl) {
    spell_spirv(handle, spelling, name);
    return;
  }
  const bool mangled = spelling == HANDLE_OPENCL_MANGLED;
  const bool is_image = handle->opcode == SpvOpTypeImage;
  const uint32_t *fields = handle->fields;
  text_append_string(name, mangled ? "ocl_" : spelling == HANDLE_OPENCL_STRUCT ? "opencl." : "");
  text_append_string(name, mangled ? row->mangled : row->opencl);
  if (is_image) {
    const SpvDim dim = fields[HANDLE_DIM];
    text_format(name, "%dd%s%s%s%s", 1 + (dim == SpvDim2D) + 2 * (dim == SpvDim3D),
                dim == SpvDimBuffer ? "_buffer" : "", fields[HANDLE_ARRAYED] ? "_array" : "",
                fields[HANDLE_MULTISAMPLED] ? "_msaa" : "",
                fields[HANDLE_DEPTH] == 1 ? "_depth" : "");
  }
  const bool shows_access =
      is_image ? spelling != HANDLE_OPENCL_C
               : handle->opcode == SpvOpTypePipe && spelling == HANDLE_OPENCL_STRUCT;
  if (shows_access)
    text_append_string(name, access_suffixes[fields[HANDLE_ACCESS] % COUNT_OF(access_suffixes)]);
  if (!mangled)
    text_append_string(name, "_t");
}
