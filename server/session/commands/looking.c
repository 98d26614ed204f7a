#include "server/session/commands/looking.h"

#include "proto/model/show.h"
#include "server/beliefs/beliefs.h"
#include "server/dialogue/dialogue.h"
#include "server/session/commands/verbs.h"
#include "server/sim/referrers.h"
#include "server/space/space.h"
#include "server/world/phrases.h"

enum { MOST_SHOWN = 16 };

// Appends one line about the subject, or nothing.
typedef void Teller(Buffer *out, const Turn *turn, Entity subject, uint32_t language);

static void tell_strings(Turn *turn, const char *const *strings) {
  Event *event = EVENTS_ADD(&turn->sim->events, EVENT_TELL, turn->player, TEXT_DETAIL("text", strings));
  event_set_listeners(&turn->sim->events, event, &turn->player, 1);
}

static void tell(Turn *turn, Teller *teller, Entity subject) {
  const char **strings = turn_strings(turn);
  Buffer line = {0};
  for (uint32_t language = 0; language < turn_language_count(turn); language++) {
    buffer_truncate(&line, 0);
    teller(&line, turn, subject, language);
    strings[language] = arena_string(turn->arena, buffer_string(&line));
  }
  buffer_free(&line);
  if (*strings[0])
    tell_strings(turn, strings);
}

// Puts what has been appended so far in the blank of a phrase, unless that is nothing.
static void wrap(Buffer *out, const Turn *turn, const char *phrase, uint32_t language) {
  if (!out->size)
    return;
  const char *what = arena_string(turn->arena, out->data);
  buffer_truncate(out, 0);
  phrase_fill(out, turn->sim->world, language, phrase, what);
}

static void add_things(Buffer *out, const Turn *turn, const char *phrase, const Values *things,
                       uint32_t language) {
  for (uint32_t i = 0; i < LESSER(things->count, MOST_SHOWN); i++) {
    list_separate(out, turn->sim->world->schema, language, i, things->count > MOST_SHOWN ? 0 : things->count);
    thing_show(out, turn, (Type){.base = TYPE_ENTITY}, things->items[i], language, false);
  }
  if (things->count > MOST_SHOWN)
    wrap(out, turn, "$what and more", language);
  wrap(out, turn, phrase, language);
}

// With commas alone, since an "and" would read as part of a command.
static void add_commands(Buffer *out, const Turn *turn, Suggestions *commands, uint32_t language) {
  for (uint32_t i = 0; i < commands->count; i++) {
    list_separate(out, turn->sim->world->schema, language, i, 0);
    buffer_add(out, commands->items[i]);
  }
  ARRAY_FREE(*commands);
}

static void tell_title(Buffer *out, const Turn *turn, Entity subject, uint32_t language) {
  const State *state = turn->sim->state;
  bool is_here = subject == state_builtin(state, turn->player, FIELD_AT);
  thing_show(out, turn, (Type){.base = TYPE_ENTITY}, subject, language, false);
  wrap(out, turn,
       is_here                   ? "You are in $what."
       : subject == turn->player ? "You are $what."
                                 : "This is $what.",
       language);
  const char *description =
      texts_get(&state->texts, state_builtin(state, subject, FIELD_DESCRIPTION), language);
  buffer_format(out, "%s%s", *description ? " " : "", description);
}

static void tell_position(Buffer *out, const Turn *turn, Entity subject, uint32_t language) {
  thing_show(out, turn, (Type){.base = TYPE_POSITION}, state_builtin(turn->sim->state, subject, FIELD_POS),
             language, false);
  wrap(out, turn, "You are at $what.", language);
}

static void tell_surroundings(Buffer *out, const Turn *turn, Entity room, uint32_t language) {
  Values things = {0};
  EACH(thing, *knowledge_seen(turn->knowledge)) {
    Entity holder = state_builtin(turn->sim->state, *thing, FIELD_AT);
    if (*thing != turn->player && *thing != room && (holder == room || !holder))
      ARRAY_PUSH(things, *thing);
    if (things.count > MOST_SHOWN)
      break;
  }
  add_things(out, turn, "You see $what.", &things, language);
  ARRAY_FREE(things);
}

// The map shows the image and the facing, and `journal` the memories.
static bool is_kept_from_looks(const Sim *sim, const Record *record, const Field *field) {
  return field->is_image || field == sim_traits(sim, record)->facing ||
         minds_role(&sim->world->minds, field).is_memory;
}

