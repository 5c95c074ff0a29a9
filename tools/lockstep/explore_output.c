// What `lockstep explore` prints.
#include "base/printable.h"
#include "report/story.h"
#include "report/summary.h"
#include "runtime/assumptions.h"
#include "tools/lockstep/explore.h"
#include "tools/lockstep/results.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct exploration *reference_of(const struct explore_command *command) {
  return command->programs[0].exploration;
}

// An outcome that a reference has not shown so far may be among those that it did not reach.
static bool is_added(const struct explore_command *command, const struct explore_outcome *outcome) {
  return exploration_is_complete(reference_of(command)) &&
         !exploration_has_outcome(reference_of(command), outcome);
}

static size_t count_added(const struct explore_command *command,
                          const struct explored_program *program) {
  size_t count = 0;
  VECTOR_FOR_EACH (outcome, &program->exploration->outcomes)
    count += is_added(command, outcome);
  return count;
}

static size_t count_explored(const struct explore_command *command) {
  size_t count = 0;
  while (count < command->program_count && command->programs[count].exploration)
    count++;
  return count;
}

static enum status status_of(const struct explore_command *command) {
  enum status status = STATUS_CLEAN;
  for (size_t i = 0; i < count_explored(command); i++) {
    const struct explored_program *program = &command->programs[i];
    if (program->exploration->witnesses.count > 0 || count_added(command, program) > 0)
      return STATUS_FINDINGS;
    if (!exploration_is_complete(program->exploration))
      status = STATUS_CANNOT_TELL;
  }
  return status;
}

// Without --print: the objects that some execution changed, and the blank ones.
static void choose_shown_objects(void *context) {
  struct explore_command *command = context;
  for (size_t index = 0; index < command->job->objects.count; index++) {
    const struct job_object *object = &command->job->objects.items[index];
    bool is_shown = object->is_blank && object->data;
    for (size_t i = 0; i < count_explored(command); i++)
      is_shown |= command->programs[i].exploration->has_changed[index];
    if (is_shown)
      VECTOR_PUSH(command->cli->arena, &command->shown, index);
  }
}

static void format_settings(struct text *text, const struct settings *settings) {
  if (settings->checks & CHECK_UNIFORM_WRITES)
    text_append_string(text, " --uniform-writes");
  if (settings->checks & CHECK_NAN)
    text_append_string(text, " --check nan");
  if (settings->assumptions) {
    struct text names = {0};
    assumptions_format(settings->assumptions, &names);
    text_format(text, " --assume %s", text_string(&names));
    text_free(&names);
  }
  if (settings->sub_group_size)
    text_format(text, " --sub-group-size %u", settings->sub_group_size);
  if (settings->step_limit)
    text_format(text, " --max-steps %" PRIu64, settings->step_limit);
}

// A launch file names its own program, so no command runs it with another.
static bool has_replay(const struct explore_command *command,
                       const struct explored_program *program) {
  return program->file && (!command->job->file || program == command->programs);
}

static void format_replay(struct text *text, const struct explore_command *command,
                          const struct explored_program *program, const char *schedule) {
  const struct frontend_options *frontend = &command->cli->frontend;
  text_append_string(text, "lockstep run ");
  job_format_word(text, program->file);
  if (!program->is_translation) {
    if (frontend->build_options) {
      text_append_string(text, " --build-options=");
      job_format_word(text, frontend->build_options);
    }
    text_append_string(text, frontend->optimize ? " --optimize" : "");
    text_append_string(text, frontend->address_32 ? " --address-bits 32" : "");
  }
  format_settings(text, &command->request.settings);
  if (command->cli->options.suppress) {
    text_append_string(text, " --suppress=");
    job_format_word(text, command->cli->options.suppress);
  }
  if (command->job->file) {
    VECTOR_FOR_EACH (setting, &command->cli->specializations) {
      text_append_string(text, " --spec ");
      job_format_word(text, *setting);
    }
  } else {
    text_append_string(text, " ");
    job_format_command(text, command->job);
  }
  text_format(text, " --schedule %s", schedule);
}

static void write_replay(struct text *text, const struct explore_command *command,
                         const struct explored_program *program, const char *schedule) {
  if (!has_replay(command, program)) {
    text_format(text, "  replay: --schedule %s, with ", schedule);
    printable_append(text, program->file ? program->file : "the module that --keep writes");
    text_append_string(text, " as the program\n");
    return;
  }
  struct text line = {0};
  format_replay(&line, command, program, schedule);
  text_append_string(text, "  replay: ");
  printable_append(text, text_string(&line));
  text_append_string(text, "\n");
  text_free(&line);
}

static bool have_same_story(const struct explore_witness *left,
                            const struct explore_witness *right) {
  if (strcmp(left->schedule, right->schedule) != 0 || left->story.count != right->story.count)
    return false;
  for (size_t i = 0; i < left->story.count; i++)
    if (left->story.steps[i].event.place != right->story.steps[i].event.place ||
        left->story.steps[i].site.global_id[0] != right->story.steps[i].site.global_id[0])
      return false;
  return true;
}

