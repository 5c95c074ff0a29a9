// Reads a subcommand's options: its own, and the shared ones that it asks for.
#include "base/file.h"
#include "oracle/version.h"
#include "tools/lockstep/cli.h"

#include <errno.h>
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
  const char *global, *local, *offset, *translator, *optimizer, *optimizer_reads, *driver_from;
  struct words build_options, defines, includes;
  uint64_t address_bits, llvm, ulps;
  bool help;
};

struct option_parser {
  struct cli *cli;
  const struct cli_syntax *syntax;
  struct typed typed;
  VECTOR(struct cli_option) options;
};

static void add_options(struct option_parser *parser, unsigned group,
                        const struct cli_option *options, size_t count) {
  for (size_t i = 0; i < count && (!group || (parser->syntax->groups & group)); i++)
    VECTOR_PUSH(parser->cli->arena, &parser->options, options[i]);
}

static void add_program_options(struct option_parser *parser) {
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
      {"optimizer", "COMMAND", "check a program that rewrites LLVM IR or SPIR-V",
       .string = &typed->optimizer},
      {"optimizer-reads", "llvm|spirv", "which of the two, if its --version does not say",
       .string = &typed->optimizer_reads},
      {"driver", "FILE.icd", "check an OpenCL driver", .string = &cli->subject.driver},
      {"driver-from", "source|spirv", "give the driver only this form",
       .string = &typed->driver_from},
      {"ulps", "N", "let floats be off by N units in the last place", .number = &typed->ulps},
  };
  add_options(parser, CLI_LAUNCH, launch, COUNT_OF(launch));
  add_options(parser, CLI_BUILD, build, COUNT_OF(build));
  add_options(parser, CLI_TRANSLATOR, translator, COUNT_OF(translator));
}

static void add_setting_options(struct option_parser *parser) {
  struct cli *cli = parser->cli;
  struct typed *typed = &parser->typed;
  for (size_t i = 0; i < setting_count; i++) {
    const struct setting *setting = &setting_table[i];
    const struct cli_option option = {setting->name, setting->value_name, setting->help,
                                      .letter = setting->letter, .setting = setting};
    if (setting->users & parser->syntax->settings)
      VECTOR_PUSH(cli->arena, &parser->options, option);
  }
  const struct cli_option always[] = {
      {"json", NULL, "give the result as one JSON object", .flag = &cli->json},
      {"help", NULL, "show this", .flag = &typed->help, .letter = 'h'},
  };
  add_options(parser, 0, always, COUNT_OF(always));
}

