#include "oracle/replay.h"

#include "runner/job/job.h"

static void format_command(struct text *text, const char *option, const char *const *words) {
  struct text command = {0};
  for (const char *const *word = words; *word; word++) {
    text_append_string(&command, command.size ? " " : "");
    job_quote_word(&command, *word);
  }
  text_format(text, " %s ", option);
  job_format_word(text, text_string(&command));
  text_free(&command);
}

void replay_format_translator(struct text *text, const struct frontend_options *frontend) {
  if (frontend->optimizes_reverse)
    text_append_string(text, " --optimize-round-trip");
  if (!frontend->translator)
    return;
  format_command(text, "--translator", frontend->translator);
  if (frontend->llvm_version)
    text_format(text, " --llvm %u", frontend->llvm_version);
}

void replay_format_subject(struct text *text, const struct subject *subject) {
  if (subject->optimizer) {
    format_command(text, "--optimizer", subject->optimizer);
    text_format(text, " --optimizer-reads %s", subject->optimizer_reads_spirv ? "spirv" : "llvm");
  }
  if (subject->driver) {
    text_append_string(text, " --driver ");
    job_format_word(text, subject->driver);
  }
  if (subject->skips_form[DRIVER_FROM_SOURCE] || subject->skips_form[DRIVER_FROM_SPIRV])
    text_format(text, " --driver-from %s",
                subject->skips_form[DRIVER_FROM_SOURCE] ? "spirv" : "source");
  if (subject->ulps)
    text_format(text, " --ulps %u", subject->ulps);
}
