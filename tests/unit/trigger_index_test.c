// Indexed triggers fire exactly when checking every condition on every tick would.
#include <stdio.h>

#include "server/effects/effects.h"
#include "server/sim/bindings.h"
#include "tests/support/random.h"
#include "tests/support/rehearsal.h"
#include "tests/support/test.h"

enum { WORLDS = 400, SOAK_WORLDS = 5000, RULES = 14, TICKS = 60, MAX_ROUNDS = 64, UNITS = 5 };

#define PICK(random, options) (options)[random_below(random, (int32_t)LENGTH_OF(options))]

static const char KINDS[] = "world: {fields: {w: {type: int, min: -1, max: 6}}}\n"
                            "kinds:\n"
                            "  unit:\n"
                            "    fields:\n"
                            "      a: {type: int, min: -2, max: 7}\n"
                            "      b: {type: int, min: 0, max: 5, drifts: {to: 1, by: 1, every: 3 ticks}}\n"
                            "      flag: bool\n"
                            "      mode: [calm, wary, wild]\n"
                            "      friend: unit\n"
                            "      pals: set of unit\n"
                            "      tags: set of [red, blue]\n"
                            "      trust: int per unit\n"
                            "  chief: {is: unit}\n"
                            "entities:\n"
                            "  u0: {kind: chief, a: 3}\n"
                            "  u1: {kind: unit, friend: u0}\n"
                            "  u2: {kind: unit, b: 4}\n"
                            "  u3: {kind: chief, flag: true}\n"
                            "  u4: {kind: unit}\n"
                            "rules:\n";

// The first few of each list read only self.
enum { OWN_NUMBERS = 8, OWN_FACTS = 8 };
static const char *const NUMBERS[] = {
    "a",
    "a",
    "b",
    "b",
    "a + b",
    "count(x for x in pals)",
    "trust[u1]",
    "(a if flag else b)",
    "friend.a",
    "friend.friend.b",
    "u2.a",
    "world.w",
    "world.tick % 7",
    "world.tick / 9 - a",
    "min(4, 30 - world.tick * b)",
    "world.seconds",
    "count(unit)",
    "sum(x.a for x in pals)",
    "sum(x.b for x in unit)",
    "count(x for x in unit if x.friend = self)",
    "count(x for x in unit if x.mode = self.mode and x != self)",
};
static const char *const FACTS[] = {
    "flag",
    "not flag",
    "mode = wary",
    "mode != calm",
    "red in tags",
    "blue not in tags",
    "friend = u4",
    "friend in pals",
    "friend.flag",
    "self in u0.pals",
    "any(x.flag for x in chief)",
    "all(x.a > 0 for x in pals)",
};
static const char *const RELATIONS[] = {"=", "!=", "<", "<=", ">", ">="};
static const char *const ABOUT_P[] = {"p.a > a",          "p in pals",     "p.flag",
                                      "p.friend = self",  "trust[p] >= 2", "p in friend.pals and p != self",
                                      "friend = p.friend"};
static const char *const EFFECTS[] = {
    "world.w += 0", "world.w += 0", "world.w += 0", "a += 1",      "a -= 2",         "flag = not flag",
    "b = 5",        "friend.a = 0", "world.w += 1", "tags += red", "pals -= friend", "friend.mode = wild",
};

static void write_clause(Buffer *out, Random *random, bool own) {
  const char *number = NUMBERS[random_below(random, own ? OWN_NUMBERS : (int32_t)LENGTH_OF(NUMBERS))];
  const char *fact = FACTS[random_below(random, own ? OWN_FACTS : (int32_t)LENGTH_OF(FACTS))];
  const char *relation = PICK(random, RELATIONS);
  int32_t constant = random_below(random, 8) - 1;
  int32_t form = random_below(random, 8);
  if (form < 3) {
    buffer_format(out, "%s %s %d", number, relation, constant);
  } else if (form == 3) {
    buffer_format(out, "%d %s %s", constant, relation, number);
  } else if (form < 6) {
    buffer_add(out, fact);
  } else {
    buffer_add(out, form == 6 ? "not (" : "(");
    write_clause(out, random, own);
    buffer_add(out, random_below(random, 2) ? " and " : " or ");
    write_clause(out, random, own);
    buffer_add(out, ")");
  }
}

