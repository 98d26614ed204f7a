#include "tests/support/rehearsal.h"

#include "server/session/reload.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

enum { SEED = 7 };

Rehearsal rehearsal_in(World *world) {
  return (Rehearsal){.world = world, .session = session_new(world, SEED, 1)};
}

Rehearsal rehearsal_of(const char *yaml) {
  return rehearsal_in(world_from_text(yaml));
}

void rehearsal_free(Rehearsal *rehearsal) {
  session_free(rehearsal->session);
  world_free(rehearsal->world);
  buffer_free(&rehearsal->transcript);
}

static void transcribe(Rehearsal *rehearsal, const Frame *frame, const Event *event) {
  Buffer *out = &rehearsal->transcript;
  buffer_format(out, "%d %s", frame->tick, event_type_name(event->type));
  if (event->type == EVENT_RULE)
    buffer_format(out, " %s", event_detail(event, "rule")->string);
  else if (event->type == EVENT_SAY)
    buffer_format(out, " %s", event_detail(event, "text")->strings[rehearsal->language]);
  const Detail *choices = event_detail(event, "choices");
  for (uint32_t i = 0; choices && i < choices->count; i++)
    buffer_format(out, " %s", choices->items[i].items[1].strings[rehearsal->language]);
  buffer_add(out, event->listeners.count || event->for_spectators ? " >" : "");
  EACH(listener, event->listeners)
    buffer_format(out, " %s", state_remains(frame->state, *listener)->name);
  buffer_add(out, event->for_spectators ? " spectators\n" : "\n");
}

void rehearsal_tick(Rehearsal *rehearsal, const char *commands) {
  ARRAY(Command) parsed = {0};
  char *copy = string_copy(commands);
  char *rest = NULL;
  for (char *who = strtok_r(copy, "; ", &rest); who; who = strtok_r(NULL, "; ", &rest))
    ARRAY_PUSH(parsed, (Command){who, strtok_r(NULL, ";", &rest), .trusted = true});
  Frame frame = session_tick(rehearsal->session, parsed.items, parsed.count);
  EACH(event, frame.events->all)
    if ((event->type == EVENT_SAY || event->type == EVENT_CHOICES || event->type == EVENT_RULE) &&
        event_in_language(event, rehearsal->language))
      transcribe(rehearsal, &frame, event);
  EACH(event, frame.events->all)
    rehearsal->cuts += event->type == EVENT_CUT;
  ARRAY_FREE(parsed);
  free(copy);
}

void rehearsal_run_to(Rehearsal *rehearsal, Tick tick) {
  while (rehearsal->session->sim->tick < tick)
    rehearsal_tick(rehearsal, "");
}

static void replace_session(Rehearsal *rehearsal, Session *session) {
  assert_non_null(session);
  session_free(rehearsal->session);
  rehearsal->session = session;
}

static Moment moment_of(const Rehearsal *rehearsal, const Packed *parts) {
  const Sim *sim = rehearsal->session->sim;
  return (Moment){sim->state, sim->tick, sim->seed, parts, .world = rehearsal->world};
}

static void damage(Packed *packed, Random *random) {
  static const int64_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 40, -1, INT32_MAX, INT32_MIN, INT64_MIN};
  if (!random_below(random, 25)) {
    int64_t number = numbers[random_below(random, LENGTH_OF(numbers))];
    *packed = (Packed){number < 0 ? MSGPACK_OBJECT_NEGATIVE_INTEGER : MSGPACK_OBJECT_POSITIVE_INTEGER,
                       .via.i64 = number};
  }
  for (uint32_t i = 0; i < packed_count(packed); i++)
    damage(&packed->via.array.ptr[i], random);
  for (uint32_t i = 0; packed->type == MSGPACK_OBJECT_MAP && i < packed->via.map.size; i++)
    damage(&packed->via.map.ptr[i].val, random);
}

void rehearsal_restore(Rehearsal *rehearsal) {
  rehearsal_restore_damaged(rehearsal, NULL, NULL);
}

void rehearsal_restore_damaged(Rehearsal *rehearsal, const char *part, Random *random) {
  Buffer saved = {0};
  session_save(rehearsal->session, &saved);
  msgpack_unpacked parts;
  Error error;
  assert_true(unpack(saved.data, saved.size, &parts, &error));
  if (part)
    damage((Packed *)packed_get(&parts.data, part), random);
  Moment moment = moment_of(rehearsal, &parts.data);
  replace_session(rehearsal, session_restore(&moment, 1));
  msgpack_unpacked_destroy(&parts);
  buffer_free(&saved);
}

void rehearsal_restore_bare(Rehearsal *rehearsal) {
  Buffer losses = {0};
  Error error;
  Moment moment = moment_of(rehearsal, NULL);
  replace_session(rehearsal, session_carry_over(&moment, rehearsal->world, true, 1, &losses, &error));
  buffer_free(&losses);
}

void rehearsal_edit(Rehearsal *rehearsal, const char *yaml) {
  rehearsal_edit_to(rehearsal, world_from_text(yaml));
}

void rehearsal_edit_to(Rehearsal *rehearsal, World *edited) {
  Buffer losses = {0};
  Error error;
  replace_session(rehearsal, session_reload(rehearsal->session, NULL, edited, true, &losses, &error));
  world_free(rehearsal->world);
  rehearsal->world = edited;
  buffer_free(&losses);
}