static _Noreturn void print_help(const struct option_parser *parser) {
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

static void apply_setting(struct cli *cli, const struct setting *setting, const char *value) {
  struct error error;
  const char *label = arena_format(cli->arena, "--%s", setting->name);
  if (!setting_apply(cli->arena, setting, label, setting->value_name ? value : NULL, &cli->options,
                     &error))
    arena_fail(cli->arena, "%s", error.message);
}

static void apply(struct cli *cli, const struct cli_option *option, const char *value) {
  struct arena *arena = cli->arena;
  struct error ignored;
  if (option->setting)
    apply_setting(cli, option->setting, value);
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

static void read_options(struct option_parser *parser) {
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
        apply(cli, &parser->options.items[i], optarg);
    if (parser->typed.help)
      print_help(parser);
  }
  for (int i = optind; i < cli->argc; i++)
    words_add(cli->arena, &cli->words, cli->argv[i]);
}

unsigned cli_parse_sizes(struct cli *cli, const char *option, const char *text, size_t sizes[3]) {
  char *rest = arena_try_string(cli->arena, text);
  if (!rest)
    return error_out_of_memory(&cli->error);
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
  char *rest = arena_try_string(cli->arena, text);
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
      job_quote_word(text, *word);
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
  frontend->names_members = cli->options.settings.checks & CHECK_UNINITIALIZED;
  frontend->marks_lifetimes = cli->options.settings.checks & CHECKS_OF_LIFETIMES;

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
static unsigned choose_llvm(struct cli *cli, const char *option, const char *const *translator,
                            unsigned given) {
  const unsigned own = frontend_llvm_version(&(struct frontend_options){0});
  unsigned named = 0;
  if (!frontend_translator_version(translator, &named, &cli->error))
    arena_fail(cli->arena, "%s: %s", option, cli->error.message);
  if (given || frontend_has_llvm(named))
    return given ? given : named;
  if (named && named < own)
    arena_fail(cli->arena, "%s reads LLVM %u: install clang-%u and llvm-%u, or pass --llvm %u",
               translator[0], named, named, named, own);
  return 0;
}

static const char *const *read_command(struct cli *cli, const char *option, const char *text) {
  struct words command = {0};
  if (access(text, X_OK) == 0) // a path, perhaps with spaces
    words_add(cli->arena, &command, text);
  else
    words_split(cli->arena, &command, text);
  if (!command.count)
    arena_fail(cli->arena, "%s needs a command", option);
  return command.items;
}

static void choose_translator(struct cli *cli, const struct typed *typed) {
  struct frontend_options *frontend = &cli->frontend;
  if (typed->llvm && !typed->translator && !typed->optimizer)
    arena_fail(cli->arena, "--llvm needs --translator or --optimizer");
  if (!typed->translator)
    return;
  extend_path(cli->arena);
  frontend->translator = read_command(cli, "--translator", typed->translator);
  frontend->llvm_version =
      choose_llvm(cli, "--translator", frontend->translator, (unsigned)typed->llvm);
}

// Whether the value is the second of the two.
static bool read_choice(struct cli *cli, const char *option, const char *value, const char *first,
                        const char *second) {
  if (strcmp(value, first) != 0 && strcmp(value, second) != 0)
    arena_fail(cli->arena, "%s takes %s or %s, not '%s'", option, first, second, value);
  return strcmp(value, second) == 0;
}

static void choose_optimizer(struct cli *cli, const struct typed *typed) {
  struct subject *subject = &cli->subject;
  char version[VERSION_SIZE];
  if (typed->translator || subject->driver || cli->frontend.optimizes_reverse)
    arena_fail(cli->arena, "--optimizer is checked by itself, with no --translator, --driver or "
                           "--optimize-round-trip");
  subject->optimizer = read_command(cli, "--optimizer", typed->optimizer);
  if (!version_ask(subject->optimizer, version, &cli->error))
    arena_fail(cli->arena, "--optimizer: %s", cli->error.message);
  if (typed->optimizer_reads)
    subject->optimizer_reads_spirv =
        read_choice(cli, "--optimizer-reads", typed->optimizer_reads, "llvm", "spirv");
  else if (strstr(version, "SPIRV-Tools"))
    subject->optimizer_reads_spirv = true;
  else if (!strstr(version, "LLVM version"))
    arena_fail(cli->arena,
               "--optimizer: %s does not say what it reads; add --optimizer-reads llvm "
               "or --optimizer-reads spirv",
               subject->optimizer[0]);
  if (!subject->optimizer_reads_spirv)
    cli->frontend.llvm_version =
        choose_llvm(cli, "--optimizer", subject->optimizer, (unsigned)typed->llvm);
}

static void choose_subject(struct cli *cli, const struct typed *typed) {
  struct subject *subject = &cli->subject;
  if (typed->ulps > SUBJECT_MAX_ULPS)
    arena_fail(cli->arena, "--ulps takes 0 to %d", SUBJECT_MAX_ULPS);
  subject->ulps = (unsigned)typed->ulps;
  if (typed->optimizer_reads && !typed->optimizer)
    arena_fail(cli->arena, "--optimizer-reads needs --optimizer");
  if (typed->driver_from && !subject->driver)
    arena_fail(cli->arena, "--driver-from needs --driver");
  if (subject->driver && access(subject->driver, R_OK) != 0)
    arena_fail(cli->arena, "--driver: %s: %s", subject->driver, strerror(errno));
  if (typed->driver_from) {
    const bool is_spirv = read_choice(cli, "--driver-from", typed->driver_from, "source", "spirv");
    subject->skips_form[is_spirv ? DRIVER_FROM_SOURCE : DRIVER_FROM_SPIRV] = true;
  }
  if (typed->optimizer)
    choose_optimizer(cli, typed);
}

static void parse(void *context) {
  struct option_parser *parser = context;
  add_options(parser, 0, parser->syntax->options, parser->syntax->option_count);
  add_program_options(parser);
  add_setting_options(parser);
  read_options(parser);
  make_range(parser->cli, &parser->typed);
  make_frontend_options(parser->cli, &parser->typed);
  // The cache also holds machine code, which is built far from any options.
  if (parser->cli->frontend.without_cache && setenv("LOCKSTEP_CACHE", "0", true) != 0)
    arena_fail(parser->cli->arena, "out of memory");
  choose_translator(parser->cli, &parser->typed);
  choose_subject(parser->cli, &parser->typed);
}

bool cli_parse(struct cli *cli, const struct cli_syntax *syntax) {
  struct error error;
  return arena_guard(cli->arena, parse, &(struct option_parser){cli, syntax}, &error) ||
         error_set(&cli->error, "%s", error.message);
}
