// Source locations, as OpLine.
#include "translator/to_spirv/writer.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static spirv_id file_string(struct writer *writer, LLVMMetadataRef file) {
  spirv_id id = (spirv_id)map_get(&writer->files, (uintptr_t)file);
  if (id)
    return id;
  unsigned name_length, folder_length;
  const char *name = LLVMDIFileGetFilename(file, &name_length);
  const char *folder = LLVMDIFileGetDirectory(file, &folder_length);
  const bool stands_alone =
      !folder_length || (name_length && *name == '/') || (folder_length == 1 && *folder == '.');
  const char *path =
      arena_format(writer->arena, "%.*s%s%.*s", stands_alone ? 0 : (int)folder_length,
                   stands_alone ? "" : folder, stands_alone ? "" : "/", (int)name_length,
                   name_length ? name : "");
  id = spirv_add_string(writer->builder, path, strlen(path));
  writer_remember(writer, &writer->files, file, id);
  return id;
}

void writer_mark_line(struct writer *writer, LLVMValueRef instruction) {
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
  LLVMMetadataRef file = location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
  if (!file || !LLVMDILocationGetLine(location))
    return;
  const struct written_line line = {file_string(writer, file), LLVMDILocationGetLine(location),
                                    LLVMDILocationGetColumn(location)};
  if (memcmp(&line, &writer->line, sizeof line) != 0)
    spirv_emit(writer->builder, SpvOpLine, 0, SPIRV_WORDS(line.file, line.line, line.column));
  writer->line = line;
}
