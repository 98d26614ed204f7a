// Man pages, made from the same tables as --help.
#pragma once
#include "proto/base/program.h"

// These write roff to standard output. `programs` ends with NULL.
void manual_of_troupe(const Program *const *programs);
void manual_of_command(const Program *program);