static void write_rule(Buffer *out, Random *random, int number) {
  static const char *const subjects[] = {"unit", "unit", "chief", "u1"};
  buffer_format(out, "  r%d:\n    for: %s\n    when:\n", number, PICK(random, subjects));
  bool own = random_below(random, 2);
  for (int32_t clauses = 1 + random_below(random, 2); clauses > 0; clauses--) {
    buffer_add(out, "      - \"");
    write_clause(out, random, own);
    buffer_add(out, "\"\n");
  }
  if (!random_below(random, 5))
    buffer_format(out, "      - \"%s\"\n    with: {p: %s}\n", PICK(random, ABOUT_P),
                  number % 3 ? "unit" : "chief");
  if (!random_below(random, 5))
    buffer_add(out, "    fire: once\n");
  if (!random_below(random, 5))
    buffer_format(out, "    cooldown: %d ticks\n", 1 + random_below(random, 9));
  buffer_format(out, "    effects: \"%s\"\n", PICK(random, EFFECTS));
}

static const char *random_command(Random *random, Arena *arena) {
  int32_t who = random_below(random, UNITS);
  int32_t whom = random_below(random, UNITS);
  int32_t amount = random_below(random, 9) - 2;
  char sign = random_below(random, 2) ? '+' : '-';
  const char *const commands[] = {
      arena_format(arena, "set u%d.a = %d", who, amount),
      arena_format(arena, "set u%d.a %c= 1", who, sign),
      arena_format(arena, "set u%d.b = %d", who, amount),
      arena_format(arena, "set u%d.flag = not u%d.flag", who, whom),
      arena_format(arena, "set u%d.mode = %s", who, amount % 2 ? "wary" : "calm"),
      arena_format(arena, "set u%d.friend = u%d", who, whom),
      arena_format(arena, "set u%d.pals %c= u%d", who, sign, whom),
      arena_format(arena, "set u%d.tags %c= %s", who, sign, amount % 2 ? "red" : "blue"),
      arena_format(arena, "set u%d.trust[u%d] = %d", who, whom, amount),
      arena_format(arena, "set world.w = %d", amount),
      arena_format(arena, "set x.a %c= 2 for x in unit", sign),
  };
  int32_t rare = random_below(random, 50);
  if (rare == 0)
    return arena_format(arena, "set remove u%d", who);
  return rare < 3 ? arena_format(arena, "set spawn chief with a = %d", amount) : PICK(random, commands);
}

// The reference's knowledge of one rule, entity and binding.
typedef struct Instance {
  const Rule *rule;
  Entity self;
  Entity argument;
  bool held;
  bool spent;
  Tick cools_until;
} Instance;

typedef struct Reference {
  const World *world;
  Sim *sim; // of the same world without its rules
  const Rule *rule;
  ARRAY(Instance) instances;
  Map numbers; // of instances, from 1
  ARRAY(uint64_t) edges;
} Reference;

static bool instance_holds(const Sim *sim, const Instance *instance) {
  Scope scope = scope_of(sim, instance->self, &instance->argument, 1);
  return sim->tick >= instance->cools_until && conditions_hold(&scope, instance->rule->trigger.when);
}

static bool check_binding(Scope *scope, void *context) {
  Reference *reference = context;
  Instance blank = {.rule = reference->rule, .self = scope->variables[SELF]};
  blank.argument = blank.rule->trigger.is.parameters.count ? scope->variables[1] : NONE;
  uint64_t key = hash_combine(pair_key(blank.self, blank.argument), blank.rule->trigger.is.index);
  if (!map_get(&reference->numbers, key)) {
    ARRAY_PUSH(reference->instances, blank);
    map_put(&reference->numbers, key, reference->instances.count);
  }
  uint64_t index = map_get(&reference->numbers, key) - 1;
  Instance *instance = &reference->instances.items[index];
  if (!instance_holds(reference->sim, instance))
    instance->held = false;
  else if (!instance->held && !instance->spent)
    ARRAY_PUSH(reference->edges, index);
  return true;
}

