// Noninterference: two worlds that differ only in what a player may not know send that player the same bytes,
// whatever they type, until a step that they chose turns out differently.
#include "tests/support/test.h"

#include "proto/wire/schemas.h"
#include "server/net/views/packed_events.h"
#include "server/net/views/sight.h"
#include "tests/support/random.h"
#include "tests/support/worlds.h"

typedef enum Setting { IN_ROOMS, BEHIND_A_WALL, ON_OPEN_GROUND, BEHIND_A_CURTAIN, SETTING_COUNT } Setting;

#define PICK(random, ...) \
  ((const char *const[]){__VA_ARGS__})[random_below(random, LENGTH_OF(((const char *const[]){__VA_ARGS__})))]

static const char KINDS[] =
    "kinds:\n"
    "  room: {fields: {exits: set of room, lit: bool}}\n"
    "  topic: {fields: {hot: bool, filed_in: room}}\n"
    "  item: {fields: {worth: int, owner: entity, fits: {type: bool, seen_by: host}}}\n"
    "  chest: {glyph: c, fields: {gold: {type: int, start: 3}, lid: [shut, ajar]}}\n"
    "  mimic: {seen_as: chest, fields: {prey: entity, hunger: int}}\n"
    "  person:\n"
    "    fields: {coins: int, likes: set of entity, role: {type: [good, evil], seen_by: self}, memories: "
    "{met: set of entity}}\n"
    "  werewolf: {is: person, seen_as: person, fields: {fur: bool}}\n"
    "  sleuth: {is: person, sight: %d%s}\n"
    "%s"
    "dialogue:\n"
    "  growl: {for: werewolf, on: talk, lines: []}\n"
    "rules:\n"
    "  brood: {for: person, every: 3 ticks, when: role = evil, effects: memories.met += item_1}\n";

// The curtain's setting has senses and a mind in place of a wall.
static const char MIND[] = ", remembers: 4, learns: [item.at, item.worth, person.pos]";
static const char KINDS_OF_MINDS[] = "  curtain: {opaque: true, solid: true}\n"
                                     "  sack: {conceals: true}\n"
                                     "  taking: {is: deed, of: take, title: $actor took $thing}\n";

// The needs of those before `dial` read only what the player can see.
static const char ACTIONS[] =
    "actions:\n"
    "  take: {by: sleuth, with: {thing: item}, needs: [thing.at != self, 'sees(self, thing)'], effects: "
    "thing.at = self, verbs: [take $thing], tell: $self takes $thing.}\n"
    "  grab: {by: sleuth, with: {thing: item}, needs: thing.at = self.at and self.at != none, effects: "
    "thing.at = self, verbs: [grab], tell: $self grabs $thing.}\n"
    "  give: {by: sleuth, with: {thing: item, to: person}, needs: [thing.at = self, to != self, 'sees(self, "
    "to)'], effects: thing.at = to, verbs: [give $thing to $to, give $to $thing]}\n"
    "  point: {by: sleuth, with: {thing: nearest item}, verbs: [point], tell: $self points at $thing.}\n"
    "  mention: {by: sleuth, with: {thing: entity}, verbs: [mention $thing], tell: $self mentions $thing.}\n"
    "  pocket: {by: sleuth, playable: true, with: {thing: item}, effects: coins += 1}\n"
    "  wages: {by: person, effects: coins += world.code}\n"
    "  dial: {by: sleuth, with: {n: 0..30}, needs: {check: n = world.code, else: Wrong.}, verbs: [dial $n]}\n"
    "  accuse: {by: sleuth, with: {who: person}, needs: {check: who.role = evil or who = world.culprit, "
    "else: Wrong.}, verbs: [accuse $who]}\n"
    "  slay: {by: sleuth, with: {who: werewolf}, verbs: [slay $who]}\n"
    "  open: {by: sleuth, with: {box: chest}, needs: box.gold > 0, verbs: [open $box]}\n"
    "  try: {by: sleuth, with: {key: item}, needs: ['sees(self, key)', key.fits], verbs: [try $key]}\n"
    "  discuss: {by: sleuth, with: {about: topic}, needs: about.hot, verbs: [discuss $about]}\n"
    "  enter: {by: sleuth, with: {place: room}, needs: {check: place.lit, else: Wrong.}, verbs: [enter "
    "$place]}\n"
    "  tally: {by: sleuth, needs: 'count(i for i in item if i.worth > 2) > 4', verbs: [tally]}\n"
    "  search: {by: sleuth, with: {thing: item}, needs: [thing.hidden, thing.worth = 4], verbs: [search]}\n";

static const char *const PROBING_VERBS[] = {"dial",    "accuse", "slay",  "open",  "try",
                                            "discuss", "enter",  "tally", "search"};

