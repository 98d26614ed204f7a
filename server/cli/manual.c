#include "server/cli/manual.h"

#include <stdio.h>

static void put_text(const char *text) {
  fputs("\\&", stdout);
  for (; *text; text++) {
    if (*text == '-' || *text == '\\')
      putchar('\\');
    putchar(*text == '\\' ? 'e' : *text);
  }
}

static void put_section(const char *heading, const char *text) {
  printf("\n.SH %s\n", heading);
  put_text(text);
}

static void put_option(const Option *option) {
  fputs("\n.TP\n\\fB\\-\\-", stdout);
  put_text(option->name);
  printf("\\fR \\fI%s\\fR\n", option->value ? option->value : "");
  put_text(option->help);
}

static void put_ending(const char *example, const char *see_also) {
  put_section("EXAMPLE", example);
  put_section("EXIT STATUS", "0 done; 1 the answer is no; 2 bad input or usage; 3 anything else.");
  put_section("SEE ALSO", see_also);
  putchar('\n');
}

void manual_of_troupe(const Program *const *programs) {
  fputs(".TH TROUPE 1 \"\" \"Troupe " TROUPE_VERSION "\"", stdout);
  put_section("NAME", "troupe - runs the NPCs of a multiplayer game");
  put_section("SYNOPSIS", "troupe COMMAND [ARGUMENTS] [OPTIONS]");
  put_section("COMMANDS", "Each has a page of its own, such as troupe-play(1).");
  for (; *programs; programs++) {
    printf("\n.TP\n\\fB%s\\fR %s\n", (*programs)->name, (*programs)->arguments);
    put_text((*programs)->summary);
  }
  put_ending("troupe new my_world && troupe play my_world",
             "The manual is in share/doc/troupe and the sample worlds in share/troupe/worlds, under /usr or "
             "wherever Troupe is installed.");
}

void manual_of_command(const Program *program) {
  const char *command = strchr(program->name, ' ') + 1;
  printf(".TH troupe-%s 1 \"\" \"Troupe " TROUPE_VERSION "\"\n.SH NAME\ntroupe-%s \\- ", command, command);
  put_text(program->summary);
  printf("\n.SH SYNOPSIS\n\\fB%s\\fR %s [OPTIONS]\n.SH OPTIONS", program->name, program->arguments);
  Options options = program_options(program);
  EACH(option, options)
    put_option(option);
  put_ending(program->example, "troupe(1)");
}
