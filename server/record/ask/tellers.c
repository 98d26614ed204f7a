// Follows a belief or a deed from teller to teller, back to the sighting or the lie. A mind keeps only who
// told it. The recording has the tick of that, and simulating the tick again shows the effect.
#include "server/beliefs/beliefs.h"
#include "server/record/ask/questions.h"

typedef struct Trail {
  Inquiry *inquiry;
  Error *error;
  const Sim *sim; // at the last tick reached
  Entity mind;    // who is being asked where they have it from
  Entity subject; // or the deed
  const char *subject_name;
  const char *field_name; // of a belief
  json_t *links;
} Trail;

static bool reach(Trail *trail, Tick tick) {
  trail->sim = follower_watch(&trail->inquiry->follower, trail->inquiry->rerun, tick, trail->error);
  return trail->sim;
}

static const char *name_of(const Trail *trail, Entity entity) {
  return hindsight_name(trail->sim, entity);
}

// `how` is a word for programs. Takes the text.
static void add_link(Trail *trail, Tick tick, const char *how, Entity teller, json_t *text) {
  json_array_append_new(trail->links, json_pack("{si ss ss ss? so}", "tick", tick, "how", how, "name",
                                                name_of(trail, trail->mind), "source",
                                                teller ? name_of(trail, teller) : NULL, "text", text));
}

// Takes the deed, which is a clause such as `ann told bo`.
static void add_effect_link(Trail *trail, const LastWrite *write, const char *how, Entity teller,
                            json_t *deed) {
  EffectOwner owner = write->effect ? effect_owner(trail->sim->world, write->effect)
                                    : (EffectOwner){"host's command", .name = write->typed};
  add_link(trail, write->tick, how, teller,
           json_sprintf("At tick %d, %s, in the %s %s.", write->tick, json_string_value(deed), owner.sort,
                        owner.name));
  json_decref(deed);
}

static void add_telling(Trail *trail, const LastWrite *write, Entity teller) {
  add_effect_link(trail, write, "told", teller,
                  json_sprintf("%s told %s", name_of(trail, teller), name_of(trail, trail->mind)));
}

// Goes to the last tick in which the mind's cell for the subject was written. Sets `write` to NULL, and ends
// the trail, if the recording has none.
static bool reach_last_write(Trail *trail, const Field *table, const LastWrite **write) {
  Replay *replay = trail->inquiry->replay;
  char *name = string_copy(table->name);
  Tick tick = trail->sim->tick;
  bool is_found = false;
  bool is_read = replay_seek(replay, tick, trail->error) &&
                 find_last_change(replay, (FieldRef){trail->mind, name, trail->subject_name}, &tick,
                                  &is_found, trail->error) &&
                 (!is_found || reach(trail, tick));
  table = is_read && is_found ? field_of(trail->sim->state, trail->mind, name) : NULL;
  *write = table ? hindsight_write(trail->sim, trail->mind, table, trail->subject) : NULL;
  if (is_read && !*write)
    add_link(trail, tick, "start", NONE,
             json_sprintf("%s had it already at tick %d, and the recording does not say from where.",
                          name_of(trail, trail->mind), tick));
  free(name);
  return is_read;
}

// NULL if an edit has taken it away.
static const Field *believed_field(const Trail *trail) {
  return field_of(trail->sim->state, trail->subject, trail->field_name);
}

static Conviction present_conviction(const Trail *trail) {
  const Field *field = believed_field(trail);
  return field ? conviction_of(trail->sim, trail->mind, trail->subject, field)
               : (Conviction){PROVENANCE_UNKNOWN, .time = NEVER_LEARNED};
}

static void add_claim(Trail *trail, const LastWrite *write, Entity teller) {
  const Sim *sim = trail->sim;
  const Field *field = believed_field(trail);
  bool is_true = belief_is_true(sim, trail->mind, trail->subject, field);
  Buffer text = {0};
  buffer_format(&text, "%s claimed to %s, %s, that ", name_of(trail, teller), name_of(trail, trail->mind),
                is_true ? "truly" : "falsely");
  belief_show(&text, sim, trail->mind, trail->subject, field, "was");
  add_effect_link(trail, write, is_true ? "claimed" : "lied", teller, json_string(text.data));
  buffer_free(&text);
}

static void add_origin(Trail *trail, Provenance provenance, Tick time) {
  const char *name = name_of(trail, trail->mind);
  if (provenance == PROVENANCE_START)
    add_link(trail, time, "start", NONE, json_sprintf("%s knew it from the start.", name));
  else if (provenance == PROVENANCE_COMMON)
    add_link(trail, time, "common", NONE, json_sprintf("%s had no need to learn it.", name));
  else
    add_link(trail, time, "saw", NONE, json_sprintf("At tick %d, %s last saw it.", time, name));
}

static bool follow_belief(Trail *trail) {
  Conviction conviction = present_conviction(trail);
  Tick time = conviction.time;
  while (conviction.provenance == PROVENANCE_TOLD && conviction.time == time) {
    const LastWrite *write;
    if (!reach_last_write(trail, conviction.stamp, &write))
      return false;
    if (!write)
      return true;
    if (write->is_claim) {
      add_claim(trail, write, conviction.teller);
      return true;
    }
    add_telling(trail, write, conviction.teller);
    trail->mind = conviction.teller;
    Tick told = write->tick;
    // The teller may have learned better later in that tick.
    if (present_conviction(trail).time != time && time < told && !reach(trail, told - 1))
      return false;
    conviction = present_conviction(trail);
  }
  if (time != NEVER_LEARNED)
    add_origin(trail, conviction.provenance, time);
  return true;
}

