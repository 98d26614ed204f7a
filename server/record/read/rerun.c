#include "server/record/read/rerun.h"

#include "proto/wire/recorded.h"
#include "server/record/file/inputs.h"
#include "server/session/save.h"

enum { TICKS_PER_READ = 1000 };

Rerun *rerun_new(const Recording *recording, uint32_t threads) {
  Rerun *rerun = NEW(Rerun);
  rerun->recording = recording;
  rerun->threads = threads;
  rerun->replay = replay_new(recording);
  return rerun;
}

static void drop_session(Rerun *rerun) {
  session_free(rerun->session);
  rerun->session = NULL;
}

void rerun_free(Rerun *rerun) {
  if (!rerun)
    return;
  drop_session(rerun);
  world_free(rerun->world);
  replay_free(rerun->replay);
  difference_free(&rerun->difference);
  ARRAY_FREE(rerun->commands);
  ARRAY_FREE(rerun->command_ticks);
  arena_free(&rerun->command_arena);
  buffer_free(&rerun->scratch);
  free(rerun);
}

bool rerun_load_world(Rerun *rerun, int64_t segment, Error *error) {
  if (rerun->world && rerun->world_segment == segment)
    return true;
  drop_session(rerun);
  world_free(rerun->world);
  rerun->world = segment_world(rerun->recording->database, segment, error);
  rerun->world_segment = segment;
  return rerun->world;
}

static bool fail_at_difference(Rerun *rerun, Error *error) {
  Difference *difference = &rerun->difference;
  difference->tick = GREATER(rerun->session->sim->tick, 0);
  drop_session(rerun);
  return error_set(error, STATUS_NO,
                   "at tick %d, %s is %.300s in the recording, but %.300s when simulated again",
                   difference->tick, buffer_string(&difference->field), buffer_string(&difference->recorded),
                   buffer_string(&difference->simulated));
}

// Equal hashes mean equal states. Unequal ones prove nothing, since another engine may number its words
// differently, so the states are then compared by name.
static bool check_state(Rerun *rerun, Error *error) {
  const State *recorded = rerun->replay->state;
  const State *simulated = rerun->session->sim->state;
  return recorded->hash == simulated->hash || !states_differ(recorded, simulated, &rerun->difference) ||
         fail_at_difference(rerun, error);
}

static bool check_events(Rerun *rerun, const Frame *frame, Error *error) {
  const Events *events = frame->events;
  buffer_truncate(&rerun->scratch, 0);
  if (events->all.count)
    pack_events(&rerun->scratch, events->all.items, events->all.count, frame->state->texts.language_count);
  ByteCursor bytes = column_reader_at(&rerun->replay->event_reader, frame->tick);
  if (bytes.left == rerun->scratch.size &&
      (!bytes.left || memcmp(bytes.at, rerun->scratch.data, bytes.left) == 0))
    return true;
  return replay_read_events(rerun->replay, error) &&
         (!events_differ(&rerun->replay->frame, frame, rerun->replay->keyframe.engine != ENGINE_VERSION,
                         &rerun->difference) ||
          fail_at_difference(rerun, error));
}

static bool start(Rerun *rerun, Keyframe keyframe, Error *error) {
  const Recording *recording = rerun->recording;
  drop_session(rerun);
  buffer_truncate(&rerun->difference.field, 0);
  if (!replay_load(rerun->replay, keyframe, error) || !rerun_load_world(rerun, keyframe.segment, error))
    return false;
  Unpacked parts = {0};
  Moment moment = {rerun->replay->state, keyframe.tick, recording->seed,
                   keyframe_parts(recording->database, keyframe, &parts), .world = rerun->world};
  if (moment.parts)
    rerun->session = session_restore(&moment, rerun->threads);
  unpacked_free(&parts);
  rerun->commands_end = 0;
  return database_ok(recording->database, error) && rerun->session && check_state(rerun, error);
}

static void read_commands(Rerun *rerun, Tick from) {
  const Recording *recording = rerun->recording;
  Arena *arena = &rerun->command_arena;
  arena_reset(arena);
  rerun->commands.count = rerun->command_ticks.count = rerun->next_command = 0;
  rerun->commands_end = LESSER((int64_t)from + TICKS_PER_READ, (int64_t)recording->last + 1);
  SqlRows rows =
      SQL(recording->database,
          "SELECT tick, who, text, id, trusted FROM command_log WHERE session = ? AND tick >= ? AND tick < ? "
          "ORDER BY tick, position",
          sql_number(recording->number), sql_number(from), sql_number(rerun->commands_end));
  EACH(row, rows) {
    const SqlValue *cells = *row;
    ARRAY_PUSH(rerun->command_ticks, (Tick)cells[0].number);
    ARRAY_PUSH(rerun->commands,
               (Command){arena_string(arena, cells[1].data), arena_string(arena, cells[2].data),
                         cells[3].number, .trusted = cells[4].number != 0});
  }
}

bool rerun_step(Rerun *rerun, Error *error) {
  Tick tick = rerun->session->sim->tick + 1;
  if (tick >= rerun->commands_end)
    read_commands(rerun, tick);
  uint32_t first = rerun->next_command;
  while (rerun->next_command < rerun->commands.count &&
         rerun->command_ticks.items[rerun->next_command] == tick)
    rerun->next_command++;
  uint32_t count = rerun->next_command - first;
  Replay *replay = rerun->replay;
  if (!replay_skip(replay, error))
    return false;
  if (!written_decode(column_reader_at(&replay->deltas, tick), replay->state,
                      &rerun->session->writes.waiting)) {
    database_damaged(rerun->recording->database, "tick %d: the host's writes cannot be read", tick);
    return database_ok(rerun->recording->database, error);
  }
  Frame frame = session_tick(rerun->session, count ? &rerun->commands.items[first] : NULL, count);
  return check_state(rerun, error) && check_events(rerun, &frame, error);
}

bool rerun_reach(Rerun *rerun, Keyframe from, Tick tick, Error *error) {
  const Sim *sim = rerun->session ? rerun->session->sim : NULL;
  bool on_the_way =
      sim && rerun->world_segment == from.segment && sim->tick >= from.tick && sim->tick <= tick;
  if (!on_the_way && !start(rerun, from, error))
    return false;
  for (Tick reached = rerun->replay->frame.tick; reached < tick; reached++)
    if (!rerun_step(rerun, error))
      return false;
  return true;
}
