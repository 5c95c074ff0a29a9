// Reads a subcommand's options: its own, and the shared ones that it asks for.
#include "host/options.h"
#include "base/file.h"
#include "tools/lockstep/cli.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  WORD_CODE = 1,    // what getopt_long gives for a word that is no option
  FIRST_CODE = 256, // for the options that have no letter
  HELP_COLUMN = 27,
};

// The shared options as they were typed, before they become settings.
struct typed {
  const char *global, *local, *offset, *translator;
  struct words build_options, defines, includes, checks;
  uint64_t address_bits, llvm, threads, sub_group_size;
  bool help, races, uninitialized, uniform_writes;
};

struct parser {
  struct cli *cli;
  const struct cli_syntax *syntax;
  struct typed typed;
  VECTOR(struct cli_option) options;
};

static void add_options(struct parser *parser, unsigned group, const struct cli_option *options,
                        size_t count) {
  for (size_t i = 0; i < count && (!group || (parser->syntax->groups & group)); i++)
    VECTOR_PUSH(parser->cli->arena, &parser->options, options[i]);
}

static void add_program_options(struct parser *parser) {
  struct cli *cli = parser->cli;
  struct typed *typed = &parser->typed;
  const struct cli_option launch[] = {
      {"kernel", "NAME", "the kernel, if there are several", .string = &cli->kernel},
      {"global", "X[,Y[,Z]]", "work-items in all", .string = &typed->global},
      {"local", "X[,Y[,Z]]", "work-items in a work-group", .string = &typed->local},
      {"offset", "X[,Y[,Z]]", "the first global id", .string = &typed->offset},
      {"spec", "ID=VALUE", "set a specialization constant", .list = &cli->specializations},
  };
  const struct cli_option build[] = {
      {"build-options", "OPTIONS", "as for clBuildProgram", .list = &typed->build_options},
      {"define", "NAME[=VALUE]", "define a macro", .list = &typed->defines, .letter = 'D'},
      {"include-path", "DIR", "look there for #include", .list = &typed->includes, .letter = 'I'},
      {"optimize", NULL, "compile OpenCL C at -O2", .flag = &cli->frontend.optimize},
      {"address-bits", "32|64", "compile OpenCL C for this width", .number = &typed->address_bits},
      {"no-cache", NULL, "neither use nor keep compiled programs",
       .flag = &cli->frontend.without_cache},
  };
  const struct cli_option translator[] = {
      {"translator", "COMMAND", "a program with llvm-spirv's flags", .string = &typed->translator},
      {"llvm", "VERSION", "the LLVM that it reads, if its --version does not say",
       .number = &typed->llvm},
  };
  add_options(parser, CLI_LAUNCH, launch, COUNT_OF(launch));
  add_options(parser, CLI_BUILD, build, COUNT_OF(build));
  add_options(parser, CLI_TRANSLATOR, translator, COUNT_OF(translator));
}

static void add_setting_options(struct parser *parser) {
  struct cli *cli = parser->cli;
  struct typed *typed = &parser->typed;
  struct settings *settings = &cli->settings;
  const struct cli_option checks[] = {
      {"check", "all|races|uninit", "also find races or uninitialised values",
       .list = &typed->checks},
      {"data-races", NULL, "the same as --check races", .flag = &typed->races},
      {"uninitialized", NULL, "the same as --check uninit", .flag = &typed->uninitialized},
      {"uniform-writes", NULL, "writes of the same value race too", .flag = &typed->uniform_writes},
      {"check-api", NULL, "explain each error of the OpenCL API", .flag = &cli->check_api},
      {"max-errors", "N", "show at most N findings", .number = &cli->max_errors},
      {"log", "FILE", "write findings there, not to stderr", .string = &cli->log},
      {"profile", NULL, "show the work done by each source line", .flag = &cli->profile},
      {"profile-html", "FILE", "write that as a heat map", .string = &cli->profile_page},
      {"inst-counts", NULL, "count instructions by kind", .flag = &cli->instruction_counts},
  };
  const struct cli_option schedule[] = {
      {"threads", "N", "threads to use; one for each core by default", .number = &typed->threads,
       .limit = OPTIONS_MAX_THREADS},
      {"num-threads", "N", "the same as --threads", .number = &typed->threads,
       .limit = OPTIONS_MAX_THREADS},
      {"seed", "N", "pick another legal order, the same each time", .number = &settings->seed},
      {"weak", NULL, "let relaxed loads see stale values", .flag = &settings->weak},
      {"sub-group-size", "1..64", "work-items in a sub-group", .number = &typed->sub_group_size,
       .limit = LAUNCH_MAX_SUB_GROUP_SIZE},
      {"max-steps", "N", "loop iterations before a work-group counts as endless",
       .number = &settings->step_limit},
      {"quick", NULL, "run only the first and last work-groups", .flag = &settings->quick,
       .letter = 'q'},
  };
  const struct cli_option always[] = {
      {"json", NULL, "give the result as one JSON object", .flag = &cli->json},
      {"help", NULL, "show this", .flag = &typed->help, .letter = 'h'},
  };
  add_options(parser, CLI_CHECKS, checks, COUNT_OF(checks));
  add_options(parser, CLI_SCHEDULE, schedule, COUNT_OF(schedule));
  add_options(parser, 0, always, COUNT_OF(always));
}

