#include "host/opencl/binary.h"

#include "base/map.h"

#include <string.h>

enum { VERSION = 1, FLAG_UNIFORM_GROUPS = 1, STORED_SPIRV = 0, STORED_BITCODE = 1 };

struct binary_header {
  char magic[8];
  uint32_t version, type, format, flags;
  uint64_t code_size, checksum;
};

static const char magic[8] = {'L', 'O', 'C', 'K', 'S', 'T', 'E', 'P'};

void binary_add_file(struct binary *binary, const char *name, const char *text) {
  text_append(&binary->files, name, strlen(name) + 1);
  text_append(&binary->files, text, strlen(text) + 1);
}

void binary_free(struct binary *binary) {
  text_free(&binary->code);
  text_free(&binary->files);
  *binary = (struct binary){0};
}

static bool fill(struct binary *binary, const void *code, size_t code_size, const void *files,
                 size_t files_size, struct error *error) {
  text_append(&binary->code, code, code_size);
  text_append(&binary->files, files, files_size);
  if (!binary->code.failed && !binary->files.failed)
    return true;
  binary_free(binary);
  return error_out_of_memory(error);
}

bool binary_copy(struct binary *copy, const struct binary *binary, struct error *error) {
  *copy = (struct binary){binary->type, binary->format, binary->needs_uniform_groups};
  return fill(copy, text_string(&binary->code), binary->code.size, text_string(&binary->files),
              binary->files.size, error);
}

size_t binary_stored_size(const struct binary *binary) {
  return binary->type ? sizeof(struct binary_header) + binary->code.size + binary->files.size : 0;
}

static uint64_t checksum(const struct binary_header *header, const unsigned char *bytes,
                         size_t size) {
  return hash_bytes(hash_bytes(0, header, offsetof(struct binary_header, checksum)),
                    bytes + sizeof *header, size - sizeof *header);
}

void binary_store(const struct binary *binary, unsigned char *bytes) {
  struct binary_header header = {
      .version = VERSION,
      .type = binary->type,
      .format = binary->format == FORMAT_SPIRV_BINARY ? STORED_SPIRV : STORED_BITCODE,
      .flags = binary->needs_uniform_groups ? FLAG_UNIFORM_GROUPS : 0,
      .code_size = binary->code.size,
  };
  memcpy(header.magic, magic, sizeof magic);
  unsigned char *code = bytes + sizeof header;
  memcpy(code, text_string(&binary->code), binary->code.size);
  memcpy(code + binary->code.size, text_string(&binary->files), binary->files.size);
  header.checksum = checksum(&header, bytes, binary_stored_size(binary));
  memcpy(bytes, &header, sizeof header);
}

static bool holds_whole_files(const unsigned char *files, size_t size) {
  size_t strings = 0;
  for (size_t i = 0; i < size; i++)
    strings += files[i] == 0;
  return strings % 2 == 0 && (size == 0 || files[size - 1] == 0);
}

bool binary_restore(struct binary *binary, const unsigned char *bytes, size_t size,
                    struct error *error) {
  struct binary_header header;
  if (size < sizeof header || memcmp(bytes, magic, sizeof magic) != 0)
    return error_set(error, "it is not a program binary of Lockstep's");
  memcpy(&header, bytes, sizeof header);
  if (header.version != VERSION)
    return error_set(error, "the binary has version %u, and this Lockstep reads version %d",
                     header.version, VERSION);
  const unsigned char *code = bytes + sizeof header;
  const size_t rest = size - sizeof header;
  if (header.checksum != checksum(&header, bytes, size) || header.code_size > rest ||
      !header.type || header.type > CL_PROGRAM_BINARY_TYPE_EXECUTABLE ||
      !is_at_most_one_bit(header.type) || header.format > STORED_BITCODE ||
      !holds_whole_files(code + header.code_size, rest - header.code_size))
    return error_set(error, "the binary is damaged or cut short");
  *binary = (struct binary){
      .type = header.type,
      .format = header.format == STORED_SPIRV ? FORMAT_SPIRV_BINARY : FORMAT_LLVM_BITCODE,
      .needs_uniform_groups = header.flags & FLAG_UNIFORM_GROUPS,
  };
  return fill(binary, code, header.code_size, code + header.code_size, rest - header.code_size,
              error);
}
