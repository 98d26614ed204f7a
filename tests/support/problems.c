#include "tests/support/problems.h"

#include <stdio.h>

#include "server/load/load.h"
#include "tests/support/random.h"
#include "tests/support/worlds.h"

void problem_chain(Buffer *out, int length) {
  buffer_add(out, "kinds:\n  solver:\n    fields:\n");
  for (int i = 0; i <= length; i++)
    buffer_format(out, "      item%d: bool\n", i);
  buffer_format(out,
                "entities: {agent: {kind: solver, item0: true}}\n"
                "goals: {solve: {for: solver, want: item%d}}\nactions:\n",
                length);
  for (int i = 0; i < length; i++)
    buffer_format(out, "  make%d: {by: solver, needs: item%d, effects: [item%d = true, item%d = false]}\n",
                  i + 1, i, i + 1, i);
}

static void write_hand(Buffer *out, int ball, char room, char hand) {
  buffer_format(out, "  pick%d%c%c: {by: solver, needs: [ball%d%c, in_%c, free_%c],\n", ball, room, hand,
                ball, room, room, hand);
  buffer_format(out, "    effects: [ball%d%c = true, ball%d%c = false, free_%c = false]}\n", ball, hand, ball,
                room, hand);
  buffer_format(out, "  drop%d%c%c: {by: solver, needs: [ball%d%c, in_%c],\n", ball, room, hand, ball, hand,
                room);
  buffer_format(out, "    effects: [ball%d%c = false, ball%d%c = true, free_%c = true]}\n", ball, hand, ball,
                room, hand);
}

void problem_hands(Buffer *out, int balls) {
  buffer_add(out, "kinds:\n  solver:\n    fields: {in_a: bool, in_b: bool, free_l: bool, free_r: bool");
  for (int i = 0; i < balls; i++)
    buffer_format(out, ", ball%da: bool, ball%db: bool, ball%dl: bool, ball%dr: bool", i, i, i, i);
  buffer_add(out, "}\nentities:\n  agent: {kind: solver, in_a: true, free_l: true, free_r: true");
  for (int i = 0; i < balls; i++)
    buffer_format(out, ", ball%da: true", i);
  buffer_add(out, "}\ngoals:\n  solve:\n    for: solver\n    want:\n");
  for (int i = 0; i < balls; i++)
    buffer_format(out, "      - ball%db\n", i);
  buffer_add(out, "actions:\n  go_b: {by: solver, needs: in_a, effects: [in_b = true, in_a = false]}\n"
                  "  go_a: {by: solver, needs: in_b, effects: [in_a = true, in_b = false]}\n");
  for (int i = 0; i < balls * 4; i++)
    write_hand(out, i / 4, "ab"[i / 2 % 2], "lr"[i % 2]);
}

// For each block, the one that it is on, or -1.
static int *random_towers(Random *random, int blocks) {
  int *order = NEW_ARRAY(int, blocks);
  int *below = NEW_ARRAY(int, blocks);
  for (int i = 0; i < blocks; i++) {
    int other = random_below(random, i + 1);
    order[i] = order[other];
    order[other] = i;
  }
  for (int i = 0; i < blocks; i++)
    below[order[i]] = i && random_below(random, 4) ? order[i - 1] : -1;
  free(order);
  return below;
}

