// What a player can do with one thing that they point at. Like suggestions, it is worked out only from what
// they know. A command is given as data, so that it means that very thing among others of its name.
#include "proto/model/show.h"
#include "server/session/commands/looking.h"
#include "server/session/commands/verbs.h"
#include "server/world/phrases.h"

// Appends the offers of an action with the values that are `named`.
typedef void Offerer(const Turn *turn, const Action *action, const ValueList *named, Entity thing,
                     json_t *offers);

// Takes the offer, and drops it if an earlier one has its label.
static void add_offer(json_t *offers, json_t *offer) {
  for (size_t i = 0; i < json_array_size(offers); i++)
    if (json_equal(json_object_get(json_array_get(offers, i), "label"), json_object_get(offer, "label"))) {
      json_decref(offer);
      return;
    }
  json_array_append_new(offers, offer);
}

static void add_command(json_t *offers, const char *label, const char *command, bool moves) {
  add_offer(offers, json_pack("{sssssb}", "label", label, "command", command, "moves", moves));
}

static const char *step_as_data(const Turn *turn, const Step *step) {
  json_t *with = json_object();
  Parameters parameters = step->action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++) {
    ValueType type = parameters.items[i].type.base;
    if (type != TYPE_ENTITY || step->arguments[i] != STRANGER)
      json_object_set_new(with, parameters.items[i].name,
                          value_json(turn->sim->state, type, step->arguments[i], 0));
  }
  Buffer command = {0};
  buffer_format(&command, "do %s ", step->action->is.name);
  json_append(&command, with);
  const char *text = arena_string(turn->arena, command.data);
  buffer_free(&command);
  return text;
}

static bool moves_into(const Step *step, Entity thing) {
  EACH(effect, step->action->effects) {
    const Field *field = effect_field(effect);
    if (field && field->index == FIELD_AT && expr_is_variable(effect->target->a, SELF) &&
        effect->value->op == EXPR_VARIABLE && effect->value->value > SELF &&
        effect->value->value <= (Value)step->action->is.parameters.count &&
        step->arguments[effect->value->value - 1] == thing)
      return true;
  }
  return false;
}

static void offer_steps(const Turn *turn, const Action *action, const ValueList *named, Entity thing,
                        json_t *offers) {
  StepArray steps = {0};
  verbs_find_steps(turn, action, named, &steps);
  EACH(step, steps) {
    const char *label = verbs_spell_out(turn, step);
    if (label)
      add_command(offers, label, step_as_data(turn, step), moves_into(step, thing));
  }
  ARRAY_FREE(steps);
}

static void offer_refusal(const Turn *turn, const Action *action, const ValueList *named, Entity thing,
                          json_t *offers) {
  Step step = thing == turn->player ? (Step){0} : refused_step(turn, action, named);
  const char *label = step.action ? verbs_spell_out(turn, &step) : NULL;
  const char *const *refusal = label ? actions_refusal(turn->sim, turn->player, &step, turn->arena) : NULL;
  if (refusal)
    add_offer(offers, json_pack("{ssss}", "label", label, "refusal", refusal[turn->seat->language]));
}

// Only a `goto` that names the thing outright: any other may lead to it by way of a secret.
static bool goes_to(const Turn *turn, const Action *action, Entity thing) {
  const Expr *target = action->destination;
  Scope scope = scope_of(turn->sim, turn->player, NULL, 0);
  return target && target->op == EXPR_ENTITY && evaluate(&scope, target) == thing;
}

static void offer_action(const Turn *turn, const Action *action, const Record *thing, Offerer *offer,
                         json_t *offers) {
  ValueList named[MAX_PARAMETERS] = {0};
  if (goes_to(turn, action, thing->id))
    offer(turn, action, named, thing->id, offers);
  for (uint32_t i = 0; i < action->is.parameters.count; i++) {
    Type type = action->is.parameters.items[i].type;
    if (type.base != TYPE_ENTITY || parameter_is_implied(action, i) ||
        !knowledge_may_be(turn->knowledge, thing, type.kind))
      continue;
    named[i] = (ValueList){&thing->id, 1};
    offer(turn, action, named, thing->id, offers);
    named[i] = (ValueList){0};
  }
}

static void offer_actions(const Turn *turn, const Record *thing, Offerer *offer, json_t *offers) {
  EACH(action, sim_traits(turn->sim, state_record(turn->sim->state, turn->player))->actions)
    if (player_may(turn, *action))
      offer_action(turn, *action, thing, offer, offers);
}

static void offer_built_in(const Turn *turn, const char *english, const Record *thing, json_t *offers) {
  Buffer label = {0};
  thing_show_command(&label, turn, english, thing->id, turn->seat->language);
  add_command(offers, label.data, turn_command_with(turn, turn_phrase(turn, english), thing->name), false);
  buffer_free(&label);
}

static void offer_all(const Turn *turn, const Record *thing, json_t *offers) {
  bool is_in_sight = knowledge_of(turn->knowledge, thing->id) == IN_SIGHT;
  if (is_in_sight && seems_to_talk(turn, thing->id))
    offer_built_in(turn, "talk to", thing, offers);
  offer_actions(turn, thing, offer_steps, offers);
  if (is_in_sight)
    offer_built_in(turn, "examine", thing, offers);
  offer_actions(turn, thing, offer_refusal, offers);
}

json_t *session_offers(const Session *session, Entity player, Entity thing, Arena *arena) {
  json_t *offers = json_array();
  Knowledge knowledge = {.sim = session->sim, .player = player};
  Turn turn = turn_for_question(session, &knowledge, arena);
  const Record *record = state_record(session->sim->state, thing);
  if (turn.seat && record && knowledge_of(&knowledge, thing))
    offer_all(&turn, record, offers);
  knowledge_free(&knowledge);
  return offers;
}
