#include "translator/extensions/extensions.h"

static const struct extension *const extensions[] = {
    &extension_aliasing,
    &extension_argument_metadata,
    &extension_function_metadata,
};

#define FOR_EACH_WITH(extension, member)                                                           \
  for (const struct extension *const *extension = extensions;                                      \
       extension < extensions + COUNT_OF(extensions); extension++)                                 \
    if ((*extension)->member)

void extensions_add_rules(struct reader *reader) {
  FOR_EACH_WITH (extension, rules)
    reader_add_rules(reader, (*extension)->rules);
}

LLVMValueRef extensions_read_decorations(struct reader *reader, spirv_id id, LLVMValueRef value) {
  FOR_EACH_WITH (extension, read_decorations)
    value = (*extension)->read_decorations(reader, id, value);
  return value;
}

void extensions_read_function(struct reader *reader, const struct spirv_function *source,
                              LLVMValueRef function) {
  FOR_EACH_WITH (extension, read_function)
    (*extension)->read_function(reader, source, function);
}

bool extensions_describe_mode(SpvExecutionMode mode) {
  bool is_described = false;
  FOR_EACH_WITH (extension, describes_mode)
    is_described |= (*extension)->describes_mode(mode);
  return is_described;
}

void extensions_read_module(struct reader *reader) {
  FOR_EACH_WITH (extension, read_module)
    (*extension)->read_module(reader);
}
