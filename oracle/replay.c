#include "oracle/replay.h"

#include "runtime/job/job.h"

void replay_format_translator(struct text *text, const struct frontend_options *frontend) {
  if (!frontend->translator)
    return;
  struct text command = {0};
  for (const char *const *word = frontend->translator; *word; word++) {
    text_append_string(&command, command.size ? " " : "");
    job_format_word(&command, *word);
  }
  text_append_string(text, " --translator ");
  job_format_word(text, text_string(&command));
  text_free(&command);
  if (frontend->llvm_version)
    text_format(text, " --llvm %u", frontend->llvm_version);
}