// The entity's own field for one that the player is told of, or NULL.
static const Field *told_field(const Turn *turn, const Record *record, const Field *seen,
                               bool only_labelled) {
  const Field *field = kind_counterpart(record->kind, seen);
  SeenBy most = record->id == turn->player ? SEEN_BY_SELF : SEEN_BY_ALL;
  if (!field || field->seen_by > most || is_kept_from_looks(turn->sim, record, field))
    return NULL;
  return seen->labelled || !only_labelled ? field : NULL;
}

// A world may count ore or coins in a field. Only a mood is sure to be nothing that one carries.
static bool has_belongings_in_fields(const Turn *turn) {
  const Record *record = state_record(turn->sim->state, turn->player);
  bool only_labelled = kind_has_labelled_field(record->kind);
  for (uint32_t offset = BUILTIN_FIELD_COUNT; offset < record->kind->fields.count; offset++) {
    const Field *field = told_field(turn, record, record->kind->fields.items[offset], only_labelled);
    if (!field || strncmp(field->name, "mood.", strlen("mood.")) == 0)
      continue;
    // What a set of entities has may be hidden, and what is carried is `at` its carrier anyway.
    if (field->type.base == TYPE_ENTITY || field->key.base == TYPE_ENTITY)
      continue;
    if (field->shape == SHAPE_SINGLE ? record->values[offset] != 0
                                     : record_pairs(turn->sim->state, record, field)->count > 0)
      return true;
  }
  return false;
}

static void tell_contents(Buffer *out, const Turn *turn, Entity holder, uint32_t language) {
  Values things = {0};
  ReferrerList inside =
      referrers_through(turn->sim, holder, schema_builtin(turn->sim->world->schema, FIELD_AT));
  EACH(thing, inside)
    if (thing->entity != turn->player && knowledge_of(turn->knowledge, thing->entity) == IN_SIGHT)
      ARRAY_PUSH(things, thing->entity);
  add_things(out, turn, holder == turn->player ? "You carry $what." : "It holds $what.", &things, language);
  if (!things.count && holder == turn->player && !has_belongings_in_fields(turn))
    buffer_add(out, phrase_in(turn->sim->world, language, "You carry nothing."));
  ARRAY_FREE(things);
}

static bool is_shown(const Turn *turn, ValueType type, Value value) {
  return type != TYPE_ENTITY || knowledge_of(turn->knowledge, value);
}

static bool is_cell_shown(const Turn *turn, const Field *field, const Pair *cell) {
  return is_shown(turn, field->key.base, cell->key) && is_shown(turn, field->type.base, cell->value);
}

static void add_cells(Buffer *out, const Turn *turn, const Pairs *cells, const Field *field,
                      uint32_t language) {
  uint32_t count = 0;
  EACH(cell, *cells)
    count += is_cell_shown(turn, field, cell);
  uint32_t index = 0;
  EACH(cell, *cells) {
    if (!is_cell_shown(turn, field, cell))
      continue;
    list_separate(out, turn->sim->world->schema, language, index++, count);
    thing_show(out, turn, field->key, cell->key, language, false);
    if (field->shape == SHAPE_TABLE) {
      buffer_add(out, " ");
      thing_show(out, turn, field->type, cell->value, language, false);
    }
  }
}

static void tell_fields(Buffer *out, const Turn *turn, Entity subject, uint32_t language) {
  const Record *record = state_record(turn->sim->state, subject);
  Buffer shown = {0};
  const Kind *kind = knowledge_kind(turn->knowledge, record);
  bool only_labelled = kind_has_labelled_field(kind);
  for (uint32_t offset = BUILTIN_FIELD_COUNT; offset < kind->fields.count; offset++) {
    const Field *seen = kind->fields.items[offset];
    const Field *field = told_field(turn, record, seen, only_labelled);
    if (!field)
      continue;
    Value value = record->values[field->offset];
    buffer_truncate(&shown, 0);
    if (field->shape != SHAPE_SINGLE)
      add_cells(&shown, turn, state_pairs(turn->sim->state, subject, field), seen, language);
    else if (value && is_shown(turn, field->type.base, value))
      thing_show(&shown, turn, seen->type, value, language, false);
    const char *label = label_in(seen->label, language);
    if (shown.size)
      buffer_format(out, "%s%s: %s", out->size ? "; " : "", label ? label : field->name, shown.data);
  }
  buffer_free(&shown);
}

typedef ARRAY(Subject) Subjects;

static bool seems_to_be_among(const Sim *sim, const Record *record, const Subjects *subjects) {
  EACH(subject, *subjects)
    if (subject->entity == WHOLE_KIND ? kind_is(record->kind->seen_as, subject->kind)
                                      : subject_includes(sim, *subject, record))
      return true;
  return false;
}