enum { OPEN_ITEMS = 4, SECRET_ITEMS = 5, COMMANDS = 120, TICKS_PER_COMMAND = 9 };

static void add_open_place(Buffer *out, Setting setting, Random *open) {
  if (setting == IN_ROOMS)
    buffer_add(out, "at: hall");
  else
    buffer_format(out, "pos: [%d, %d]", random_below(open, 4), random_below(open, 4));
}

static void add_secret_place(Buffer *out, Setting setting, Random *secret) {
  int32_t choice = random_below(secret, 4);
  if (choice == 0) {
    buffer_add(out, "hidden: true, ");
    add_open_place(out, setting, secret);
  } else if (choice == 2 && setting == BEHIND_A_CURTAIN) {
    buffer_add(out, "at: bag");
  } else if (choice == 1 && (setting == BEHIND_A_WALL || setting == BEHIND_A_CURTAIN)) {
    buffer_format(out, "pos: [%d, %d]", 5 + random_below(secret, 3), random_below(secret, 4));
  } else {
    buffer_format(out, "at: %s", PICK(secret, "safe", "cellar", "attic"));
  }
}

static void add_items(Buffer *out, Setting setting, Random *open, Random *secret) {
  for (int32_t i = 1; i <= OPEN_ITEMS + SECRET_ITEMS; i++) {
    Random *source = i <= OPEN_ITEMS ? open : secret;
    const char *title = i <= 2 ? (i == 1 ? "the lamp" : "the rope")
                               : PICK(source, "the key", "the key", "the ruby", "the lamp");
    buffer_format(out, "  item_%d: {kind: item, title: %s, worth: %d, ", i, title, random_below(source, 5));
    buffer_format(out, "fits: %s, ", PICK(secret, "true", "false"));
    (i <= OPEN_ITEMS ? add_open_place : add_secret_place)(out, setting, source);
    buffer_add(out, "}\n");
  }
}

static void add_cast(Buffer *out, Setting setting, Random *open, Random *secret) {
  static const char *const NAMES[] = {"bob", "cy", "dee"};
  for (size_t i = 0; i < LENGTH_OF(NAMES); i++) {
    buffer_format(out, "  %s: {kind: %s, ", NAMES[i], PICK(secret, "person", "werewolf"));
    buffer_format(out, "role: %s, likes: [ghost, letter, map], ", PICK(secret, "good", "evil"));
    add_open_place(out, setting, open);
    buffer_format(out, "}\n  box_%zu: {kind: %s, ", i, PICK(secret, "chest", "mimic"));
    add_open_place(out, setting, open);
    buffer_add(out, "}\n");
  }
}

static World *make_world(Setting setting, Random open, Random secret) {
  Buffer text = {0};
  buffer_format(&text, "world:\n  player: {kind: sleuth, %s}\n  fields:\n",
                setting == IN_ROOMS ? "at: hall" : "pos: [1, 1]");
  buffer_format(&text, "    code: {type: int, start: %d, seen_by: host}\n", random_below(&secret, 30));
  buffer_format(&text, "    culprit: {type: person, start: %s, seen_by: host}\n",
                PICK(&secret, "bob", "cy", "dee"));
  static const char *const MAPS[] = {
      [IN_ROOMS] = "",
      [BEHIND_A_WALL] = "map: {rows: ['....#...', '....#...', '....#...', '....#...']}\n",
      [ON_OPEN_GROUND] = "map: {size: [8, 4]}\n",
      [BEHIND_A_CURTAIN] = "map: {rows: [....C..., ....C..., ....C..., ....C...], legend: {C: curtain}}\n"};
  bool has_minds = setting == BEHIND_A_CURTAIN;
  buffer_add(&text, MAPS[setting]);
  buffer_format(&text, KINDS, setting == ON_OPEN_GROUND ? 100 : 6, has_minds ? MIND : "",
                has_minds ? KINDS_OF_MINDS : "");
  buffer_format(&text, "%sentities:\n  hall: {kind: room, lit: true, exits: [cellar]}\n", ACTIONS);
  buffer_add(&text, has_minds ? "  bag: {kind: sack, pos: [2, 2]}\n" : "");
  for (int i = 0; i < 2; i++) {
    buffer_format(&text, "  %s: {kind: room, lit: %s}\n", i ? "attic" : "cellar",
                  PICK(&secret, "true", "false"));
    buffer_format(&text, "  %s: {kind: topic, hot: %s}\n", i ? "weather" : "war",
                  PICK(&secret, "true", "false"));
    buffer_format(&text, "  %s: {kind: item, title: the paper, ", i ? "letter" : "map");
    if (setting == BEHIND_A_WALL)
      buffer_format(&text, "pos: [%d, 0]}\n", 5 + random_below(&secret, 3));
    else
      buffer_format(&text, "at: %s}\n", PICK(&secret, "cellar", "attic"));
  }
  for (int i = 0; i < 2; i++) {
    buffer_format(&text, "  %s: {kind: chest, hidden: true, ", i ? "safe" : "ghost");
    add_open_place(&text, setting, &secret);
    buffer_add(&text, "}\n");
  }
  add_items(&text, setting, &open, &secret);
  add_cast(&text, setting, &open, &secret);
  World *world = world_from_text(text.data);
  buffer_free(&text);
  return world;
}

