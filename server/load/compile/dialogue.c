#include "server/load/compile/compile.h"

// False if it names a set that is not there.
static bool find_set(Loader *loader, Entry *entry) {
  const Node *name = node_get(entry->own, "set");
  const Node *sets = node_get(loader->root, "dialogue_sets");
  entry->set = name ? node_find(sets, name->text) : NULL;
  if (!name || entry->set)
    return true;
  Spelling spelling = {.typed = name->text};
  for (const Node *set = node_first(sets); set && !has_enough_errors(loader); set = set->next)
    spelling_offer(&spelling, set->key);
  report_unknown(loader, name->place, "`dialogue_sets` has no set", &spelling);
  return false;
}

static const Node *find_subject(Loader *loader, Entry entry) {
  const Node *subject = entry_get(entry, "for");
  if (subject || !entry.own->from_ron)
    return subject;
  subject = node_get(node_get(node_get(loader->root, "world"), "player"), "kind");
  if (!subject)
    report_missing(loader, entry.own, "a `player` in `world`, or a set with `for`");
  ((Node *)entry.own)->faulty |= !subject;
  return subject;
}

static void read_audience(Loader *loader, Entry entry, Dialogue *dialogue) {
  dialogue->trigger.was =
      read_former_names(loader, "dialogue", dialogue->trigger.is.name, node_get(entry.own, "was"));
  const Node *node = entry_get(entry, "heard_by");
  const char *text = node ? node->text : entry.own->from_ron ? "self" : "here";
  dialogue->heard_by = strcmp(text, "here") == 0  ? HEARD_HERE
                       : strcmp(text, "all") == 0 ? HEARD_BY_ALL
                                                  : HEARD_BY_ONE;
  if (dialogue->heard_by == HEARD_BY_ONE)
    dialogue->listener = read_expression(loader, node, ANY_ENTITY_TYPE(loader->world->schema), "self");
}

static void read_choices(Loader *loader, const Node *map, Dialogue *dialogue) {
  const Names *dialogues = &loader->world->dialogues_by_name;
  Choice *choices = ARENA_ARRAY(&loader->world->arena, Choice, node_count(map));
  dialogue->choices.items = choices;
  EACH_CHILD(node, map) {
    Choice *choice = &choices[dialogue->choices.count++];
    choice->name = keep_string(loader, node->key);
    choice->text = read_prose(loader, node_get(node, "text"));
    if (!choice->text && node_get(node, "text"))
      report_missing(loader, node, "`text`");
    choice->when = read_conditions(loader, node_get(node, "when"));
    choice->effects = read_effects(loader, node_get(node, "effects"));
    const Node *then = node_get(node, "then");
    choice->then = then ? names_get(dialogues, then->text) : NULL;
    if (then && !choice->then)
      report_unknown_name(loader, then->place, "unknown dialogue", then->text, dialogues);
  }
}

static void read_dialogue(Loader *loader, Entry entry, Dialogue *dialogue) {
  if (!read_trigger(loader, entry, find_subject(loader, entry), &dialogue->trigger))
    return;
  dialogue->priority = read_expression(loader, entry_get(entry, "priority"), INT_TYPE, "0");
  dialogue->during = read_conditions(loader, entry_get(entry, "while"));
  read_audience(loader, entry, dialogue);
  dialogue->before = read_effects(loader, entry_get(entry, "before"));
  dialogue->after = read_effects(loader, entry_get(entry, "after"));
  read_choices(loader, entry_get(entry, "choices"), dialogue);
  // Last, as translations use up draws.
  dialogue->lines = read_lines(loader, node_get(entry.own, "lines"));
}

static void link_choices(Loader *loader, const Entry *entries, const Dialogue *dialogue) {
  const Definition *own = &dialogue->trigger.is;
  const Node *node = node_first(entry_get(entries[own->index], "choices"));
  for (uint32_t i = 0; i < dialogue->choices.count; i++, node = node->next) {
    Dialogue *then = (Dialogue *)dialogue->choices.items[i].then;
    if (!then || !then->trigger.is.subject.kind)
      continue;
    const Definition *next = &then->trigger.is;
    Place place = node_get(node, "then")->place;
    // One that is for a named entity is spoken by that entity, and one for players by whoever chose.
    const Blueprint *player = loader->world->player;
    if (next->subject.entity == WHOLE_KIND &&
        !(player && player->kind && kind_is(player->kind, next->subject.kind)))
      check_subjects_meet(loader, own, next, place);
    EACH(parameter, next->parameters) {
      int index = find_parameter(own->parameters, parameter->name);
      if (index >= 0)
        check_passed(loader, &own->parameters.items[index], parameter, next, place);
    }
    // An answer does not start by itself just because its set's `when` turns true.
    if (then->trigger.cue == CUE_WHEN && !node_get(entries[next->index].own, "when"))
      then->trigger.cue = CUE_NONE;
  }
}

static void mark_sequels(const Loader *loader, Entry *entries) {
  for (uint32_t i = 0; i < loader->world->dialogues.count; i++)
    EACH_CHILD(choice, entry_get(entries[i], "choices")) {
      const Dialogue *sequel = choice_sequel(loader, choice);
      Entry *entry = sequel ? &entries[sequel->trigger.is.index] : NULL;
      if (entry)
        entry->is_sequel = !node_get(entry->own, "when") && !entry_get(*entry, "on") &&
                           !entry_get(*entry, "on_seeing") && !entry_get(*entry, "every");
    }
}

// Reads a dialogue and then its sequels, each after the first that leads to it.
static void read_with_sequels(Loader *loader, Entry *entries, bool *is_read, uint32_t first) {
  ARRAY(uint32_t) waiting = {0};
  ARRAY_PUSH(waiting, first);
  is_read[first] = true;
  for (uint32_t next = 0; next < waiting.count; next++) {
    Dialogue *dialogue = (Dialogue *)&loader->world->dialogues.items[waiting.items[next]];
    read_dialogue(loader, entries[waiting.items[next]], dialogue);
    EACH(choice, dialogue->choices) {
      uint32_t index = choice->then ? choice->then->trigger.is.index : first;
      if (is_read[index] || !entries[index].is_sequel)
        continue;
      is_read[index] = true;
      inherit_parameters(loader, entries, &entries[index], dialogue->trigger.is.parameters);
      ARRAY_PUSH(waiting, index);
    }
  }
  ARRAY_FREE(waiting);
}

void compile_dialogues(Loader *loader) {
  const World *world = loader->world;
  uint32_t count = world->dialogues.count;
  Entry *entries = ARENA_ARRAY(&loader->arena, Entry, count);
  bool *is_read = ARENA_ARRAY(&loader->arena, bool, count);
  uint32_t index = 0;
  EACH_CHILD(node, node_get(loader->root, "dialogue")) {
    entries[index].own = node;
    is_read[index] = !find_set(loader, &entries[index]);
    index++;
  }
  mark_sequels(loader, entries);
  for (index = 0; index < count; index++)
    if (!is_read[index] && !entries[index].is_sequel)
      read_with_sequels(loader, entries, is_read, index);
  // What is left leads only to itself.
  for (index = 0; index < count; index++)
    if (!is_read[index])
      read_with_sequels(loader, entries, is_read, index);
  EACH(dialogue, world->dialogues)
    link_choices(loader, entries, dialogue);
}
