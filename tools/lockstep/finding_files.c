#include "tools/lockstep/finding_files.h"
#include "base/file.h"

#include "report/junit.h"
#include "report/sarif.h"

bool finding_files_prepare(struct cli *cli, struct suppressions **suppressions) {
  const struct run_options *options = &cli->options;
  const char *const outputs[] = {options->sarif, options->write_suppressions};
  for (size_t i = 0; i < COUNT_OF(outputs); i++)
    if (outputs[i] && !file_check_writable(outputs[i], &cli->error))
      return false;
  *suppressions = options->suppress ? suppressions_read(options->suppress, &cli->error) : NULL;
  return *suppressions || !options->suppress;
}

bool finding_files_write(struct cli *cli, const struct suppressions *suppressions,
                         const json_t *findings, const json_t *notices, bool is_complete) {
  const char *sarif = cli->options.sarif, *rules = cli->options.write_suppressions;
  return (!sarif || sarif_save(sarif, findings, notices, is_complete, &cli->error)) &&
         (!rules || suppressions_save(rules, suppressions, findings, &cli->error));
}
