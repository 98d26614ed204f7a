#include "server/load/compile/compile.h"
#include "server/load/forms.h"
#include "server/load/yarn/yarn.h"

enum { DEFAULT_TIMEOUT = 30 * TICKS_PER_SECOND };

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
  if (!subject && is_yarn_node(loader, entry.own->key))
    return node_scalar(loader, "entity", entry.own->key_place);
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
  if (!node && dialogue->from_yarn && !entry_get(entry, "for"))
    dialogue->heard_by = HEARD_BY_PLAYER;
  if (dialogue->heard_by == HEARD_BY_ONE)
    dialogue->listener = read_expression(loader, node, ANY_ENTITY_TYPE(loader->world->schema), "self");
}

static void read_dialogue(Loader *loader, Entry entry, Dialogue *dialogue) {
  if (!read_trigger(loader, entry, find_subject(loader, entry), &dialogue->trigger))
    return;
  if (is_yarn_node(loader, entry.own->key))
    enter_yarn_node(loader, dialogue);
  dialogue->priority = read_expression(loader, entry_get(entry, "priority"), INT_TYPE, "0");
  dialogue->during = read_conditions(loader, entry_get(entry, "while"));
  read_audience(loader, entry, dialogue);
  dialogue->before = read_effects(loader, entry_get(entry, "before"));
  dialogue->after = read_effects(loader, entry_get(entry, "after"));
  dialogue->interrupts = read_flag(entry_get(entry, "interrupts"));
  const Node *lines = node_get(entry.own, "lines");
  InstructionArray code = {0};
  if (dialogue->from_yarn && lines)
    report_error(loader, lines->key_place, "`%s` is a Yarn node, which has its own lines", entry.own->key);
  if (dialogue->from_yarn)
    read_yarn_code(loader, dialogue, &code);
  else
    read_line_code(loader, lines, &code);
  read_ending_code(loader, entry, &code);
  // Last, as translations use up draws.
  if (!dialogue->from_yarn)
    dialogue->lines = read_lines(loader, lines);
  keep_code(loader, dialogue, &code);
}

static void check_sequels(Loader *loader, const Entry *entry, const Definition *own) {
  EACH(name, entry->then) {
    const Dialogue *then = dialogue_named(loader, *name);
    if (!then || !then->trigger.is.subject.kind || !own->subject.kind)
      continue;
    const Definition *next = &then->trigger.is;
    // One that is for a named entity is spoken by that entity, and one for players by whoever chose.
    const Blueprint *player = loader->world->player;
    if (next->subject.entity == WHOLE_KIND &&
        !(player && player->kind && kind_is(player->kind, next->subject.kind)))
      check_subjects_meet(loader, own, next, (*name)->place);
    EACH(parameter, next->parameters) {
      int index = find_parameter(own->parameters, parameter->name);
      if (index >= 0)
        check_passed(loader, &own->parameters.items[index], parameter, next, (*name)->place);
    }
  }
}

static void mark_sequels(const Loader *loader, Entry *entries) {
  for (uint32_t i = 0; i < loader->world->dialogues.count; i++)
    EACH(name, entries[i].then) {
      const Dialogue *sequel = dialogue_named(loader, *name);
      Entry *entry = sequel ? &entries[sequel->trigger.is.index] : NULL;
      if (entry)
        entry->is_sequel = !entry_get(*entry, "on") && !entry_get(*entry, "on_seeing") &&
                           !entry_get(*entry, "on_hearing") && !entry_get(*entry, "every");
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
    EACH(name, entries[dialogue->trigger.is.index].then) {
      const Dialogue *sequel = dialogue_named(loader, *name);
      uint32_t index = sequel ? sequel->trigger.is.index : first;
      if (is_read[index] || !entries[index].is_sequel)
        continue;
      is_read[index] = true;
      inherit_parameters(loader, entries, &entries[index], dialogue->trigger.is.parameters);
      ARRAY_PUSH(waiting, index);
    }
  }
  ARRAY_FREE(waiting);
}

static void read_settings(Loader *loader) {
  World *world = loader->world;
  const Node *settings = node_get(node_get(loader->root, "world"), "dialogue");
  const Node *timeout = node_get(settings, "timeout");
  compiler_enter(&loader->compiler, world->schema->kinds.items[WORLD_KIND], "world");
  bool is_never = timeout && strcmp(timeout->text, "never") == 0;
  world->talk.timeout = is_never ? INT32_MAX : read_fixed_duration(loader, timeout, DEFAULT_TIMEOUT);
  if (timeout && !world->talk.timeout)
    report_error(loader, timeout->place, "`timeout` is at least one tick, or `never`");
  const Node *lingers = node_get(settings, "lingers");
  world->talk.lingers = !lingers || read_flag(lingers);
  world->talk.waits_for_next = read_word(node_get(settings, "pace"), PACE_WORDS);
  world->talk.saliency = (Saliency)read_word(node_get(settings, "saliency"), SALIENCY_WORDS);
}

void compile_dialogues(Loader *loader) {
  read_settings(loader);
  const World *world = loader->world;
  uint32_t count = world->dialogues.count;
  Entry *entries = ARENA_ARRAY(&loader->arena, Entry, count);
  bool *is_read = ARENA_ARRAY(&loader->arena, bool, count);
  uint32_t index = 0;
  EACH_CHILD(node, node_get(loader->root, "dialogue")) {
    entries[index].own = node;
    is_read[index] = !find_set(loader, &entries[index]);
    entries[index].then = then_names(loader, entries[index]);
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
    check_sequels(loader, &entries[dialogue->trigger.is.index], &dialogue->trigger.is);
}
