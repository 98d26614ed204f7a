#include "tests/support/puzzles.h"

#include "tests/support/random.h"

// A grammar: in a production, `$` and a letter stand for any production of that letter.
typedef struct Production {
  char letter;
  // `p` or `k` for a parameter of the action, `f` for anything beyond plain bools, `r` for a removal, `s`
  // for a spawn, `c` for coins to work on, `w` for whereabouts and sight, `g` for a map, and `v` or `u` for a
  // move between holders or on the map.
  char requires;
  const char *text;
} Production;

static const Production grammar[] = {
    // Things, numbers, and bools.
    {'T', 0, "t1"},
    {'T', 0, "t2"},
    {'T', 0, "t3"},
    {'T', 'p', "p"},
    {'T', 'p', "p"},
    {'T', 'p', "p"},
    {'T', 'p', "p.link"},
    {'T', 0, "held"},
    {'T', 0, "held.link"},
    {'T', 0, "home"},
    {'T', 0, "(t1 if a else held)"},
    {'D', 0, "0"},
    {'D', 0, "1"},
    {'D', 0, "2"},
    {'D', 0, "3"},
    {'V', 0, "n"},
    {'V', 0, "m"},
    {'V', 0, "$T.size"},
    {'V', 0, "trust[$T]"},
    {'N', 0, "$D"},
    {'N', 0, "$D"},
    {'N', 0, "$V"},
    {'N', 0, "$V"},
    {'N', 'k', "k"},
    {'N', 'k', "k"},
    {'N', 0, "$Q"},
    {'Q', 0, "(n + $V)"},
    {'Q', 0, "($V - m)"},
    {'Q', 0, "(2 * $V)"},
    {'Q', 0, "(n * m)"},
    {'Q', 0, "($V / 2)"},
    {'Q', 0, "($V % 2)"},
    {'Q', 0, "abs(m)"},
    {'Q', 0, "min(n, $V)"},
    {'Q', 0, "($V if $B else $D)"},
    {'Q', 0, "count(thing)"},
    {'Q', 0, "count(coin)"},
    {'Q', 0, "count(x for x in thing if x.lit)"},
    {'Q', 0, "count(x for x in thing if x.link = $T)"},
    {'Q', 0, "sum(x.size for x in thing)"},
    {'Q', 0, "sum(x.size for x in bag)"},
    {'Q', 0, "sum(x.worth for x in coin if x.worth > 0)"},
    {'B', 0, "a"},
    {'B', 0, "b"},
    {'B', 0, "c"},
    {'B', 0, "d"},
    {'B', 0, "e"},
    {'B', 'f', "$T.lit"},
    {'B', 'f', "$T.lit"},
    {'W', 0, "red"},
    {'W', 0, "green"},
    {'W', 0, "blue"},
    {'O', 0, "<"},
    {'O', 0, "<="},
    {'O', 0, ">"},
    {'O', 0, ">="},
    {'O', 0, ">="},
    {'O', 0, "="},
    {'O', 0, "!="},
    // Conditions.
    {'C', 0, "$B"},
    {'C', 0, "$B"},
    {'C', 0, "$B"},
    {'C', 0, "not $B"},
    {'C', 0, "not $B"},
    {'C', 'f', "$V $O $N"},
    {'C', 'f', "$V $O $D"},
    {'C', 'f', "$Q $O $D"},
    {'C', 'f', "$A"},
    {'C', 'f', "$A"},
    {'C', 'f', "$A"},
    {'A', 0, "($C or $C)"},
    {'A', 0, "not ($C and $C)"},
    {'A', 0, "$R $O $X"},
    {'A', 0, "$R $O $X"},
    {'A', 0, "$R $O $N"},
    {'C', 'c', "purse.worth $O $D"},
    {'C', 'c', "purse != none"},
    {'X', 0, "0.5"},
    {'X', 0, "0.75"},
    {'X', 0, "1.5"},
    {'R', 0, "level"},
    {'R', 0, "level"},
    {'R', 0, "level"},
    {'R', 0, "($X * $V - level)"},
    {'R', 0, "sqrt(level + n)"},
    {'R', 0, "(level % $X)"},
    {'R', 0, "sum(x.size * 0.5 for x in thing)"},
    {'Q', 0, "round($R)"},
    {'Q', 0, "max(x.size for x in thing if x.lit)"},
    {'Q', 0, "min(x.size - m for x in bag)"},
    {'T', 0, "best(y for y in thing if not y.lit by y.size + trust[y])"},
    {'F', 0, "level += $X"},
    {'F', 0, "level += $X"},
    {'F', 0, "level -= $X"},
    {'F', 0, "level = $V / 2"},
    {'A', 0, "hue = $W"},
    {'A', 0, "hue != $W"},
    {'A', 0, "held = $T"},
    {'A', 0, "$T.link != $T"},
    {'A', 0, "held = none"},
    {'A', 0, "$T in bag"},
    {'A', 0, "$T not in bag"},
    {'A', 0, "$T in $T.neighbours"},
    {'A', 0, "any(x.lit for x in thing)"},
    {'A', 0, "all(x.lit for x in bag)"},
    {'A', 0, "all(x.size > 0 for x in thing if x != $T)"},
    {'A', 0, "any(x.worth > 1 for x in coin)"},
    {'C', 'w', "$S"},
    {'C', 'w', "$S"},
    {'C', 'w', "$S"},
    {'C', 'w', "$S"},
    {'C', 'w', "not $S"},
    {'C', 'w', "not $S"},
    {'S', 0, "sees(self, $T)"},
    {'S', 0, "sees(self, $T)"},
    {'S', 0, "sees($T, $H)"},
    {'S', 0, "$T.at = $H"},
    {'S', 0, "$T.hidden"},
    {'S', 0, "all(sees(self, x) for x in thing)"},
    {'S', 0, "count(x for x in thing if sees(self, x)) = $D"},
    {'S', 'g', "distance(self, $T) <= $D"},
    {'S', 'g', "$T.tile.x > $D"},
    {'H', 0, "$T"},
    {'H', 0, "$T"},
    {'H', 0, "self"},
    {'H', 0, "hall"},
    {'H', 0, "attic"},
    {'G', 0, "[0, 0]"},
    {'G', 0, "[1, 2]"},
    {'G', 0, "[3, 0]"},
    {'G', 0, "[4, 2]"},
    // Effects.
    {'E', 'v', "$T.at = $H"},
    {'E', 'v', "$T.at = $H"},
    {'E', 'v', "$T.at = $H"},
    {'E', 'v', "self.at = hall"},
    {'E', 'v', "self.at = attic"},
    {'E', 'u', "self.pos = $G"},
    {'E', 'u', "self.pos = $G"},
    {'E', 'u', "$T.pos = $G"},
    {'E', 'w', "$T.hidden = false"},
    {'E', 'w', "$T.hidden = true"},
    {'E', 0, "$B = true"},
    {'E', 0, "$B = true"},
    {'E', 0, "$B = false"},
    {'E', 'f', "$F"},
    {'E', 'f', "$F"},
    {'E', 'f', "$F"},
    {'E', 'f', "$F if $C"},
    {'E', 'f', "$L"},
    {'E', 'r', "remove $T"},
    {'F', 0, "$V += $D"},
    {'F', 0, "$V += 1"},
    {'F', 0, "$V += $N"},
    {'F', 0, "$V -= 1"},
    {'F', 0, "$V -= $N"},
    {'F', 0, "$V = $N"},
    {'F', 0, "$B = not $B"},
    {'F', 0, "hue = $W"},
    {'F', 0, "held = $T"},
    {'F', 0, "held = $T"},
    {'F', 0, "held = none"},
    {'F', 0, "$T.link = $T"},
    {'F', 0, "bag += $T"},
    {'F', 0, "bag += $T"},
    {'F', 0, "bag -= $T"},
    {'L', 0, "x.lit = true for x in thing if x.size > 0"},
    {'L', 0, "x.lit = false for x in bag"},
    {'L', 0, "n += x.size for x in thing if x.lit"},
    {'L', 0, "bag += x for x in $T.neighbours"},
    {'L', 0, "held = x for x in thing if x.lit"},
    {'L', 's', "spawn coin with worth = n if count(coin) < 2"},
    {'L', 0, "x.worth += 1 for x in coin"},
    // Costs.
    {'P', 0, "1"},
    {'P', 0, "1"},
    {'P', 0, "$D"},
    {'P', 0, "7"},
    {'P', 'f', "max(0, $N)"},
    {'P', 'f', "1 if $B else 5"},
};

