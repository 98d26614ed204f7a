#include "server/triggers/reactions.h"

#include "server/triggers/first_names.h"
#include "server/triggers/internal.h"
#include "server/triggers/matches.h"

static uint64_t cue_key(Cue cue, const Action *action) {
  return pair_key((int32_t)cue, action ? (int32_t)action->is.index : -1);
}

static void file_under_cue(Reactions *reactions, const Reaction *reaction) {
  uint64_t key = cue_key(reaction->trigger->cue, reaction->trigger->action);
  if (!map_get(&reactions->by_cue, key)) {
    ARRAY_PUSH(reactions->cued, (ReactionList){0});
    map_put(&reactions->by_cue, key, reactions->cued.count);
  }
  ReactionList *list = &reactions->cued.items[map_get(&reactions->by_cue, key) - 1];
  ARRAY_PUSH(*list, reaction);
}

static Reaction *add_reaction(Reactions *reactions, const Trigger *trigger, const char *sort) {
  Reaction *reaction = &reactions->all.items[reactions->all.count];
  reaction->number = reactions->all.count++;
  reaction->trigger = trigger;
  reaction->subject = trigger->is.subject;
  reaction->has_bit = trigger->cue == CUE_WHEN && !trigger->is.parameters.count;
  reaction->label = arena_format(&reactions->arena, "%s %s", sort, trigger->is.name);
  reaction->label_hash = hash_string(reaction->label);
  if (!reaction->has_bit)
    matches_prepare(reaction, &reactions->arena);
  names_put(&reactions->by_label, reaction->label, reaction);
  if (trigger->cue == CUE_WHEN || trigger->cue == CUE_EVERY)
    ARRAY_PUSH(reactions->watched[reaction->subject.kind->index], reaction);
  else if (trigger->cue != CUE_NONE)
    file_under_cue(reactions, reaction);
  return reaction;
}

// Like fields, inherited ones come first, so that each has one bit in all the kinds that have it.
static void deal_bits(Reactions *reactions, const Kind *kind) {
  uint32_t count = kind->parent ? reactions->bit_counts[kind->parent->index] : 0;
  EACH(watched, reactions->watched[kind->index])
    if ((*watched)->has_bit)
      reactions->all.items[(*watched)->number].bit = count++;
  reactions->bit_counts[kind->index] = count;
}

void reactions_init(Reactions *reactions, const World *world) {
  Arena *arena = &reactions->arena;
  reactions->all.items = ARENA_ARRAY(arena, Reaction, world->dialogues.count + world->rules.count);
  reactions->watched = ARENA_ARRAY(arena, ReactionList, world->schema->kinds.count);
  reactions->bit_counts = ARENA_ARRAY(arena, uint32_t, world->schema->kinds.count);
  EACH(dialogue, world->dialogues)
    add_reaction(reactions, &dialogue->trigger, "dialogue")->dialogue = dialogue;
  EACH(rule, world->rules)
    add_reaction(reactions, &rule->trigger, "rule")->rule = rule;
  EACH(kind, world->schema->kinds)
    deal_bits(reactions, *kind);
}

void reactions_free(Reactions *reactions) {
  EACH(reaction, reactions->all)
    ARRAY_FREE(reactions->watched[reaction->subject.kind->index]);
  EACH(list, reactions->cued)
    ARRAY_FREE(*list);
  ARRAY_FREE(reactions->cued);
  map_free(&reactions->by_cue);
  map_free(&reactions->first_names);
  names_free(&reactions->by_label);
  arena_free(&reactions->arena);
}

const ReactionList *reactions_to(const Reactions *reactions, Cue cue, const Action *action) {
  uint64_t number = map_get(&reactions->by_cue, cue_key(cue, action));
  return number ? &reactions->cued.items[number - 1] : NULL;
}

Scope firing_scope(const Sim *sim, const Firing *firing) {
  Parameters parameters = firing->reaction->trigger->is.parameters;
  Scope scope = scope_of(sim, firing->self, firing->arguments, parameters.count);
  scope.view = reaction_view(sim, firing->reaction, firing->self);
  scope.salt = (uint32_t)firing->reaction->label_hash;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && !state_remains(sim->state, firing->arguments[i]))
      scope.variables[i + 1] = NONE;
  return scope;
}

Firing firing_in_scope(const Reaction *reaction, const Scope *scope) {
  Firing firing = {.reaction = reaction, .self = scope->variables[SELF]};
  memcpy(firing.arguments, scope->variables + 1, reaction->trigger->is.parameters.count * sizeof(Value));
  return firing;
}

uint64_t firing_fingerprint(const Sim *sim, const Firing *firing, uint32_t first) {
  Parameters parameters = firing->reaction->trigger->is.parameters;
  uint64_t sum = 0;
  for (uint32_t i = first; i < parameters.count; i++) {
    Value value = firing->arguments[i];
    uint64_t meaning = (uint32_t)value;
    if (parameters.items[i].type.base == TYPE_WORD)
      meaning = first_name_hash(&sim->triggers->reactions.first_names,
                                word_scope(firing->reaction->label_hash, parameters.items[i].name),
                                hash_string(sim->world->schema->words.items[value]));
    sum += hash_combine(hash_string(parameters.items[i].name), meaning);
  }
  return sum;
}

bool firings_equal(const Firing *a, const Firing *b) {
  return a->reaction == b->reaction && a->self == b->self &&
         !memcmp(a->arguments, b->arguments, a->reaction->trigger->is.parameters.count * sizeof(Value));
}
