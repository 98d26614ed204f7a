#include "server/record/prune.h"

#include <stdio.h>

#include "proto/model/show.h"
#include "server/cli/common.h"
#include "server/cli/recordings.h"

static long long stored_bytes(Database *database) {
  return first_number(database_query(database,
                                     "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
                                     NULL, 0),
                      0);
}

static bool prune(const Invocation *invocation, Recording *recording, Error *error) {
  Tick before = -1;
  uint32_t threads;
  if (!option_tick(invocation, "before", &before, error) || !option_threads(invocation, &threads, error))
    return false;
  bool whole = before < 0;
  long long was = stored_bytes(recording->database);
  if (!(whole ? recording_drop(recording, error) : recording_prune(recording, before, threads, error)))
    return false;
  long long bytes = stored_bytes(recording->database);
  long long number = recording->number;
  if (recording->first < before)
    fprintf(
        stderr,
        "warning: the ticks from %d on stay, as there is no later keyframe and none can be made: the session "
        "is being recorded, or this engine did not record it\n",
        recording->first);
  if (invocation->json)
    json_print_line(json_pack("{sIsbsosIsI}", "session", number, "dropped", whole, "first_tick",
                              whole ? json_null() : json_integer(recording->first), "bytes_before", was,
                              "bytes", bytes));
  else if (whole)
    printf("Session %lld is dropped. The file went from %lld to %lld bytes.\n", number, was, bytes);
  else
    printf("Session %lld now begins at tick %d. The file went from %lld to %lld bytes.\n", number,
           recording->first, was, bytes);
  return true;
}

static bool run(const Invocation *invocation, Error *error) {
  if (!option_given(invocation, "before") && !option_given(invocation, "session"))
    return error_set(error, STATUS_BAD_INPUT, "say what to drop, with --before TICK or --session N");
  Recording recording;
  if (!open_chosen_recording(invocation, ACCESS_WRITE, &recording, error))
    return false;
  bool pruned = prune(invocation, &recording, error);
  database_close(recording.database);
  return pruned;
}

const Program prune_program = {
    .name = "troupe prune",
    .arguments = "DB",
    .summary = "Drops old history, or a session, and gives the space back.",
    .example = "troupe prune troupe.db --before 72000",
    .options = (const Option[]){{"before", "TICK",
                                 "drop the ticks before this one, of the latest session or of --session"},
                                {"session", "N", "without --before, drop all of this session"},
                                THREADS_OPTION,
                                {0}},
    .run = run,
};
