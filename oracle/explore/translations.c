#include "oracle/explore/translations.h"

static bool translate(const struct source *source, const struct frontend_options *options,
                      struct text *output, struct error *error) {
  enum frontend_failure failure;
  return frontend_translate(source, options, output, &failure, error);
}

static struct source source_of(enum source_format format, const char *name,
                               const struct text *text) {
  return (struct source){format, name, text_string(text), text->size};
}

bool translations_make(const struct source *source, const struct frontend_options *options,
                       struct translation translations[TRANSLATION_COUNT], struct error *error) {
  struct frontend_options own = *options;
  own.translator = NULL;
  struct translation *one_way = &translations[0], *round_trip = &translations[1];
  *one_way = (struct translation){"the translation", "translation.spv"};
  *round_trip = (struct translation){"the round trip", "round-trip.spv"};

  const bool starts_as_spirv = source_is_spirv(source);
  if (!starts_as_spirv && !translate(source, options, &one_way->spirv, error))
    return false;
  const struct source spirv =
      starts_as_spirv ? *source : source_of(FORMAT_SPIRV_BINARY, source->name, &one_way->spirv);
  struct text bitcode = {0};
  bool is_made = translate(&spirv, options, &bitcode, error);
  const struct source llvm = source_of(FORMAT_LLVM_BITCODE, source->name, &bitcode);
  if (is_made && starts_as_spirv)
    is_made = translate(&llvm, &own, &one_way->spirv, error);
  if (is_made)
    is_made = translate(&llvm, starts_as_spirv ? options : &own, &round_trip->spirv, error);
  text_free(&bitcode);
  return is_made;
}