void problem_blocks(Buffer *out, int blocks, uint64_t seed) {
  Random random = {seed};
  int *first = random_towers(&random, blocks);
  int *last = random_towers(&random, blocks);
  buffer_add(out,
             "kinds:\n  block: {fields: {base: block, covered: bool}}\n  solver: {fields: {held: block}}\n"
             "actions:\n"
             "  lift: {by: solver, with: {b: block}, needs: [held = none, not b.covered, b.base = none],\n"
             "    effects: [held = b, b.covered = true]}\n"
             "  unstack: {by: solver, with: {b: block, from: block}, needs: [held = none, not b.covered, "
             "b.base = from],\n"
             "    effects: [held = b, b.covered = true, b.base = none, from.covered = false]}\n"
             "  put_down: {by: solver, with: {b: block}, needs: held = b, effects: [held = none, b.covered = "
             "false]}\n"
             "  stack: {by: solver, with: {b: block, onto: block}, needs: [held = b, not onto.covered],\n"
             "    effects: [held = none, b.covered = false, b.base = onto, onto.covered = true]}\n"
             "entities:\n  agent: {kind: solver}\n");
  for (int i = 0; i < blocks; i++) {
    bool covered = false;
    for (int other = 0; other < blocks; other++)
      covered |= first[other] == i;
    buffer_format(out, "  b%d: {kind: block, covered: %s", i, covered ? "true" : "false");
    if (first[i] >= 0)
      buffer_format(out, ", base: b%d", first[i]);
    buffer_add(out, "}\n");
  }
  buffer_add(out, "goals:\n  solve:\n    for: solver\n    want:\n      - held = none\n");
  for (int i = 0; i < blocks; i++)
    if (last[i] >= 0)
      buffer_format(out, "      - b%d.base = b%d\n", i, last[i]);
  free(first);
  free(last);
}

void problem_parcels(Buffer *out, int parcels, int towns, uint64_t seed) {
  Random random = {seed};
  buffer_add(out, "kinds:\n  town: {fields: {roads: set of town}}\n  parcel: {}\n  solver: {}\n"
                  "  van: {fields: {load: {type: int, min: 0, max: 3}}}\n"
                  "actions:\n"
                  "  drive: {by: solver, with: {v: van, to: town}, needs: to in v.at.roads, effects: v.at = "
                  "to, cost: 2}\n"
                  "  pack: {by: solver, with: {p: parcel, v: van}, needs: [p.at = v.at, v.load < 3],\n"
                  "    effects: [p.at = v, v.load += 1]}\n"
                  "  unpack: {by: solver, with: {p: parcel, v: van}, needs: p.at = v, effects: [p.at = v.at, "
                  "v.load -= 1]}\n"
                  "entities:\n  agent: {kind: solver}\n  van: {kind: van, count: 2, at: t0}\n");
  for (int i = 0; i < towns; i++)
    buffer_format(out, "  t%d: {kind: town, roads: [t%d, t%d]}\n", i, (i + 1) % towns,
                  (i + towns - 1) % towns);
  for (int i = 0; i < parcels; i++)
    buffer_format(out, "  p%d: {kind: parcel, at: t%d}\n", i, random_below(&random, towns));
  buffer_add(out, "goals:\n  solve:\n    for: solver\n    want:\n");
  for (int i = 0; i < parcels; i++)
    buffer_format(out, "      - p%d.at = t%d\n", i, random_below(&random, towns));
}

void problem_huts(Buffer *out, int huts) {
  buffer_format(
      out,
      "kinds:\n  hut: {}\n  solver:\n"
      "    fields: {place: [camp, forest, mine], axe: bool, logs: int, planks: int, ore: int, nails: int}\n"
      "entities: {agent: {kind: solver}}\n"
      "goals: {solve: {for: solver, want: count(hut) >= %d}}\n"
      "actions:\n"
      "  go: {by: solver, with: {to: [camp, forest, mine]}, needs: place != to, effects: place = to, cost: "
      "3}\n"
      "  take_axe: {by: solver, needs: place = camp, effects: axe = true}\n"
      "  chop: {by: solver, needs: [place = forest, axe], effects: logs += 2}\n"
      "  dig: {by: solver, needs: place = mine, effects: ore += 1}\n"
      "  saw: {by: solver, needs: [place = camp, logs >= 1], effects: [logs -= 1, planks += 3]}\n"
      "  forge: {by: solver, needs: [place = camp, ore >= 1, logs >= 1],\n"
      "    effects: [ore -= 1, logs -= 1, nails += 5]}\n"
      "  build: {by: solver, needs: [place = camp, planks >= 8, nails >= 6],\n"
      "    effects: [planks -= 8, nails -= 6, spawn hut]}\n",
      huts);
}

enum { FLOORS = 30, ROOMS_PER_FLOOR = 10, ROOMS = FLOORS * ROOMS_PER_FLOOR, CARDS = 50, STAFF = 200 };