typedef struct Author {
  Buffer *out;
  Random random;
  bool allows['z' + 1];
} Author;

static bool chance(Author *author, int32_t one_in) {
  return !random_below(&author->random, one_in);
}

static void expand(Author *author, const char *text) {
  for (; *text; text++) {
    if (*text != '$') {
      buffer_append(author->out, text, 1);
      continue;
    }
    const Production *production;
    do
      production = &grammar[random_below(&author->random, LENGTH_OF(grammar))];
    while (production->letter != text[1] ||
           (production->requires && !author->allows[(int)production->requires]));
    if (production->requires == 's') // plans tell apart only one new coin of each step
      author->allows['s'] = false;
    if (production->requires == 'v' ||
        production->requires == 'u') // and foresee a refused move only if it is alone
      author->allows['v'] = author->allows['u'] = false;
    expand(author, production->text);
    text++;
  }
}

static void write_list(Author *author, const char *key, const char *item, int32_t least, int32_t most) {
  int32_t count = least + random_below(&author->random, most - least + 1);
  if (count)
    buffer_format(author->out, "    %s:\n", key);
  for (; count; count--) {
    buffer_add(author->out, "      - ");
    expand(author, item);
    buffer_add(author->out, "\n");
  }
}

static void write_place(Author *author, int thing) {
  if (thing > 1 && chance(author, 2))
    buffer_format(author->out, ", at: t%d", thing - 1);
  else if (author->allows['g'])
    expand(author, ", pos: $G");
  else
    buffer_add(author->out, chance(author, 2) ? ", at: hall" : ", at: attic");
  buffer_add(author->out, chance(author, 4) ? ", hidden: true" : "");
}

