#include "interp/compiler/machine_code.h"

#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SECTION_LIMIT = 64, SECTION_ALIGNMENT = 256 };

struct elf {
  const struct text *file;
  Elf64_Shdr sections[SECTION_LIMIT];
  size_t section_count;
  size_t places[SECTION_LIMIT]; // in the pages
  const Elf64_Shdr *symbols;
  uint8_t *pages;
};

static bool holds(uint64_t size, uint64_t offset, uint64_t length) {
  return offset <= size && length <= size - offset;
}

static bool is_loaded(const struct elf *elf, size_t section) {
  return section < elf->section_count && elf->sections[section].sh_flags & SHF_ALLOC;
}

// Returns the size of the pages, or 0 if the file is not what clang should have written.
static size_t read_sections(struct elf *elf) {
  Elf64_Ehdr header;
  if (elf->file->size < sizeof header)
    return 0;
  memcpy(&header, elf->file->data, sizeof header);
  const size_t table_size = header.e_shnum * sizeof(Elf64_Shdr);
  if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_type != ET_REL ||
      header.e_machine != EM_X86_64 || header.e_shnum > SECTION_LIMIT ||
      !holds(elf->file->size, header.e_shoff, table_size))
    return 0;
  memcpy(elf->sections, elf->file->data + header.e_shoff, table_size);
  elf->section_count = header.e_shnum;
  size_t size = SECTION_ALIGNMENT; // a sanitizer reads what lies just before a function
  for (size_t index = 0; index < elf->section_count; index++) {
    const Elf64_Shdr *section = &elf->sections[index];
    if (!holds(elf->file->size, section->sh_offset, section->sh_size) ||
        section->sh_flags & SHF_WRITE || section->sh_addralign > SECTION_ALIGNMENT)
      return 0;
    if (section->sh_type == SHT_SYMTAB && section->sh_link < elf->section_count)
      elf->symbols = section;
    elf->places[index] = size;
    if (is_loaded(elf, index))
      size += (section->sh_size + SECTION_ALIGNMENT - 1) / SECTION_ALIGNMENT * SECTION_ALIGNMENT;
  }
  return elf->symbols ? size : 0;
}

// False if the table has no such entry.
static bool read_entry(const struct elf *elf, const Elf64_Shdr *table, size_t index, void *entry,
                       size_t size) {
  if (index >= table->sh_size / size)
    return false;
  memcpy(entry, elf->file->data + table->sh_offset + index * size, size);
  return true;
}

static const char *name_of(const struct elf *elf, const Elf64_Sym *symbol) {
  const Elf64_Shdr *names = &elf->sections[elf->symbols->sh_link];
  return symbol->st_name < names->sh_size ? elf->file->data + names->sh_offset + symbol->st_name
                                          : "";
}

static bool relocate(const struct elf *elf, const Elf64_Shdr *table, struct error *error) {
  Elf64_Rela entry;
  for (size_t index = 0; read_entry(elf, table, index, &entry, sizeof entry); index++) {
    Elf64_Sym symbol = {0};
    read_entry(elf, elf->symbols, ELF64_R_SYM(entry.r_info), &symbol, sizeof symbol);
    const uint32_t type = ELF64_R_TYPE(entry.r_info);
    if (!is_loaded(elf, symbol.st_shndx))
      return error_set(error, "the compiled code needs '%s'", name_of(elf, &symbol));
    if ((type != R_X86_64_PC32 && type != R_X86_64_PLT32) ||
        !holds(elf->sections[table->sh_info].sh_size, entry.r_offset, sizeof(uint32_t)))
      return error_set(error, "the compiled code has a relocation of type %u", type);
    const size_t place = elf->places[table->sh_info] + entry.r_offset;
    const uint32_t distance = (uint32_t)(elf->places[symbol.st_shndx] + symbol.st_value +
                                         (uint64_t)entry.r_addend - place);
    memcpy(elf->pages + place, &distance, sizeof distance);
  }
  return true;
}

static bool fill_pages(const struct elf *elf, struct error *error) {
  for (size_t index = 0; index < elf->section_count; index++)
    if (is_loaded(elf, index))
      memcpy(elf->pages + elf->places[index], elf->file->data + elf->sections[index].sh_offset,
             elf->sections[index].sh_size);
  for (size_t index = 0; index < elf->section_count; index++) {
    const Elf64_Shdr *section = &elf->sections[index];
    if (section->sh_type == SHT_RELA && is_loaded(elf, section->sh_info) &&
        !relocate(elf, section, error))
      return false;
  }
  return true;
}

static bool find_functions(const struct elf *elf, region_function **functions, size_t count,
                           struct error *error) {
  Elf64_Sym symbol;
  for (size_t index = 0; read_entry(elf, elf->symbols, index, &symbol, sizeof symbol); index++) {
    const char *name = name_of(elf, &symbol);
    if (!text_skip(&name, "region_") || !is_loaded(elf, symbol.st_shndx))
      continue;
    char *end;
    const size_t number = strtoul(name, &end, 10);
    if (!*end && number < count)
      functions[number] = (region_function *)((uintptr_t)elf->pages + elf->places[symbol.st_shndx] +
                                              symbol.st_value);
  }
  for (size_t number = 0; number < count; number++)
    if (!functions[number])
      return error_set(error, "the compiled code lacks region %zu", number);
  return true;
}

bool machine_code_load(struct machine_code *code, const struct text *object,
                       region_function **functions, size_t count, struct error *error) {
  struct elf elf = {object};
  const size_t size = read_sections(&elf);
  if (!size)
    return error_set(error, "the compiler wrote no object file that can be loaded");
  elf.pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (elf.pages == MAP_FAILED)
    return error_out_of_memory(error);
  *code = (struct machine_code){elf.pages, size};
  if (fill_pages(&elf, error) && find_functions(&elf, functions, count, error)) {
    if (mprotect(elf.pages, size, PROT_READ | PROT_EXEC) == 0)
      return true;
    error_set(error, "cannot make memory executable: %s", strerror(errno));
  }
  machine_code_unload(code);
  return false;
}

void machine_code_unload(struct machine_code *code) {
  if (code->pages)
    munmap(code->pages, code->size);
  *code = (struct machine_code){0};
}