// The first room of each floor is a corridor to the others.
static void write_floor(Buffer *out, int floor, const int *locks) {
  int corridor = floor * ROOMS_PER_FLOOR;
  buffer_format(out, "  foyer_%d: {kind: foyer, exits: [room_%d], next_floors: [foyer_%d, foyer_%d]}\n",
                floor, corridor, floor ? floor - 1 : 2, floor + 1 < FLOORS ? floor + 1 : floor - 2);
  buffer_format(out, "  room_%d: {kind: room, exits: [foyer_%d", corridor, floor);
  for (int room = corridor + 1; room < corridor + ROOMS_PER_FLOOR; room++)
    buffer_format(out, ", room_%d", room);
  buffer_add(out, "]}\n");
  for (int room = corridor + 1; room < corridor + ROOMS_PER_FLOOR; room++) {
    buffer_format(out, "  room_%d: {kind: room, exits: [room_%d]", room, corridor);
    if (locks[room])
      buffer_format(out, ", lock: card_%d", locks[room]);
    buffer_add(out, "}\n");
  }
}

static int unlocked_room(Random *random, const int *locks) {
  for (;;) {
    int room = random_below(random, ROOMS);
    if (room % ROOMS_PER_FLOOR && !locks[room])
      return room;
  }
}

static void write_tall_tower(Buffer *out, int needed, Random random) {
  int locks[ROOMS] = {0};
  int opened[CARDS + 1] = {0};
  for (int card = 1; card <= CARDS; card++)
    locks[opened[card] = unlocked_room(&random, locks)] = card;
  buffer_add(out,
             "entities:\n  lift: {kind: elevator, at: foyer_9, stop: foyer_9}\n  lobby: {kind: room, exits: "
             "[room_0]}\n"
             "  meeting_room: {kind: room}\n  ada: {kind: staff, at: lobby}\n  the_plan: {kind: topic}\n"
             "  the_signal: {kind: topic}\n");
  buffer_format(out, "  the_file: {kind: topic, filed_in: room_%d}\n", opened[needed]);
  for (int floor = 0; floor < FLOORS; floor++)
    write_floor(out, floor, locks);
  for (int i = 1; i < STAFF; i++)
    buffer_format(out, "  staff_%d: {kind: staff, at: room_%d}\n", i, unlocked_room(&random, locks));
  // Every fifth of the cards that begin a chain is carried by someone.
  for (int card = 1; card <= CARDS; card++)
    if ((card - 1) % needed)
      buffer_format(out, "  card_%d: {kind: card, at: room_%d}\n", card, opened[card - 1]);
    else if (card % 5 == 1)
      buffer_format(out, "  card_%d: {kind: card, at: staff_%d}\n", card, card);
    else
      buffer_format(out, "  card_%d: {kind: card, at: room_%d}\n", card, unlocked_room(&random, locks));
}

World *problem_tall_tower(int locks, uint64_t seed) {
  World *sample = sample_world("tower");
  Buffer texts[8] = {0};
  Source sources[LENGTH_OF(texts)];
  uint32_t count = 0;
  EACH(source, sample->sources) {
    Buffer *text = &texts[count];
    buffer_append(text, source->data, source->size);
    char *entities = strstr(text->data, "\nentities:\n");
    char *rest = entities ? strstr(entities, "\n\n") : NULL;
    if (rest)
      memset(entities, ' ', (size_t)(rest - entities));
    sources[count++] = (Source){source->path, text->data, text->size};
  }
  write_tall_tower(&texts[count], locks, (Random){seed});
  sources[count] = (Source){"tall.yaml", texts[count].data, texts[count].size};
  Diagnostics diagnostics = {0};
  World *world = world_load_sources((Sources){sources, count + 1}, &diagnostics);
  Buffer report = {0};
  EACH(diagnostic, diagnostics.all)
    diagnostic_describe(&report, diagnostic);
  if (!world) {
    fputs(buffer_string(&report), stderr);
    _Exit(STATUS_BAD_INPUT);
  }
  buffer_free(&report);
  diagnostics_free(&diagnostics);
  for (uint32_t i = 0; i <= count; i++)
    buffer_free(&texts[i]);
  world_free(sample);
  return world;
}
