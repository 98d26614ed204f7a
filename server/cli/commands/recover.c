#include <stdio.h>

#include "proto/base/program.h"
#include "proto/model/show.h"
#include "server/record/file/database.h"

static bool recover(const Invocation *invocation, Error *error) {
  bool was_partial;
  if (!database_recover(invocation->arguments.items[0], &was_partial, error))
    return false;
  if (invocation->json)
    json_print_line(json_pack("{sb}", "recovered", was_partial));
  else if (was_partial)
    puts("The file now opens, without the ticks that were only in its -wal. In a short session that may be "
         "all of "
         "them: `troupe sessions` shows how far it goes.");
  else
    puts("The file is whole, and needs no recovery.");
  return true;
}

const Program recover_program = {
    .name = "troupe recover",
    .arguments = "DB",
    .summary = "Lets a recording open whose newest ticks are lost, as in a copy made without its -wal file.",
    .example = "troupe recover copy.db",
    .run = recover,
};
