// What a module says of itself: its memory model, its source language and the features it uses.
#include "translator/to_spirv/writer.h"

#include <string.h>

static struct ir_list first_node(struct writer *writer, const char *name) {
  return ir_list_node(writer->arena, ir_named_metadata(writer->arena, writer->module, name), 0);
}

// As OpSource writes it: 1.2 is 102000. 0 if the module does not say.
static uint32_t version_in(struct writer *writer, const char *name) {
  const struct ir_list version = first_node(writer, name);
  return (uint32_t)(ir_list_integer(version, 0, 0) * 100000 +
                    ir_list_integer(version, 1, 0) * 1000);
}

bool writer_is_legacy_spir(struct writer *writer) {
  static const char extensions[] = "opencl.used.extensions";
  return version_in(writer, "opencl.spir.version") == 102000 &&
         version_in(writer, "opencl.ocl.version") <= 102000 &&
         LLVMGetNamedMetadata(writer->module, extensions, strlen(extensions));
}

static void write_source(struct writer *writer) {
  const struct ir_list source = first_node(writer, "spirv.Source");
  uint32_t version = version_in(writer, "opencl.ocl.version");
  uint32_t language = version ? SpvSourceLanguageOpenCL_C : SpvSourceLanguageUnknown;
  const uint32_t cxx_version = version_in(writer, "opencl.cxx.version");
  if (source.count) {
    language = (uint32_t)ir_list_integer(source, 0, 0);
    version = (uint32_t)ir_list_integer(source, 1, 0);
  } else if (cxx_version) {
    language = SpvSourceLanguageCPP_for_OpenCL;
    version = cxx_version >= 2021 * 100000 ? 202100 : cxx_version;
  } else if (version == 201000 || version == 202000) {
    language = SpvSourceLanguageOpenCL_CPP;
    version = 100000;
  }
  if (!spirv_enumerant(SPIRV_KIND_SOURCE_LANGUAGE, language))
    language = SpvSourceLanguageUnknown;
  spirv_emit(writer->builder, SpvOpSource, 0, SPIRV_WORDS(language, version));
}

static void write_features(struct writer *writer, const char *name, SpvOp opcode) {
  static const struct {
    const char *feature;
    SpvCapability capability;
  } capabilities[] = {
      {"cl_doubles", SpvCapabilityFloat64},
      {"cl_images", SpvCapabilityImageBasic},
      {"cl_khr_fp16", SpvCapabilityFloat16},
      {"cl_khr_int64_base_atomics", SpvCapabilityInt64Atomics},
      {"cl_khr_int64_extended_atomics", SpvCapabilityInt64Atomics},
      {"cl_khr_mipmap_image", SpvCapabilityImageMipmap},
      {"cl_khr_subgroups", SpvCapabilityGroups},
  };
  const struct ir_list lists = ir_named_metadata(writer->arena, writer->module, name);
  for (size_t i = 0; i < lists.count; i++) {
    const struct ir_list list = ir_list_node(writer->arena, lists, i);
    for (size_t j = 0; j < list.count; j++) {
      const char *feature = ir_list_string(writer->arena, list, j);
      for (size_t k = 0; k < COUNT_OF(capabilities); k++)
        if (strcmp(feature, capabilities[k].feature) == 0)
          spirv_require_capability(writer->builder, capabilities[k].capability);
      if (!*feature || opcode == SpvOpNop)
        continue;
      const size_t mark = spirv_mark(writer->builder);
      spirv_push_string(writer->builder, feature, strlen(feature));
      spirv_intern_pushed(writer->builder, opcode, 0, mark);
    }
  }
}

void writer_write_header(struct writer *writer) {
  struct spirv_builder *builder = writer->builder;
  spirv_import(builder, SPIRV_SET_OPENCL);
  spirv_require_capability(builder, SpvCapabilityAddresses);
  spirv_require_capability(builder, SpvCapabilityKernel);
  if (writer->target.version)
    spirv_require_version(builder, writer->target.version);

  const uint32_t addressing = writer->target.address_bits == 32 ? SpvAddressingModelPhysical32
                                                                : SpvAddressingModelPhysical64;
  const uint32_t model =
      (uint32_t)ir_list_integer(first_node(writer, "spirv.MemoryModel"), 1, SpvMemoryModelOpenCL);
  if (!spirv_enumerant(SPIRV_KIND_MEMORY_MODEL, model))
    writer_refuse(writer, "spirv.MemoryModel names the unknown model %u", model);
  spirv_emit(builder, SpvOpMemoryModel, 0, SPIRV_WORDS(addressing, model));

  write_features(writer, "opencl.used.extensions", SpvOpSourceExtension);
  write_features(writer, "spirv.SourceExtension", SpvOpSourceExtension);
  write_features(writer, "opencl.used.optional.core.features", SpvOpNop);
  write_source(writer);
}