// The mind's `memories.deeds`, if the deed is in it.
static const Field *memory_with_deed(const Trail *trail) {
  const Record *mind = state_record(trail->sim->state, trail->mind);
  const Field *deeds = mind ? minds_memory(&trail->sim->world->minds, mind->kind) : NULL;
  return deeds && state_get(trail->sim->state, trail->mind, deeds, trail->subject) ? deeds : NULL;
}

static void add_witnessing(Trail *trail, Tick tick) {
  const Sim *sim = trail->sim;
  bool is_doer = state_get(sim->state, trail->subject, sim->world->minds.deed.actor, 0) == trail->mind;
  add_link(trail, tick, is_doer ? "did" : "saw", NONE,
           json_sprintf("At tick %d, %s %s it.", tick, name_of(trail, trail->mind), is_doer ? "did" : "saw"));
}

// Ends the trail at the one whose effect passed the deed on, and who did not have it from another.
static void add_authorship(Trail *trail, const LastWrite *write) {
  const Sim *sim = trail->sim;
  const LastWrite *invention = hindsight_write(sim, trail->subject, sim->world->minds.deed.real, 0);
  bool is_liar = invention && !invention->after && invention->actor == write->actor;
  if (is_liar)
    trail->mind = write->actor;
  add_effect_link(
      trail, is_liar ? invention : write, is_liar ? "lied" : "noted", NONE,
      json_sprintf("%s %s", name_of(trail, trail->mind), is_liar ? "made it up" : "took note of it"));
}

static bool follow_deed(Trail *trail) {
  Map asked = {0}; // one who forgets and is told again within a tick makes a circle
  bool is_read = true;
  for (const Field *deeds; (deeds = memory_with_deed(trail));) {
    const LastWrite *write;
    if (!(is_read = reach_last_write(trail, deeds, &write)) || !write ||
        map_get(&asked, pair_key(trail->mind, write->tick)))
      break;
    map_put(&asked, pair_key(trail->mind, write->tick), true);
    if (!write_has_author(write)) {
      add_witnessing(trail, write->tick);
      break;
    }
    if (write->is_written) {
      add_link(trail, write->tick, "noted", NONE,
               json_sprintf("At tick %d, the host wrote it into %s's memory.", write->tick,
                            name_of(trail, trail->mind)));
      break;
    }
    Entity hearer = trail->mind;
    bool is_told = write->actor != hearer && write->actor != WORLD_ENTITY;
    if (is_told) {
      add_telling(trail, write, write->actor);
      trail->mind = write->actor;
    }
    if (!is_told || !memory_with_deed(trail)) {
      add_authorship(trail, write);
      break;
    }
  }
  map_free(&asked);
  return is_read;
}

// Reads `X.FIELD`.
static json_t *begin_belief(Trail *trail, const char *typed, Arena *arena) {
  const Sim *sim = trail->sim;
  const char *dot = strchr(typed, '.');
  if (!dot) {
    error_set(trail->error, STATUS_BAD_INPUT, "a belief is an entity and a field, such as `%s.pos`", typed);
    return NULL;
  }
  const Record *subject =
      actor_named(sim->state, sim->tick, arena_substring(arena, typed, (size_t)(dot - typed)), trail->error);
  const char *name = arena_substring(arena, dot + 1, strcspn(dot + 1, "[")); // a table is believed as a whole
  const Field *field = subject ? field_named(subject, name, trail->error) : NULL;
  if (!field)
    return NULL;
  trail->subject = subject->id;
  trail->subject_name = arena_string(arena, subject->name);
  trail->field_name = arena_string(arena, field->name);
  return json_pack("{so}", "belief", belief_json(sim, trail->mind, subject->id, field));
}

static json_t *begin_deed(Trail *trail, const char *typed, Arena *arena) {
  const Sim *sim = trail->sim;
  const Record *deed = actor_named(sim->state, sim->tick, typed, trail->error);
  if (deed && !minds_is_deed(&sim->world->minds, deed->kind))
    error_set(trail->error, STATUS_BAD_INPUT, "%s is of the kind %s, which is no deed", deed->name,
              deed->kind->name);
  if (!deed || !minds_is_deed(&sim->world->minds, deed->kind))
    return NULL;
  trail->subject = deed->id;
  trail->subject_name = arena_string(arena, deed->name);
  return json_pack("{so so}", "deed", memory_json(sim, trail->mind, deed), "holders",
                   holders_json(sim, deed->id));
}

static json_t *trail_lines(const json_t *head, const json_t *links) {
  json_t *lines = json_pack("[O]", json_object_get(head, "text"));
  for (size_t i = 0; i < json_array_size(links); i++)
    json_array_append_new(
        lines, json_sprintf("  %s", json_string_value(json_object_get(json_array_get(links, i), "text"))));
  return lines;
}

json_t *explain_tellers(Inquiry *inquiry, const Query *query, Error *error) {
  Trail trail = {.inquiry = inquiry, error};
  const Record *actor =
      reach(&trail, query->tick) ? actor_named(trail.sim->state, query->tick, query->actor, error) : NULL;
  if (!actor)
    return NULL;
  trail.mind = actor->id;
  Arena arena = {0};
  json_t *report =
      query->belief ? begin_belief(&trail, query->belief, &arena) : begin_deed(&trail, query->deed, &arena);
  if (report) {
    trail.links = json_array();
    json_object_update_new(
        report, json_pack("{ss si so}", "actor", actor->name, "tick", query->tick, "tellers", trail.links));
  }
  if (report && (query->belief ? follow_belief : follow_deed)(&trail)) {
    const json_t *head = json_object_get(report, query->belief ? "belief" : "deed");
    json_object_set_new(report, "lines", trail_lines(head, trail.links));
  } else {
    json_decref(report);
    report = NULL;
  }
  arena_free(&arena);
  return report;
}
