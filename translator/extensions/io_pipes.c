// SPV_INTEL_io_pipes: the number of the port that a pipe's storage stands for.
#include "translator/extensions/extensions.h"

static const char METADATA[] = "io_pipe_id";

static LLVMValueRef read_decorations(struct reader *reader, spirv_id id, LLVMValueRef value) {
  const struct spirv_decoration *port =
      spirv_decoration(reader->module, id, SpvDecorationIOPipeStorageINTEL);
  if (port)
    reader_attach(reader, value, METADATA, reader_metadata_words(reader, port->operands, 1));
  return value;
}

static void write_module(struct writer *writer) {
  IR_GLOBALS (variable, writer->module) {
    const struct ir_list port = ir_node(writer->arena, ir_attachment(variable, METADATA));
    if (port.count)
      extension_add(writer, SPIRV_KIND_DECORATION, writer_constant(writer, variable),
                    SPIRV_WORDS(SpvDecorationIOPipeStorageINTEL, ir_list_integer(port, 0, 0)));
  }
}

const struct extension extension_io_pipes = {
    .read_decorations = read_decorations,
    .write_module = write_module,
};