static void write_entities(Author *author) {
  static const char *const truths[] = {"false", "false", "true"};
  Random *random = &author->random;
  expand(author, "entities:\n  agent: {kind: solver, n: $D, hue: $W, home: t2");
  for (int name = 'a'; name <= 'e'; name++)
    buffer_format(author->out, ", %c: %s", name, truths[random_below(random, 3)]);
  if (author->allows['w'])
    expand(author, author->allows['g'] ? ", pos: $G" : ", at: hall");
  buffer_add(author->out, chance(author, 2) ? ", held: t1, bag: [t3]}\n" : "}\n");
  buffer_add(author->out, "  hall: {kind: room}\n  attic: {kind: room}\n");
  for (int thing = 1; thing <= 3; thing++) {
    buffer_format(author->out, "  t%d: {kind: thing, lit: %s", thing, truths[random_below(random, 3)]);
    buffer_format(author->out, ", size: %d", random_below(random, 3));
    buffer_format(author->out, ", neighbours: [t%d]", 1 + random_below(random, 3));
    if (!chance(author, 3))
      buffer_format(author->out, ", link: t%d", 1 + random_below(random, 3));
    if (author->allows['w'])
      write_place(author, thing);
    buffer_add(author->out, "}\n");
  }
  // So many that a task which ranges over them is made for the present alone.
  if (chance(author, 3))
    buffer_add(author->out, "  bystander: {kind: bystander, count: 70}\n");
}