static void check_everything(Reference *reference) {
  Sim *sim = reference->sim;
  reference->edges.count = 0;
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
    EACH(rule, reference->world->rules) {
      Scope scope = scope_of(sim, record->id, NULL, 0);
      reference->rule = rule;
      if (subject_includes(sim, rule->trigger.is.subject, record))
        bindings_each(&scope, rule->trigger.is.parameters, 0, check_binding, reference);
    }
}

static void fire(Sim *sim, Instance *instance, Buffer *log) {
  const Trigger *trigger = &instance->rule->trigger;
  if (!instance_holds(sim, instance))
    return;
  Scope scope = scope_of(sim, instance->self, &instance->argument, 1);
  buffer_format(log, "%s(%d, %d) ", trigger->is.name, instance->self, instance->argument);
  instance->spent = trigger->once;
  if (trigger->cooldown)
    instance->cools_until = sim->tick + evaluate(&scope, trigger->cooldown);
  effects_apply(sim, &scope, instance->rule->effects);
  instance->held = instance_holds(sim, instance);
}

static void run_reference(Reference *reference, Buffer *log) {
  for (int round = 0;; round++) {
    check_everything(reference);
    if (!reference->edges.count || round == MAX_ROUNDS)
      return;
    EACH(edge, reference->edges)
      fire(reference->sim, &reference->instances.items[*edge], log);
  }
}

static uint32_t log_rules(Buffer *log, const Events *events) {
  uint32_t count = 0;
  EACH(event, events->all) {
    if (event->type != EVENT_RULE)
      continue;
    const Detail *with = event_detail(event, "with");
    buffer_format(log, "%s(%d, %d) ", event_detail(event, "rule")->string, event->actor,
                  with ? (int)with->items[0].number : NONE);
    count++;
  }
  return count;
}

// Returns how many rules fired. Now and then the session is saved and restored, which must change nothing.
static uint32_t compare_on(const char *source, Random *random) {
  Rehearsal indexed = rehearsal_of(source);
  World without_rules = *indexed.world;
  without_rules.rules.count = 0;
  Session *plain = session_new(&without_rules, 1, 1);
  Reference reference = {.world = indexed.world, .sim = plain->sim};
  Arena arena = {0};
  uint32_t fired = 0;
  for (Tick tick = 0; tick < TICKS; tick++) {
    Command commands[3];
    uint32_t count = (uint32_t)random_below(random, LENGTH_OF(commands) + 1);
    for (uint32_t i = 0; i < count; i++)
      commands[i] = (Command){"host", random_command(random, &arena), .trusted = true};
    Buffer expected = {0};
    Buffer actual = {0};
    session_tick(plain, commands, count);
    run_reference(&reference, &expected);
    fired += log_rules(&actual, session_tick(indexed.session, commands, count).events);
    if (strcmp(buffer_string(&actual), buffer_string(&expected)) != 0)
      fprintf(stderr, "%sat tick %d\n", source, tick);
    assert_string_equal(buffer_string(&actual), buffer_string(&expected));
    buffer_free(&expected);
    buffer_free(&actual);
    if (!random_below(random, 20))
      rehearsal_restore(&indexed);
  }
  map_free(&reference.numbers);
  ARRAY_FREE(reference.instances);
  ARRAY_FREE(reference.edges);
  arena_free(&arena);
  session_free(plain);
  rehearsal_free(&indexed);
  return fired;
}

static void indexed_triggers_fire_as_checking_everything_would(void **state) {
  (void)state;
  uint32_t worlds = getenv("TROUPE_SOAK") ? SOAK_WORLDS : WORLDS;
  uint32_t fired = 0;
  for (uint32_t seed = 1; seed <= worlds; seed++) {
    Random random = {seed};
    Buffer source = {0};
    buffer_add(&source, KINDS);
    for (int number = 0; number < RULES; number++)
      write_rule(&source, &random, number);
    fired += compare_on(source.data, &random);
    buffer_free(&source);
  }
  assert_true(fired > worlds * TICKS);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(indexed_triggers_fire_as_checking_everything_would)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
