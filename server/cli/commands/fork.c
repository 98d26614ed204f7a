#include "server/record/fork.h"

#include "proto/model/show.h"
#include "server/cli/common.h"
#include "server/cli/recordings.h"
#include "server/load/load.h"
#include "server/record/listing.h"

static void print_fork(const Invocation *invocation, const Recording *parent, int64_t number,
                       const RestoredSession *restored) {
  Tick tick = restored->session->sim->tick;
  if (invocation->json)
    json_print_line(json_pack("{sIsIsisbso}", "session", (json_int_t)number, "parent",
                              (json_int_t)parent->number, "tick", tick, "exact", restored->exact, "losses",
                              lines_json(buffer_string(&restored->losses))));
  else
    printf("Session %lld goes on from tick %d of session %lld. Host it with `troupe serve --resume`.\n",
           (long long)number, tick, (long long)parent->number);
}

static bool fork_recording(const Invocation *invocation, const Recording *parent, Error *error) {
  Tick tick = 0;
  uint32_t threads;
  if (!option_tick(invocation, "at", &tick, error) || !option_threads(invocation, &threads, error) ||
      !recording_has_tick(parent, tick, error))
    return false;
  const char *path = option_text(invocation, "world", NULL);
  World *edited = path ? world_open(path, error) : NULL;
  Edit edit = {edited, option_given(invocation, "accept-losses")};
  RestoredSession restored;
  if ((path && !edited) || !recording_restore(parent, tick, edit, threads, log_write, &restored, error))
    return false;
  int64_t number = recording_fork(parent, &restored, error);
  if (number)
    print_fork(invocation, parent, number, &restored);
  restored_session_free(&restored);
  return number != 0;
}

static bool run(const Invocation *invocation, Error *error) {
  if (!option_given(invocation, "at"))
    return error_set(error, STATUS_BAD_INPUT, "say which moment to go on from, with --at TICK");
  Recording parent;
  if (!open_chosen_recording(invocation, ACCESS_WRITE, &parent, error))
    return false;
  bool forked = fork_recording(invocation, &parent, error);
  database_close(parent.database);
  return forked;
}

const Program fork_program = {
    .name = "troupe fork",
    .arguments = "DB",
    .summary = "Adds a session that goes on from a recorded moment.",
    .example = "troupe fork troupe.db --at 400 --world worlds/tower",
    .options =
        (const Option[]){{"at", "TICK", "the moment: after all that happened in this tick"},
                         {"world", "WORLD", "go on under this world, not the recorded one"},
                         {"accept-losses", NULL, "go on under that world even if it loses played data"},
                         SESSION_OPTION,
                         THREADS_OPTION,
                         {0}},
    .run = run,
};