typedef struct Side {
  World *world;
  Session *session;
  Random secret;
  Scene scene;
  Sight sight;
  Buffer sent; // in this tick
  Arena arena;
  Suggestions suggestions;
  bool has_begun_probe;
} Side;

static bool is_probing(const char *text) {
  for (size_t i = 0; i < LENGTH_OF(PROBING_VERBS); i++)
    if (command_after(text, PROBING_VERBS[i]))
      return true;
  return false;
}

static const char *secret_change(Side *side) {
  Random *secret = &side->secret;
  int32_t item = OPEN_ITEMS + 1 + random_below(secret, SECRET_ITEMS);
  int32_t number = random_below(secret, 5);
  const char *place = PICK(secret, "safe", "cellar", "attic");
  const char *const changes[] = {
      arena_format(&side->arena, "set world.code = %d", number),
      arena_format(&side->arena, "set item_%d.worth = %d", item, number),
      arena_format(&side->arena, "set [item_%d.at = %s, item_%d.hidden = %d > 2]", item, place, item, number),
      arena_format(&side->arena, "set bob.memories.met += item_%d", item),
      arena_format(&side->arena, "set item_1.owner = %s", number % 2 ? "ghost" : "none"),
      arena_format(&side->arena, "set [m.prey = item_%d for m in mimic, m.hunger += 1 for m in mimic]", item),
      arena_format(&side->arena, "set w.fur = %d > 2 for w in werewolf", number),
      arena_format(&side->arena, "set [cellar.lit = %d > 2, war.hot = %d > 1]", number, number),
      arena_format(&side->arena, "set cy.likes %s safe", number % 2 ? "+=" : "-="),
  };
  return changes[random_below(secret, LENGTH_OF(changes))];
}

static void send_state(Side *side, const Frame *frame) {
  Scene *scene = &side->scene;
  scene_show(scene, frame->state, frame->tick == 0);
  bool is_snapshot = !side->sight.self || !sight_can_follow(&side->sight, frame->state, "ann");
  if (is_snapshot)
    sight_snapshot(&side->sight, scene, "ann", 0, &side->sent);
  else
    sight_delta(&side->sight, scene, 0, &side->sent);
  const Buffer *parts[] = {is_snapshot ? scene_schema(scene, SHARED_VIEW_MAP, 0) : NULL,
                           side->sight.uses_shared_map
                               ? (is_snapshot ? scene_snapshot : scene_delta)(scene, SHARED_VIEW_MAP, 0)
                               : NULL};
  for (size_t i = 0; i < LENGTH_OF(parts); i++)
    if (parts[i])
      buffer_append(&side->sent, parts[i]->data, parts[i]->size);
}

static void send_events(Side *side, const Frame *frame) {
  Lens lens = shared_view_lens(SHARED_VIEW_MAP, 0);
  side->has_begun_probe = false;
  EACH(event, frame->events->all) {
    if (event->listeners.count)
      pack_event(&side->sent, event, frame->state, frame->tick, &lens);
    side->has_begun_probe |= event->type == EVENT_START && is_probing(event_detail(event, "action")->string);
  }
}

// A step is over in the tick after it began, before any secret changes again.
static void play_tick(Side *side, const char *typed, const char *open_change) {
  Command commands[3] = {{"ann", typed, .trusted = side->session->sim->tick < 0}};
  uint32_t count = typed != NULL;
  if (open_change) {
    commands[count++] = (Command){.who = "host", .text = open_change};
    commands[count++] = (Command){.who = "host", .text = secret_change(side)};
  }
  Frame frame = session_tick(side->session, commands, count);
  EACH(event, frame.events->all)
    if (event_detail(event, "invalid"))
      fail_msg("%s", event_detail(event, "error")->strings[0]);
  buffer_truncate(&side->sent, 0);
  send_state(side, &frame);
  send_events(side, &frame);
  if (!open_change)
    return;
  side->suggestions.count = 0;
  session_suggest(side->session, side->sight.self, &side->arena, &side->suggestions);
  EACH(suggestion, side->suggestions)
    pack_string(&side->sent, *suggestion);
}

static const char *any_name(Random *random) {
  return PICK(random, "lamp", "key", "ruby", "paper", "item", "item 6", "safe", "ghost", "bob", "cy",
              "person", "werewolf", "mimic", "chest", "box 1", "cellar", "war", "me", "the", "7", "13", "e",
              "letter");
}