// Findings in a row that have one story share it.
static void write_findings(struct text *text, const struct explore_command *command,
                           const struct explored_program *program, struct sources *sources) {
  const struct exploration *exploration = program->exploration;
  const size_t count = exploration->witnesses.count;
  if (count > 0 && program != command->programs) {
    text_append_string(text, "in ");
    printable_append(text, program->label);
    text_append_string(text, ":\n");
  }
  for (size_t i = 0; i < count; i++) {
    const struct explore_witness *witness = &exploration->witnesses.items[i];
    report_finding(text, witness->finding, sources, report_wants_colour(STDERR_FILENO));
    if (i + 1 < count && have_same_story(witness, witness + 1))
      continue;
    if (witness->story.count > 0)
      text_append_string(text, "  after these steps:\n");
    report_story(text, witness->story);
    write_replay(text, command, program, witness->schedule);
  }
  for (size_t i = 0; i < findings_notice_count(exploration->notices); i++)
    report_notice(text, findings_get_notice(exploration->notices, i));
  summary_write_suppressed(text, findings_count(exploration->suppressed));
}

static void write_count(struct text *text, uint64_t count, const char *noun) {
  text_format(text, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static void write_contents(struct text *text, const struct explore_command *command,
                           const struct explore_outcome *outcome) {
  for (const char *line = outcome->printed; *line;) {
    const size_t length = strcspn(line, "\n");
    text_append_string(text, "  printf: ");
    printable_append_bytes(text, line, length);
    text_append_string(text, "\n");
    line += length + (line[length] == '\n');
  }
  VECTOR_FOR_EACH (index, &command->shown) {
    text_append_string(text, "  ");
    results_format_view(text, &outcome->job, &outcome->job.objects.items[*index]);
  }
}

static void write_outcomes(struct text *text, const struct explore_command *command) {
  size_t number = 0;
  VECTOR_FOR_EACH (outcome, &reference_of(command)->outcomes) {
    if (command->print_keys.count) {
      VECTOR_FOR_EACH (index, &command->shown) {
        job_format_values(text, &outcome->job.objects.items[*index]);
        text_append_string(text, "\n");
      }
      continue;
    }
    text_format(text, "outcome %zu: ", ++number);
    write_count(text, outcome->count, "execution");
    text_format(text, ", first with schedule %s\n", outcome->schedule);
    write_contents(text, command, outcome);
  }
}

static void write_added_outcomes(struct text *text, const struct explore_command *command,
                                 const struct explored_program *program) {
  VECTOR_FOR_EACH (outcome, &program->exploration->outcomes) {
    if (!is_added(command, outcome))
      continue;
    printable_append(text, program->label);
    text_append_string(text, " adds this outcome, in ");
    write_count(text, outcome->count, "execution");
    text_append_string(text, "\n");
    write_contents(text, command, outcome);
    write_replay(text, command, program, outcome->schedule);
  }
}

static void write_remainder(struct text *text, struct tree_remainder remainder) {
  text_format(text,
              "covered: it varied the last %zu of an execution's %zu decisions; untried "
              "branches: at least %" PRIu64 "\n",
              remainder.depth - remainder.unvaried_count, remainder.depth, remainder.branch_count);
}

static void write_coverage(struct text *text, const struct exploration *exploration) {
  static const char *const reasons[] = {
      [EXPLORE_OUT_OF_EXECUTIONS] = "at --max-executions",
      [EXPLORE_OUT_OF_TIME] = "at --max-seconds",
      [EXPLORE_FOUND_ENOUGH] = "soon after the first finding",
  };
  const struct shard shard = exploration->request.shard;
  if (exploration_is_complete(exploration) && shard.count > 1)
    text_format(text, "that is all of shard %" PRIu64 "/%" PRIu64, shard.index, shard.count);
  else if (exploration_is_complete(exploration))
    text_append_string(text, "there are no other executions");
  else if (exploration->stop == EXPLORE_FINISHED)
    text_append_string(text, "there are other executions");
  else
    text_format(text, "stopped %s, with executions left", reasons[exploration->stop]);
  text_append_string(text, "\n");
  if (exploration->stop != EXPLORE_FINISHED)
    write_remainder(text, exploration->remainder);
  if (!exploration->limit)
    return;
  text_append_string(text, "not covered: ");
  printable_append(text, exploration->limit);
  text_append_string(text, "\n");
}

static void write_summary(struct text *text, const struct explore_command *command,
                          const struct explored_program *program) {
  const struct exploration *exploration = program->exploration;
  if (command->program_count > 1) {
    printable_append(text, program->label);
    text_append_string(text, ": ");
  }
  write_count(text, exploration->execution_count, "execution");
  text_append_string(text, ", ");
  write_count(text, exploration->outcomes.count, "outcome");
  if (program != command->programs && exploration_is_complete(reference_of(command)))
    text_format(text, " (%zu added)", count_added(command, program));
  text_append_string(text, ", ");
  write_count(text, exploration->witnesses.count, "finding");
  text_append_string(text, "; ");
  write_coverage(text, exploration);
}

static json_t *replay_json(const struct explore_command *command,
                           const struct explored_program *program, const char *schedule) {
  if (!has_replay(command, program))
    return NULL;
  struct text line = {0};
  format_replay(&line, command, program, schedule);
  json_t *replay = report_json_string(text_string(&line));
  text_free(&line);
  return replay;
}

static json_t *outcome_json(const struct explore_command *command,
                            const struct explored_program *program,
                            const struct explore_outcome *outcome) {
  json_t *arguments = json_array();
  VECTOR_FOR_EACH (index, &command->shown)
    json_array_append_new(arguments,
                          results_json(&outcome->job, &outcome->job.objects.items[*index],
                                       command->print_keys.count > 0));
  json_t *added = program == command->programs ? NULL : json_boolean(is_added(command, outcome));
  return json_pack("{sIsssososo*}", "count", (json_int_t)outcome->count, "schedule",
                   outcome->schedule, "arguments", arguments, "printf",
                   report_json_string(outcome->printed), "added", added);
}

static json_t *coverage_json(const struct exploration *exploration) {
  const struct tree_remainder remainder = exploration->remainder;
  if (exploration->stop == EXPLORE_FINISHED)
    return NULL;
  return json_pack("{sIsIsI}", "decisions", (json_int_t)remainder.depth, "varied",
                   (json_int_t)(remainder.depth - remainder.unvaried_count), "untried_branches",
                   (json_int_t)remainder.branch_count);
}

static json_t *program_json(const struct explore_command *command,
                            const struct explored_program *program) {
  const struct exploration *exploration = program->exploration;
  json_t *outcomes = json_array(), *findings = json_array();
  VECTOR_FOR_EACH (outcome, &exploration->outcomes)
    json_array_append_new(outcomes, outcome_json(command, program, outcome));
  VECTOR_FOR_EACH (witness, &exploration->witnesses) {
    json_t *finding = report_finding_json(witness->finding);
    json_object_update_new(finding, json_pack("{sssoso*}", "schedule", witness->schedule, "story",
                                              report_story_json(witness->story), "replay",
                                              replay_json(command, program, witness->schedule)));
    json_array_append_new(findings, finding);
  }
  return json_pack(
      "{sosbsIsIso*so*sosososI}", "program", report_json_string(program->label), "complete",
      exploration_is_complete(exploration), "executions", (json_int_t)exploration->execution_count,
      "runs", (json_int_t)exploration->run_count, "limit", report_json_string(exploration->limit),
      "coverage", coverage_json(exploration), "outcomes", outcomes, "findings", findings, "notices",
      report_notices_json(exploration->notices), "suppressed",
      (json_int_t)findings_count(exploration->suppressed));
}

static bool print_json(const struct explore_command *command) {
  static const char *const status_names[] = {[STATUS_CLEAN] = "clean",
                                             [STATUS_FINDINGS] = "findings",
                                             [STATUS_CANNOT_TELL] = "incomplete"};
  json_t *object = json_pack("{ss}", "status", status_names[status_of(command)]);
  json_object_update_new(object, program_json(command, command->programs));
  json_t *compared = json_array();
  for (size_t i = 1; i < count_explored(command); i++)
    json_array_append_new(compared, program_json(command, &command->programs[i]));
  json_object_set_new(object, "compared", compared);
  return cli_print_json(command->cli, object);
}

// With --print, standard output holds those numbers and nothing else.
static bool print_text(const struct explore_command *command) {
  struct text output = {0}, aside = {0};
  struct text *remarks = command->print_keys.count ? &aside : &output;
  write_outcomes(&output, command);
  for (size_t i = 1; i < count_explored(command); i++)
    write_added_outcomes(remarks, command, &command->programs[i]);
  for (size_t i = 0; i < count_explored(command); i++)
    write_summary(remarks, command, &command->programs[i]);
  const bool is_printed = cli_print(command->cli, &output);
  fputs(text_string(&aside), stderr);
  text_free(&output);
  text_free(&aside);
  return is_printed;
}

static bool print_findings(const struct explore_command *command) {
  struct sources *sources = sources_create();
  struct text text = {.failed = !sources};
  for (size_t i = 0; sources && i < count_explored(command); i++) {
    const struct source *source = &command->programs[i].source;
    if (source->format == FORMAT_OPENCL_C)
      text.failed |= !sources_add(sources, source->name, source->bytes, source->size);
    write_findings(&text, command, &command->programs[i], sources);
  }
  const bool is_whole = !text.failed;
  fputs(text_string(&text), stderr);
  text_free(&text);
  sources_destroy(sources);
  return is_whole || error_out_of_memory(&command->cli->error);
}

enum status explore_write_output(struct explore_command *command) {
  struct cli *cli = command->cli;
  if (!command->print_keys.count &&
      !arena_guard(cli->arena, choose_shown_objects, command, &cli->error))
    return STATUS_BAD_INPUT;
  const bool is_written =
      print_findings(command) && (cli->json ? print_json(command) : print_text(command));
  return is_written ? status_of(command) : STATUS_BAD_INPUT;
}
