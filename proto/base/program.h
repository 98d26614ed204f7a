// A command line as a table, from which parsing, --help, man pages and completion are all made.
#pragma once
#include "proto/base/array.h"
#include "proto/base/error.h"

typedef struct Option {
  const char *name;  // without the dashes; NULL ends a table
  const char *value; // what it takes, such as "FILE"; NULL for a flag
  const char *help;
} Option;

typedef struct Invocation Invocation;

// Every program also takes --help and --json.
typedef struct Program {
  const char *name;      // "troupe plan"
  const char *arguments; // "WORLD ACTOR GOAL"; one in [brackets] may be left out
  const char *summary;
  const char *example;
  const Option *options; // may be NULL
  // False makes the program print the error and exit with its status; an empty message prints nothing.
  bool (*run)(const Invocation *invocation, Error *error);
} Program;

typedef struct GivenOption {
  const char *name;
  const char *value;
} GivenOption;

struct Invocation {
  LIST(char *) arguments;
  ARRAY(GivenOption) options; // in order; an option may be given several times
  bool json;
};

bool option_given(const Invocation *invocation, const char *name);
const char *option_text(const Invocation *invocation, const char *name, const char *fallback);
// Leaves `number` as it is if the option was not given.
bool option_number(const Invocation *invocation, const char *name, int64_t least, int64_t most,
                   int64_t *number, Error *error);

enum { MAX_OPTIONS = 32 };

typedef struct Options {
  Option items[MAX_OPTIONS];
  uint32_t count;
} Options;

// Its own, and those that every program takes.
Options program_options(const Program *program);
// argv[0] is skipped.
Status program_main(const Program *program, int argc, char **argv);