static void write_action(Author *author, int index, bool expects) {
  bool is_rich = author->allows['f'];
  author->allows['p'] = is_rich && chance(author, 2);
  author->allows['k'] = is_rich && chance(author, 5);
  author->allows['s'] = true;
  author->allows['v'] = author->allows['w'];
  author->allows['u'] = author->allows['g'];
  buffer_format(author->out, "  act%d:\n    by: solver\n    with: {%s%s}\n", index,
                author->allows['p'] ? "p: thing, " : "", author->allows['k'] ? "k: 1..2" : "");
  write_list(author, "needs", "$C", !chance(author, 6), 1 + chance(author, 4));
  if (expects && chance(author, 6)) {
    write_list(author, "expects", chance(author, 2) || !is_rich ? "$B = true" : "$V += 1", 1, 1);
    write_list(author, "effects", "$E", 0, 1);
  } else {
    write_list(author, "effects", "$E", 1, 3);
  }
  expand(author, "    cost: $P\n");
  author->allows['p'] = author->allows['k'] = false;
}

void puzzle_write(Buffer *out, uint64_t seed, SearchMode search, bool expects) {
  static const char *const searches[] = {"auto", "optimal", "greedy", "shallow"};
  Author author = {out, {seed}, {0}};
  author.allows['f'] = !chance(&author, 6);
  author.allows['r'] = author.allows['f'] && chance(&author, 3);
  author.allows['w'] = author.allows['f'] && chance(&author, 2);
  author.allows['g'] = author.allows['w'] && chance(&author, 2);
  if (author.allows['g'])
    buffer_add(out, "map: {rows: ['..#..', '..#..', '.....']}\n");
  buffer_add(
      out,
      "kinds:\n"
      "  coin: {fields: {worth: {type: int, min: 0, max: 4}}}\n"
      "  bystander: {fields: {asleep: bool}}\n"
      "  thing:\n"
      "    fields: {lit: bool, size: {type: int, min: 0, max: 2}, link: thing, neighbours: set of thing}\n"
      "  room: {}\n"
      "  solver:\n"
      "    sight: n + 1\n"
      "    fields: {a: bool, b: bool, c: bool, d: bool, e: bool, hue: [red, green, blue], held: thing,\n"
      "      purse: coin, level: {type: number, min: -0.5, max: 2},\n"
      "      home: thing, bag: set of thing, n: {type: int, min: 0, max: 4},\n"
      "      m: {type: int, min: -2, max: 2}, trust: {type: int per thing, min: 0, max: 2}}\n");
  write_entities(&author);
  buffer_add(
      out,
      "actions:\n"
      "  wake: {by: solver, with: {x: bystander}, needs: x.asleep, effects: [x.asleep = false, a = true,\n"
      "    b = true, c = true, n += 1]}\n");
  author.allows['c'] = author.allows['f'] && chance(&author, 3);
  if (author.allows['c'] && chance(&author, 2))
    expand(
        &author,
        "  strike: {by: solver, needs: count(coin) < 3, effects: ['spawn coin as it with worth = n if $B',\n"
        "    'it.worth += $D', purse = it, m += it.worth]}\n");
  if (author.allows['c'])
    expand(&author,
           "  mint: {by: solver, needs: [count(coin) < 3, '$B'], effects: spawn coin with worth = 1}\n"
           "  gild: {by: solver, with: {x: coin}, needs: x.worth < 3, effects: x.worth += 1}\n"
           "  pay: {by: solver, with: {x: coin}, needs: x.worth > $D, effects: [x.worth = 0, '$F']}\n");
  int actions = 6 + random_below(&author.random, 10);
  for (int index = 0; index < actions; index++)
    write_action(&author, index, expects);
  buffer_format(out, "goals:\n  solve:\n    for: solver\n    search: %s\n", searches[search]);
  if (chance(&author, 10))
    buffer_add(out, "    do: act0\n");
  else
    write_list(&author, "want", "$C", 2, 4);
  if (chance(&author, 6))
    write_list(&author, "while", "$C or $C", 1, 1);
}
