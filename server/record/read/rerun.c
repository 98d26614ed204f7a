#include "server/record/read/rerun.h"

#include "proto/wire/recorded.h"
#include "server/record/file/inputs.h"
#include "server/session/save.h"
#include "server/sim/workers.h"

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

static bool has_world_of(const Rerun *rerun, int64_t segment) {
  return rerun->world && rerun->world_segment == segment;
}

static bool set_world(Rerun *rerun, int64_t segment, World *world) {
  drop_session(rerun);
  world_free(rerun->world);
  rerun->world = world;
  rerun->world_segment = segment;
  return world;
}

bool rerun_load_world(Rerun *rerun, int64_t segment, Error *error) {
  return has_world_of(rerun, segment) ||
         set_world(rerun, segment, segment_world(rerun->recording->database, segment, error));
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

// A keyframe and its world take about as long to read as each other, so two threads do that.
typedef struct KeyframeReading {
  Rerun *rerun;
  Keyframe keyframe;
  Unpacked unpacked;
  const Packed *parts;
  bool has_state;
  Error *error;
  Sources sources;
  World *world;
  Error world_error;
} KeyframeReading;

static void read_state_or_world(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  KeyframeReading *reading = context;
  if (index) {
    reading->world = recorded_world(reading->sources, &reading->world_error);
    return;
  }
  reading->has_state = replay_load(reading->rerun->replay, reading->keyframe, reading->error);
  if (reading->has_state)
    reading->parts =
        keyframe_parts(reading->rerun->recording->database, reading->keyframe, &reading->unpacked);
}

static bool read_keyframe(KeyframeReading *reading) {
  Rerun *rerun = reading->rerun;
  int64_t segment = reading->keyframe.segment;
  bool needs_world = !has_world_of(rerun, segment);
  Arena arena = {0};
  if (needs_world)
    reading->sources = segment_sources(rerun->recording->database, segment, &arena);
  Workers *workers = workers_new(rerun->threads);
  if (database_ok(rerun->recording->database, reading->error))
    workers_run(workers, read_state_or_world, reading, 1 + needs_world, 1);
  workers_free(workers);
  arena_free(&arena);
  if (needs_world && !set_world(rerun, segment, reading->world) && reading->has_state)
    *reading->error = reading->world_error;
  return reading->has_state && rerun->world;
}

static bool start(Rerun *rerun, Keyframe keyframe, Error *error) {
  const Recording *recording = rerun->recording;
  drop_session(rerun);
  buffer_truncate(&rerun->difference.field, 0);
  KeyframeReading reading = {rerun, keyframe, .error = error};
  bool is_read = read_keyframe(&reading);
  Moment moment = {rerun->replay->state, keyframe.tick, recording->seed, reading.parts,
                   .world = rerun->world};
  if (is_read && moment.parts)
    rerun->session = session_restore(&moment, rerun->threads);
  unpacked_free(&reading.unpacked);
  rerun->commands_end = 0;
  return is_read && database_ok(recording->database, error) && rerun->session && check_state(rerun, error);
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
