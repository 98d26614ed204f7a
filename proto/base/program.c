#include "proto/base/program.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>

#include "proto/base/spelling.h"

Options program_options(const Program *program) {
  Options options = {0};
  for (const Option *option = program->options; option && option->name; option++)
    options.items[options.count++] = *option;
  options.items[options.count++] = (Option){"json", NULL, "print one JSON object per line"};
  options.items[options.count++] = (Option){"help", NULL, "print this help"};
  return options;
}

const char *option_text(const Invocation *invocation, const char *name, const char *fallback) {
  const char *value = fallback;
  EACH(option, invocation->options)
    if (strcmp(option->name, name) == 0)
      value = option->value;
  return value;
}

bool option_given(const Invocation *invocation, const char *name) {
  return option_text(invocation, name, NULL) != NULL;
}

bool option_number(const Invocation *invocation, const char *name, int64_t least, int64_t most,
                   int64_t *number, Error *error) {
  const char *text = option_text(invocation, name, NULL);
  if (!text)
    return true;
  char *end;
  errno = 0;
  int64_t value = strtoll(text, &end, 10);
  if (errno || end == text || *end || value < least || value > most)
    return error_set(error, STATUS_BAD_INPUT,
                     "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not `%s`", name, least, most,
                     text);
  *number = value;
  return true;
}

static void print_help(const Program *program, const Options *options) {
  printf("Usage: %s %s [OPTIONS]\n\n%s\n\nOptions:\n", program->name, program->arguments, program->summary);
  for (uint32_t i = 0; i < options->count; i++) {
    const Option *option = &options->items[i];
    int width = printf("  --%s %s", option->name, option->value ? option->value : "");
    printf("%*s%s\n", GREATER(26 - width, 2), "", option->help);
  }
  printf("\nExample:\n  %s\n", program->example);
}

static bool refuse_option(const Program *program, const Options *options, const char *typed, Error *error) {
  Spelling spelling = {.typed = typed + strspn(typed, "-")};
  for (uint32_t i = 0; i < options->count; i++)
    spelling_offer(&spelling, options->items[i].name);
  if (spelling.nearest)
    return error_set(error, STATUS_BAD_INPUT, "there is no option %s; did you mean --%s?", typed,
                     spelling.nearest);
  return error_set(error, STATUS_BAD_INPUT, "there is no option %s; see `%s --help`", typed, program->name);
}

static bool parse(const Program *program, const Options *options, int argc, char **argv,
                  Invocation *invocation, Error *error) {
  struct option table[MAX_OPTIONS + 1] = {0};
  for (uint32_t i = 0; i < options->count; i++)
    table[i] = (struct option){options->items[i].name, options->items[i].value != NULL, NULL, 0};
  int index = 0;
  for (int found; (found = getopt_long(argc, argv, ":h", table, &index)) != -1;) {
    if (found == ':')
      return error_set(error, STATUS_BAD_INPUT, "%s needs a value", argv[optind - 1]);
    if (found == '?')
      return refuse_option(program, options, optopt ? (char[]){'-', (char)optopt, 0} : argv[optind - 1],
                           error);
    ARRAY_PUSH(invocation->options,
               (GivenOption){found == 'h' ? "help" : table[index].name, optarg ? optarg : ""});
  }
  invocation->arguments.items = argv + optind;
  invocation->arguments.count = (uint32_t)(argc - optind);
  invocation->json = option_given(invocation, "json");
  return true;
}

static bool check_argument_count(const Program *program, uint32_t given, Error *error) {
  uint32_t least = 0;
  uint32_t most = 0;
  for (const char *word = program->arguments; *word; word += strspn(word, " ")) {
    least += *word != '[';
    most++;
    word += strcspn(word, " ");
  }
  return (given >= least && given <= most) ||
         error_set(error, STATUS_BAD_INPUT, "too %s arguments; usage: %s %s", given < least ? "few" : "many",
                   program->name, program->arguments);
}

static bool output_arrived(Error *error) {
  return (fflush(stdout) == 0 && !ferror(stdout)) ||
         error_set(error, STATUS_FAILED, "cannot write to standard output: %s", strerror(errno));
}

Status program_main(const Program *program, int argc, char **argv) {
  Options options = program_options(program);
  Invocation invocation = {0};
  Error error = {.status = STATUS_FAILED};
  bool done = parse(program, &options, argc, argv, &invocation, &error);
  if (done && option_given(&invocation, "help"))
    print_help(program, &options);
  else if (done)
    done = check_argument_count(program, invocation.arguments.count, &error) &&
           program->run(&invocation, &error);
  ARRAY_FREE(invocation.options);
  if (done && output_arrived(&error))
    return STATUS_DONE;
  fflush(stdout);
  return error.message[0] ? error_print(&error) : error.status;
}