static void list_talkers(const World *world, Subjects *out) {
  EACH(dialogue, world->dialogues) {
    Subject subject = dialogue->trigger.is.subject;
    bool is_repeat =
        out->count && ARRAY_LAST(*out).kind == subject.kind && ARRAY_LAST(*out).entity == subject.entity;
    if (dialogue->trigger.cue == CUE_TALK && !is_repeat)
      ARRAY_PUSH(*out, subject);
  }
}

bool seems_to_talk(const Turn *turn, Entity thing) {
  Subjects talkers = {0};
  list_talkers(turn->sim->world, &talkers);
  bool talks =
      thing != turn->player && seems_to_be_among(turn->sim, state_record(turn->sim->state, thing), &talkers);
  ARRAY_FREE(talkers);
  return talks;
}

// Those that the player can tell apart, the nearest first, up to one more than are shown.
static void list_people_to_talk_to(const Turn *turn, Values *out) {
  Subjects talkers = {0};
  list_talkers(turn->sim->world, &talkers);
  EACH(thing, *knowledge_seen(turn->knowledge)) {
    if (*thing != turn->player &&
        seems_to_be_among(turn->sim, state_record(turn->sim->state, *thing), &talkers) &&
        thing_differs_from_all(turn, TYPE_ENTITY, *thing, out))
      ARRAY_PUSH(*out, *thing);
    if (out->count > MOST_SHOWN)
      break;
  }
  ARRAY_FREE(talkers);
}

static void suggest_talking(const Turn *turn, uint32_t language, bool with_patterns, Suggestions *out) {
  Values people = {0};
  list_people_to_talk_to(turn, &people);
  Buffer command = {0};
  for (uint32_t i = 0; i < LESSER(people.count, MOST_SHOWN); i++) {
    buffer_truncate(&command, 0);
    thing_show_command(&command, turn, "talk to", people.items[i], language);
    suggestions_add(out, arena_string(turn->arena, command.data));
  }
  if (with_patterns && people.count > MOST_SHOWN)
    suggestions_add(out, turn_command_with(turn, phrase_in(turn->sim->world, language, "talk to"), "…"));
  buffer_free(&command);
  ARRAY_FREE(people);
}

void list_deeds(const Turn *turn, uint32_t language, bool with_patterns, Suggestions *out) {
  const World *world = turn->sim->world;
  verbs_suggest(turn, language, with_patterns, out);
  suggest_talking(turn, language, with_patterns, out);
  if (dialogue_partner(turn->sim, turn->player, NULL))
    suggestions_add(out, phrase_in(world, language, "bye"));
  if (actions_asker(turn->sim, turn->player)) {
    suggestions_add(out, phrase_in(world, language, "yes"));
    suggestions_add(out, phrase_in(world, language, "no"));
  }
}

static void tell_deeds(Buffer *out, const Turn *turn, Entity subject, uint32_t language) {
  Suggestions deeds = {0};
  list_deeds(turn, language, true, &deeds);
  if (space_has_compass(turn->sim, subject))
    suggestions_add(&deeds, phrase_in(turn->sim->world, language, "walk by compass (n, ne, e, …)"));
  add_commands(out, turn, &deeds, language);
  wrap(out, turn, "You can: $what.", language);
}

static void tell_verbs(Buffer *out, const Turn *turn, Entity subject, uint32_t language) {
  (void)subject;
  Suggestions verbs = {0};
  verbs_list(turn, language, &verbs);
  add_commands(out, turn, &verbs, language);
  wrap(out, turn, "In this world: $what.", language);
}

static bool blocks_sight(const Sim *sim, const Record *record) {
  return record->values[FIELD_POS] && senses_of(sim, record, NULL) & SENSE_OPAQUE;
}

// Only those that the viewer sees. The others lie in the dark already, or are hidden.
static json_t *opaque_tiles_json(const Sim *sim, const Viewpoint *viewpoint) {
  json_t *tiles = json_array();
  if (!sim->senses->has_opaque)
    return tiles;
  if (!state_builtin(sim->state, viewpoint->viewer, FIELD_IS_PLAYER)) { // what an NPC sees is not listed
    EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
      if (blocks_sight(sim, record) && viewpoint_sees(sim, viewpoint, record->id, NULL))
        json_array_append_new(tiles, value_json(sim->state, TYPE_POSITION, record->values[FIELD_POS], 0));
    return tiles;
  }
  Knowledge knowledge = {.sim = sim, .player = viewpoint->viewer};
  EACH(thing, *knowledge_seen(&knowledge)) {
    const Record *record = state_record(sim->state, *thing);
    if (blocks_sight(sim, record))
      json_array_append_new(tiles, value_json(sim->state, TYPE_POSITION, record->values[FIELD_POS], 0));
  }
  knowledge_free(&knowledge);
  return tiles;
}