static _Noreturn void print_help(const struct parser *parser) {
  struct text text = {0};
  text_format(&text, "%s\noptions:\n", parser->syntax->usage);
  VECTOR_FOR_EACH (option, &parser->options) {
    const size_t start = text.size;
    text_append_string(&text, "  ");
    if (option->letter)
      text_format(&text, "-%c, ", option->letter);
    text_format(&text, "--%s %s", option->name, option->value_name ? option->value_name : "");
    const int used = (int)(text.size - start);
    text_format(&text, "%*s  %s\n", used < HELP_COLUMN ? HELP_COLUMN - used : 0, "", option->help);
  }
  if (parser->syntax->examples)
    text_format(&text, "\n%s", parser->syntax->examples);
  const bool printed = cli_print(parser->cli, &text);
  text_free(&text);
  exit(printed ? STATUS_CLEAN : STATUS_BAD_INPUT);
}

static void apply(struct arena *arena, const struct cli_option *option, const char *value) {
  struct error ignored;
  if (option->flag)
    *option->flag = true;
  if (option->string)
    *option->string = value;
  if (option->list)
    words_add(arena, option->list, value);
  if (option->number && !scalar_parse(SCALAR_U64, value, option->number, &ignored))
    arena_fail(arena, "--%s takes a whole number, not '%s'", option->name, value);
  if (option->number && option->limit && (!*option->number || *option->number > option->limit))
    arena_fail(arena, "--%s takes 1 to %" PRIu64 ", not %s", option->name, option->limit, value);
}

static void read_options(struct parser *parser) {
  struct cli *cli = parser->cli;
  const size_t count = parser->options.count;
  struct option *names = ARENA_ARRAY(cli->arena, struct option, count + 1);
  const char *letters = parser->syntax->stops_at_word ? "+:" : "-:";
  for (size_t i = 0; i < count; i++) {
    const struct cli_option *option = &parser->options.items[i];
    names[i] = (struct option){option->name, option->value_name != NULL, NULL,
                               option->letter ? option->letter : FIRST_CODE + (int)i};
    if (option->letter)
      letters = arena_format(cli->arena, "%s%c%s", letters, option->letter,
                             option->value_name ? ":" : "");
  }
  for (int code, word = 1; (code = getopt_long(cli->argc, cli->argv, letters, names, NULL)) >= 0;
       word = optind) {
    if (code == ':')
      arena_fail(cli->arena, "%s needs a value", cli->argv[word]);
    if (code == '?')
      arena_fail(cli->arena, "unknown option '%s'; `lockstep %s --help` lists them",
                 cli->argv[word], cli->argv[0]);
    if (code == WORD_CODE)
      words_add(cli->arena, &cli->words, optarg);
    for (size_t i = 0; i < count; i++)
      if (names[i].val == code)
        apply(cli->arena, &parser->options.items[i], optarg);
    if (parser->typed.help)
      print_help(parser);
  }
  for (int i = optind; i < cli->argc; i++)
    words_add(cli->arena, &cli->words, cli->argv[i]);
}

unsigned cli_parse_sizes(struct cli *cli, const char *option, const char *text, size_t sizes[3]) {
  char *rest = arena_string(cli->arena, text);
  unsigned count = 0;
  for (const char *size; (size = strsep(&rest, ",")); count++)
    if (count == 3 ||
        !scalar_parse(SCALAR_U64, size + strspn(size, " "), &sizes[count], &cli->error))
      return error_set(&cli->error,
                       "%s takes one to three whole numbers, such as 64 or 16,16, not '%s'", option,
                       text);
  return count;
}

bool cli_parse_shard(struct cli *cli, const char *text, uint64_t *shard, uint64_t *count) {
  char *rest = arena_string(cli->arena, text);
  const char *first = strsep(&rest, "/");
  if (!rest || !scalar_parse(SCALAR_U64, first, shard, &cli->error) ||
      !scalar_parse(SCALAR_U64, rest, count, &cli->error) || !*count || *shard > *count)
    return error_set(&cli->error, "--shard takes I/N with I from 0 to N, such as 0/4, not '%s'",
                     text);
  *shard %= *count;
  return true;
}

static unsigned read_sizes(struct cli *cli, const char *option, const char *text, size_t least,
                           size_t sizes[3]) {
  const unsigned count = text ? cli_parse_sizes(cli, option, text, sizes) : 0;
  if (text && !count)
    arena_fail(cli->arena, "%s", cli->error.message);
  for (unsigned i = 0; i < count; i++)
    if (sizes[i] < least)
      arena_fail(cli->arena, "%s %s: a size cannot be 0", option, text);
  for (unsigned i = count; count && i < 3; i++)
    sizes[i] = least;
  return count;
}