static const char *any_command(Side *side, Random *random) {
  const char *verb = PICK(random, "take", "give", "mention", "examine", "dial", "accuse", "slay", "open",
                          "try", "discuss", "enter", "dail", "acuse");
  const char *name = any_name(random);
  switch (random_below(random, 8)) {
  case 0:
    return side->suggestions.items[random_below(random, (int32_t)side->suggestions.count)];
  case 1:
    return PICK(random, "look", "look", "help", "inventory", "grab", "point", "n", "se", "w", "do wages {}",
                "do dial {}", "do pocket {}", "do take {}");
  case 2:
  case 3:
    return verb;
  case 4:
    return name;
  case 5:
    return arena_format(&side->arena, "do %s {\"thing\": \"item_%d\"}", PICK(random, "take", "pocket"),
                        1 + random_below(random, OPEN_ITEMS + SECRET_ITEMS));
  case 6:
    return arena_format(&side->arena, "give %s to %s", name, any_name(random));
  default:
    return arena_format(&side->arena, "%s %s", verb, name);
  }
}

// Each probing action has several values to choose from, so only a command that names one may try it.
static bool names_a_probe(const char *typed, bool is_answer) {
  return is_answer ||
         (is_probing(typed) && (strchr(typed, ' ') || !strcmp(typed, "tally") || !strcmp(typed, "search")));
}

static bool sent_the_same(const Side *sides) {
  return sides[0].sent.size == sides[1].sent.size &&
         memcmp(buffer_string(&sides[0].sent), buffer_string(&sides[1].sent), sides[0].sent.size) == 0;
}

static bool has_asked(const Side *side) {
  return memmem(side->sent.data, side->sent.size, "Which do you mean", strlen("Which do you mean"));
}

static void print_sent(const Side *side) {
  msgpack_unpacked value;
  msgpack_unpacked_init(&value);
  for (size_t offset = 0; msgpack_unpack_next(&value, side->sent.data, side->sent.size, &offset) > 0;) {
    msgpack_object_print(stderr, value.data);
    fputs(" ", stderr);
  }
  fputs("\n", stderr);
  msgpack_unpacked_destroy(&value);
}

// Returns how many commands were given before one ran into the difference.
static int32_t compare_sides(Side *sides, uint64_t seed) {
  Random open = {seed};
  const char *typed = "join";
  bool is_answer = false;
  for (int32_t count = 0; count < COMMANDS; count++) {
    bool asks = false;
    for (int32_t tick = 0; tick < TICKS_PER_COMMAND; tick++) {
      const char *change = PICK(&open, "set bob.coins += 1", "set item_2.worth += 1",
                                "set [box_0.lid = ajar, box_0.gold += 1]");
      for (int side = 0; side < 2; side++)
        play_tick(&sides[side], tick ? NULL : typed, tick == TICKS_PER_COMMAND - 1 ? change : NULL);
      asks |= has_asked(&sides[0]);
      if (sent_the_same(sides))
        continue;
      if (sides[0].has_begun_probe != sides[1].has_begun_probe && names_a_probe(typed, is_answer))
        return count;
      print_sent(&sides[0]);
      print_sent(&sides[1]);
      fail_msg("seed %d: after `%s`, tick %d differs", (int)seed, typed, sides[0].session->sim->tick);
    }
    is_answer = asks || (is_answer && command_after(typed, "do"));
    typed = any_command(&sides[0], &open);
  }
  return COMMANDS;
}

static void a_player_cannot_tell_worlds_apart_by_their_secrets(void **unused) {
  int32_t seeds = getenv("TROUPE_SOAK") ? 3000 : 90;
  int32_t compared = 0;
  int32_t probes = 0;
  for (int32_t seed = 1; seed <= seeds; seed++) {
    Side sides[2] = {{.secret = {hash_number((uint64_t)seed)}}, {.secret = {hash_number((uint64_t)-seed)}}};
    for (Side *side = sides; side < sides + 2; side++) {
      side->world = make_world((Setting)(seed % SETTING_COUNT), (Random){(uint64_t)seed}, side->secret);
      side->session = session_new(side->world, 1, 1);
    }
    int32_t count = compare_sides(sides, (uint64_t)seed);
    compared += count;
    probes += count < COMMANDS;
    for (Side *side = sides; side < sides + 2; side++) {
      sight_free(&side->sight);
      scene_free(&side->scene);
      buffer_free(&side->sent);
      arena_free(&side->arena);
      ARRAY_FREE(side->suggestions);
      session_free(side->session);
      world_free(side->world);
    }
  }
  assert_true(probes > seeds / 4);
  assert_true(compared > 15 * seeds);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_player_cannot_tell_worlds_apart_by_their_secrets)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