json_t *session_sight(const Session *session, Entity player) {
  const Sim *sim = session->sim;
  Viewpoint viewpoint = viewpoint_of(sim, state_record(sim->state, player), NULL);
  Point ahead = point_step((Point){0, 0}, viewpoint.facing);
  json_t *cone = viewpoint.is_narrowed && terrain_is_map(&sim->world->schema->terrain)
                     ? json_pack("{sisisf}", "x", ahead.x, "y", ahead.y, "cosine",
                                 (double)viewpoint.cosine / COSINE_UNIT)
                     : NULL;
  return json_pack("{si so* so so*}", "radius",
                   viewpoint.tile && terrain_is_map(&sim->world->schema->terrain) ? viewpoint.sight : -1,
                   "cone", cone, "opaque", opaque_tiles_json(sim, &viewpoint), "aware",
                   viewpoint.is_unaware ? json_false() : NULL);
}

Result look_around(Turn *turn) {
  Entity room = state_builtin(turn->sim->state, turn->player, FIELD_AT);
  if (knowledge_of(turn->knowledge, room))
    tell(turn, tell_title, room);
  else
    tell(turn, state_builtin(turn->sim->state, turn->player, FIELD_POS) ? tell_position : tell_title,
         turn->player);
  tell(turn, tell_surroundings, room);
  tell(turn, tell_deeds, turn->player);
  return RESULT_DONE;
}

Result look_at(Turn *turn, Entity thing) {
  if (knowledge_of(turn->knowledge, thing) != IN_SIGHT)
    return turn_refuse(turn, "You cannot see that from here.");
  tell(turn, tell_title, thing);
  tell(turn, tell_fields, thing);
  tell(turn, tell_contents, thing);
  return RESULT_DONE;
}

Result look_at_inventory(Turn *turn) {
  tell(turn, tell_contents, turn->player);
  tell(turn, tell_fields, turn->player);
  return RESULT_DONE;
}

static void tell_memory(Buffer *out, const Turn *turn, Entity deed, uint32_t language) {
  const World *world = turn->sim->world;
  Entity teller = memories_source(turn->sim, turn->player, deed, NULL);
  if (teller != turn->player && teller != WORLD_ENTITY && knowledge_of(turn->knowledge, teller))
    thing_show(out, turn, (Type){.base = TYPE_ENTITY}, teller, language, false);
  wrap(out, turn, "$what told you", language);
  buffer_format(out, "%s: ", out->size ? "" : phrase_in(world, language, "You remember"));
  thing_show(out, turn, (Type){.base = TYPE_ENTITY}, deed, language, false);
}

bool keeps_journal(const Turn *turn) {
  return minds_memory(&turn->sim->world->minds, state_record(turn->sim->state, turn->player)->kind);
}

// In the order in which they are said to have happened, so that a lie does not stand out.
Result look_at_journal(Turn *turn) {
  if (!keeps_journal(turn))
    return RESULT_NOT_MINE;
  const Sim *sim = turn->sim;
  const Field *memory = minds_memory(&sim->world->minds, state_record(sim->state, turn->player)->kind);
  Numbers order = {0};
  Numbers spare = {0};
  EACH(deed, *state_pairs(sim->state, turn->player, memory)) {
    Tick time = state_get(sim->state, deed->key, sim->world->minds.deed.time, 0);
    ARRAY_PUSH(order, pair_key(time ^ INT32_MIN, deed->key)); // so that a time before the start sorts first
  }
  numbers_sort_unique(&order, &spare);
  EACH(entry, order)
    tell(turn, tell_memory, (Entity)(uint32_t)*entry);
  if (!order.count)
    tell_strings(turn, phrase_everywhere(turn->arena, sim->world, "You remember nothing yet.", NULL));
  ARRAY_FREE(order);
  ARRAY_FREE(spare);
  return RESULT_DONE;
}

Result look_for_help(Turn *turn, Suggestions *built_in) {
  tell(turn, tell_verbs, turn->player);
  Buffer list = {0};
  add_commands(&list, turn, built_in, turn->seat->language);
  tell_strings(turn,
               phrase_everywhere(turn->arena, turn->sim->world, "Anywhere: $what.", buffer_string(&list)));
  buffer_free(&list);
  return RESULT_DONE;
}
