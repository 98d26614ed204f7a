#include <stdio.h>

#include "command_list.h"
#include "proto/base/platform/process.h"
#include "proto/base/program.h"
#include "proto/base/spelling.h"
#include "server/cli/manual.h"

#define DECLARE(name) extern const Program name##_program;
#define ADDRESS(name) &name##_program,
EACH_COMMAND(DECLARE)
static const Program *const PROGRAMS[] = {EACH_COMMAND(ADDRESS) NULL};

static const char *command_name(const Program *program) {
  return strchr(program->name, ' ') + 1;
}

static void print_usage(FILE *out) {
  fputs("Usage: troupe COMMAND [ARGUMENTS] [OPTIONS]\n\nRuns the NPCs of a multiplayer game.\n\nCommands:\n",
        out);
  for (const Program *const *program = PROGRAMS; *program; program++)
    fprintf(out, "  %-11s%s\n", command_name(*program), (*program)->summary);
  fputs("\nEvery command takes --help and --json. `troupe --manual [COMMAND]` writes a man "
        "page.\n\nExample:\n  troupe play worlds/tower\n",
        out);
}

static const Program *find_program(const char *name, Error *error) {
  Spelling spelling = {.typed = name};
  for (const Program *const *program = PROGRAMS; *program; program++) {
    if (strcmp(name, command_name(*program)) == 0)
      return *program;
    spelling_offer(&spelling, command_name(*program));
  }
  if (spelling.nearest)
    error_set(error, STATUS_BAD_INPUT, "there is no command `%s`; did you mean `%s`?", name,
              spelling.nearest);
  else
    error_set(error, STATUS_BAD_INPUT, "there is no command `%s`; see `troupe --help`", name);
  return NULL;
}

int main(int argc, char **argv) {
  argv = process_start(&argc, argv);
  if (argc < 2) {
    print_usage(stderr);
    return STATUS_BAD_INPUT;
  }
  if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0) {
    print_usage(stdout);
    return STATUS_DONE;
  }
  if (strcmp(argv[1], "--version") == 0) {
    puts("troupe " TROUPE_VERSION);
    return STATUS_DONE;
  }
  bool wants_manual = strcmp(argv[1], "--manual") == 0;
  if (wants_manual && argc == 2) {
    manual_of_troupe(PROGRAMS);
    return STATUS_DONE;
  }
  Error error;
  const Program *program = find_program(argv[wants_manual ? 2 : 1], &error);
  if (!program)
    return (int)error_print(&error);
  if (!wants_manual)
    return (int)program_main(program, argc - 1, argv + 1);
  manual_of_command(program);
  return STATUS_DONE;
}