static void make_range(struct cli *cli, const struct typed *typed) {
  struct range *range = &cli->range;
  range->dimensions = read_sizes(cli, "--global", typed->global, 1, range->global);
  const unsigned locals = read_sizes(cli, "--local", typed->local, 1, range->local);
  const unsigned offsets = read_sizes(cli, "--offset", typed->offset, 0, range->offset);
  if (locals > range->dimensions || offsets > range->dimensions)
    arena_fail(cli->arena, "%s %s", locals > range->dimensions ? "--local" : "--offset",
               range->dimensions ? "has more sizes than --global" : "needs --global");
}

static void add_build_words(struct text *text, const char *flag, const struct words *words) {
  VECTOR_FOR_EACH (word, words) {
    text_format(text, "%s%s", text->size ? " " : "", flag);
    if (*flag)
      job_format_word(text, *word);
    else
      text_append_string(text, *word);
  }
}

// So that `--translator lockstep-llc` works from a tree that is not on PATH.
static void extend_path(struct arena *arena) {
  struct text own = {0};
  struct error ignored;
  const char *path = getenv("PATH");
  if (path && file_own_path("bin", &own, &ignored))
    setenv("PATH", arena_format(arena, "%s:%s", path, own.data), true);
  text_free(&own);
}

static void make_frontend_options(struct cli *cli, const struct typed *typed) {
  struct frontend_options *frontend = &cli->frontend;
  if (typed->address_bits && typed->address_bits != 32 && typed->address_bits != 64)
    arena_fail(cli->arena, "--address-bits takes 32 or 64, not %" PRIu64, typed->address_bits);
  frontend->address_32 = typed->address_bits == 32;
  frontend->marks_lifetimes = cli->settings.checks & CHECK_UNINITIALIZED;

  struct text options = {0};
  add_build_words(&options, "-D", &typed->defines);
  add_build_words(&options, "-I", &typed->includes);
  add_build_words(&options, "", &typed->build_options);
  frontend->build_options = options.size ? arena_string(cli->arena, options.data) : NULL;
  const bool is_whole = !options.failed;
  text_free(&options);
  if (!is_whole)
    arena_fail(cli->arena, "out of memory");
}

// A newer LLVM reads our bitcode, but an older one would fail on it and take the blame.
static unsigned choose_llvm(struct cli *cli, const char *const *translator, unsigned given) {
  const unsigned own = frontend_llvm_version(&(struct frontend_options){0});
  unsigned named = 0;
  if (!frontend_translator_version(translator, &named, &cli->error))
    arena_fail(cli->arena, "--translator: %s", cli->error.message);
  if (given || frontend_has_llvm(named))
    return given ? given : named;
  if (named && named < own)
    arena_fail(cli->arena, "%s reads LLVM %u: install clang-%u and llvm-%u, or pass --llvm %u",
               translator[0], named, named, named, own);
  return 0;
}

static void choose_translator(struct cli *cli, const struct typed *typed) {
  struct frontend_options *frontend = &cli->frontend;
  if (typed->llvm && !typed->translator)
    arena_fail(cli->arena, "--llvm needs --translator");
  if (!typed->translator)
    return;
  struct words command = {0};
  if (access(typed->translator, X_OK) == 0) // a path, perhaps with spaces
    words_add(cli->arena, &command, typed->translator);
  else
    words_split(cli->arena, &command, typed->translator);
  if (!command.count)
    arena_fail(cli->arena, "--translator needs a command");
  extend_path(cli->arena);
  frontend->translator = command.items;
  frontend->llvm_version = choose_llvm(cli, command.items, (unsigned)typed->llvm);
}

static void make_settings(struct cli *cli, const struct typed *typed) {
  struct settings *settings = &cli->settings;
  settings->threads = (unsigned)typed->threads;
  settings->sub_group_size = (unsigned)typed->sub_group_size;
  settings->checks = (typed->races ? CHECK_RACES : 0) |
                     (typed->uninitialized ? CHECK_UNINITIALIZED : 0) |
                     (typed->uniform_writes ? CHECK_RACES | CHECK_UNIFORM_WRITES : 0);
  VECTOR_FOR_EACH (list, &typed->checks)
    if (!driver_options_parse_checks(*list, &settings->checks, &cli->error))
      arena_fail(cli->arena, "--check: %s", cli->error.message);
}

static void parse(void *context) {
  struct parser *parser = context;
  add_options(parser, 0, parser->syntax->options, parser->syntax->option_count);
  add_program_options(parser);
  add_setting_options(parser);
  read_options(parser);
  make_range(parser->cli, &parser->typed);
  make_settings(parser->cli, &parser->typed);
  make_frontend_options(parser->cli, &parser->typed);
  choose_translator(parser->cli, &parser->typed);
}

bool cli_parse(struct cli *cli, const struct cli_syntax *syntax) {
  struct error error;
  return arena_guard(cli->arena, parse, &(struct parser){cli, syntax}, &error) ||
         error_set(&cli->error, "%s", error.message);
}
