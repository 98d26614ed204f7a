#include <stdio.h>

#include "proto/base/program.h"
#include "server/load/load.h"

static bool print_schema(const Invocation *invocation, Error *error) {
  (void)error;
  json_t *schema = language_json_schema();
  json_dumpf(schema, stdout, invocation->json ? JSON_COMPACT : JSON_INDENT(1));
  putchar('\n');
  json_decref(schema);
  return true;
}

const Program schema_program = {.name = "troupe schema",
                                .arguments = "",
                                .summary = "Prints the JSON Schema of world files, for editors.",
                                .example = "troupe schema > world.schema.json",
                                .run = print_schema};
