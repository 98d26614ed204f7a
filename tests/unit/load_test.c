// Worlds of several files: translations, RON, audio, and loading again from a world's own sources.
#include "server/load/load.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

#define TEXT_SOURCE(path, text) ((Source){path, text, strlen(text)})
#define LOAD(...) load((Sources){(Source[]){__VA_ARGS__}, LENGTH_OF(((Source[]){__VA_ARGS__}))})

static World *load(Sources sources) {
  Diagnostics diagnostics = {0};
  World *world = world_load_sources(sources, &diagnostics);
  Buffer report = {0};
  EACH(diagnostic, diagnostics.all)
    diagnostic_describe(&report, diagnostic);
  if (!world)
    fail_msg("%s", buffer_string(&report));
  buffer_free(&report);
  diagnostics_free(&diagnostics);
  return world;
}

// Frees both worlds.
static void assert_same_hashes(World *one, World *other, Tick ticks) {
  Session *sessions[] = {session_new(one, 7, 1), session_new(other, 7, 1)};
  for (Tick tick = 0; tick < ticks; tick++) {
    for (size_t i = 0; i < LENGTH_OF(sessions); i++) {
      if (tick % 50 == 0)
        session_command(sessions[i], "ann", tick == 0 ? "join" : tick % 100 ? "talk to bo" : "1");
      else
        session_run(sessions[i], 1);
    }
    assert_int_equal(sessions[0]->sim->state->hash, sessions[1]->sim->state->hash);
  }
  session_free(sessions[0]);
  session_free(sessions[1]);
  world_free(one);
  world_free(other);
}

static void a_world_is_rebuilt_from_its_sources(void **state) {
  (void)state;
  static const char *const NAMES[] = {"tower", "village", "factory", "harbour"};
  for (size_t i = 0; i < LENGTH_OF(NAMES); i++) {
    World *world = sample_world(NAMES[i]);
    World *again = load(world->sources);
    assert_int_equal(again->sources.count, world->sources.count);
    assert_int_equal(again->assets.count, world->assets.count);
    assert_same_hashes(world, again, 200);
  }
}

static const char ORIGINAL[] =
    "world: {title: Inn, player: {kind: person, at: inn}}\n"
    "kinds:\n"
    "  room: {title: a room, aliases: [place]}\n"
    "  person: {fields: {n: int, motto: {type: text, start: Onward}, mood: [calm, cross]}}\n"
    "  dog: {fields: {mood: [cross, asleep]}}\n"
    "entities:\n"
    "  inn: {kind: room}\n"
    "  al: {kind: person, at: inn, aliases: [albert]}\n"
    "  bo: {kind: person, at: inn}\n"
    "  rex: {kind: dog}\n"
    "actions:\n"
    "  hum: {by: person, effects: n += random(50), takes: (1 + random(9)) ticks, tell: $self hums "
    "$(random(5)).}\n"
    "  wave: {by: person, effects: n += random(40), verbs: [wave]}\n"
    "goals: {busy: {for: person, want: n > 400}}\n"
    "dialogue:\n"
    "  first: {for: al, every: 3s, lines: [One $(random(1000))., Two.], after: n = n * 2 % 97 + random(9)}\n"
    "  second: {for: al, every: 3s, lines: [Three.], after: n = n * 3 % 89}\n"
    "  chat:\n"
    "    for: bo\n"
    "    on: talk\n"
    "    choices: {give: {text: Take it., effects: n += random(99)}, take: {text: Give it., effects: n -= "
    "1}}\n";

// Everything in the opposite order, with more lines, aliases and draws than the original.
static const char TRANSLATION[] =
    "world: {languages: [en, de], title: {de: Gasthaus}}\n"
    "dialogue:\n"
    "  chat: {choices: {take: {text: {de: Gib $(random(3)).}}, give: {text: {de: Nimm.}}}}\n"
    "  second: {lines: {de: [Drei $(random(2))., Vier., Fünf.]}}\n"
    "  first: {lines: {de: [Eins und ein sehr viel längerer Satz.]}}\n"
    "actions:\n"
    "  wave: {verbs: {de: [winke]}}\n"
    "  hum: {tell: {de: $self summt $(random(5)) $(random(6)).}}\n"
    "entities:\n"
    "  rex: {title: {de: Hasso}}\n"
    "  bo: {motto: {de: Vorwärts}}\n"
    "  al: {aliases: {de: [Adalbert, Berti]}}\n"
    "  inn: {title: {de: das Gasthaus}, aliases: {de: [Kneipe, Lokal]}}\n"
    "kinds:\n"
    "  dog: {description: {de: Ein Hund.}}\n"
    "  person: {fields: {motto: {start: {de: Weiter}}}}\n";

static void a_translation_changes_no_hash_wherever_it_sorts(void **state) {
  (void)state;
  static const char *const PATHS[] = {"a.de.yaml", "z.de.yaml"};
  for (size_t i = 0; i < LENGTH_OF(PATHS); i++) {
    World *plain = LOAD(TEXT_SOURCE("m.yaml", ORIGINAL));
    World *translated = LOAD(TEXT_SOURCE("m.yaml", ORIGINAL), TEXT_SOURCE(PATHS[i], TRANSLATION));
    assert_int_equal(translated->schema->words.count, plain->schema->words.count);
    for (uint32_t word = 0; word < plain->schema->words.count; word++)
      assert_string_equal(translated->schema->words.items[word], plain->schema->words.items[word]);
    assert_same_hashes(plain, translated, 600);
  }
}

static const char *first_words(const Dialogue *dialogue, uint32_t language, uint32_t line) {
  return dialogue->lines[language].items[line].variants.items[0].text.items[0].literal;
}

static void languages_fall_back_by_their_tags(void **state) {
  (void)state;
  World *world =
      world_from_text("world: {languages: [en, pt-BR, pt, no]}\n"
                      "kinds: {a: {}}\n"
                      "actions: {go: {by: a, verbs: {en: [Go Home], pt: [vai], no: []}}}\n"
                      "dialogue:\n"
                      "  by_list:\n"
                      "    for: a\n"
                      "    lines:\n"
                      "      en: [{text: one, speaker: world}, two, three]\n"
                      "      PT_br: [br, '', '']\n"
                      "      pt: [um, dois, ' ']\n"
                      "      no:\n"
                      "  by_line: {for: a, lines: [{en: one, pt: um}, {text: {en: two, no: to}}]}\n");
  static const char *const BY_LIST[][3] = {
      {"one", "two", "three"}, {"br", "dois", "three"}, {"um", "dois", "three"}, {"one", "two", "three"}};
  static const char *const BY_LINE[][2] = {{"one", "two"}, {"um", "two"}, {"um", "two"}, {"one", "to"}};
  static const char *const VERBS[] = {"go", "vai", "vai", "go"};
  for (uint32_t language = 0; language < 4; language++) {
    for (uint32_t line = 0; line < 3; line++)
      assert_string_equal(first_words(&world->dialogues.items[0], language, line), BY_LIST[language][line]);
    for (uint32_t line = 0; line < 2; line++)
      assert_string_equal(first_words(&world->dialogues.items[1], language, line), BY_LINE[language][line]);
    assert_non_null(world->dialogues.items[0].lines[language].items[0].speaker);
    assert_string_equal(world->actions.items[0].verbs.items[language].parts.items[0].word, VERBS[language]);
  }
  world_free(world);
}

static const char FACTORY[] =
    "world: {player: {kind: ai}}\n"
    "kinds: {ai: {fields: {recipes: 'set of [iron_ingot]', memories: {items: {iron_ore: int}}}}}\n"
    "dialogue_sets: {tier_1: {priority: 4, when: not away}}\n";

static const char *const SPELLINGS_OF_ONE_GROUP[] = {
    "(metadata:(id:\"ore\",set:Tier1,conditions:[(t:MemoryAmount,c:(value:ItemsIronOre,comparison:Greater,"
    "threshold:16))],"
    "fire_mode:Once,before_dialogue:[(t:GrantRecipes,c:(recipes:[IronIngot]))]),"
    "dialogue:{\"en\":[(text:\"Say \\\"é\\\"\\n!\",length:2.5)]})",

    "\xEF\xBB\xBF// a comment\r\n#![enable(implicit_some, unwrap_newtypes,)]\r\n# ! [ enable ( "
    "explicit_struct_names ) ]\r\n"
    "DialogueGroup ( /* one /* two */ three */ metadata : Metadata ( r#id : r\"ore\" , set : Some ( Tier1 , "
    ") ,\u2028"
    "conditions : [ Condition ( t : \"MemoryAmount\" , c : ( value : ItemsIronOre , comparison : Greater ,"
    "threshold : 0x1_0u32 , ) , ) , ] , fire_mode : Once , cooldown : None , watch_keys : [ MemoryGroup ( "
    "Items ) ] ,"
    "before_dialogue : [ ( t : GrantRecipes , c : [ IronIngot ] ) ] , ) ,\r\n"
    "dialogue : { \"en\" : [ Line ( text : r##\"Say \"é\"\r\n!\"## , length : Some ( +25e-1f32 ) , audio : "
    "None ) , ] , } , )// end",

    "(dialogue: {en: [(length: 2.50, text: \"\\x53ay \\\"\\u{e9}\\\"\n!\", pre_delay: .0, post_delay: 0.)]},"
    "metadata: (id: \"ore\", set: \"tier_1\", fire_mode: Once, before_dialogue: [GrantRecipes(recipes: "
    "[IronIngot])],"
    "conditions: [MemoryAmount((value: ItemsIronOre, comparison: Greater, threshold: 0b1_0000))]))",
};

static void every_spelling_of_ron_gives_the_same_dialogue(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH_OF(SPELLINGS_OF_ONE_GROUP); i++) {
    World *world =
        LOAD(TEXT_SOURCE("world.yaml", FACTORY), TEXT_SOURCE("ore.d_group.ron", SPELLINGS_OF_ONE_GROUP[i]));
    const Dialogue *dialogue = names_get(&world->dialogues_by_name, "ore");
    const Trigger *trigger = &dialogue->trigger;
    assert_true(trigger->cue == CUE_WHEN && trigger->once && !trigger->cooldown && trigger->when.count == 2);
    assert_ptr_equal(trigger->is.subject.kind, world->player->kind);
    assert_string_equal(trigger->when.items[1].expr->source, "memories.items.iron_ore > 16");
    assert_string_equal(dialogue->before.items[0].source, "recipes += iron_ingot");
    assert_true(dialogue->heard_by == HEARD_BY_ONE && dialogue->listener->op == EXPR_VARIABLE);
    assert_int_equal(dialogue->priority->value, 4);
    assert_string_equal(first_words(dialogue, 0, 0), "Say \"é\"\n!");
    assert_int_equal(dialogue->lines[0].items[0].length, 50);
    world_free(world);
  }
}

// 8,000 samples a second, of one byte each.
static Source silence(Arena *arena, const char *path, uint32_t samples) {
  const uint32_t header[] = {0x46464952, 36 + samples, 0x45564157, 0x20746D66, 16,     0x10001,
                             8000,       8000,         0x80001,    0x61746164, samples};
  char *data = arena_zeroed(arena, sizeof header + samples);
  for (size_t i = 0; i < sizeof header; i++)
    data[i] = (char)(header[i / 4] >> (i % 4 * 8));
  return (Source){path, data, sizeof header + samples};
}

static void audio_sets_lengths_and_is_kept_once(void **state) {
  (void)state;
  Arena arena = {0};
  World *world =
      LOAD(TEXT_SOURCE("talk/d.yaml", "kinds: {a: {}}\n"
                                      "dialogue:\n"
                                      "  d:\n"
                                      "    for: a\n"
                                      "    lines:\n"
                                      "      - {text: a, audio: audio/long.wav}\n"
                                      "      - {text: b, audio: ./copy.wav, length: 1s}\n"
                                      "      - {text: [c, d], audio: [../audio/short.wav, audio/long.wav]}\n"
                                      "      - {text: e, audio: missing.wav}\n"),
           silence(&arena, "audio/long.wav", 12001), silence(&arena, "talk/copy.wav", 12001),
           silence(&arena, "audio/short.wav", 800), silence(&arena, "audio/unused.wav", 1));
  const Line *lines = world->dialogues.items[0].lines[0].items;
  assert_true(lines[0].length == 31 && lines[1].length == 20 && lines[2].length == 31 &&
              lines[3].length == 0);
  assert_string_equal(lines[0].variants.items[0].audio, lines[1].variants.items[0].audio);
  assert_null(lines[3].variants.items[0].audio);
  assert_int_equal(world->sources.count, 4);
  assert_int_equal(world->assets.count, 2);
  assert_string_equal(world->assets.items[1].hash, lines[2].variants.items[0].audio);
  assert_string_equal(world->assets.items[1].source->path, "audio/short.wav");
  world_free(world);
  arena_free(&arena);
}

static void an_answer_does_not_start_when_its_set_opens(void **state) {
  (void)state;
  World *world = world_from_text("kinds: {a: {fields: {open: bool}}}\n"
                                 "dialogue_sets: {late: {for: a, when: open}}\n"
                                 "dialogue:\n"
                                 "  question: {set: late, choices: {go: {text: Go, then: answer}}}\n"
                                 "  answer: {set: late}\n");
  assert_int_equal(world->dialogues.items[0].trigger.cue, CUE_WHEN);
  assert_int_equal(world->dialogues.items[1].trigger.cue, CUE_NONE);
  world_free(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_world_is_rebuilt_from_its_sources),
      cmocka_unit_test(a_translation_changes_no_hash_wherever_it_sorts),
      cmocka_unit_test(languages_fall_back_by_their_tags),
      cmocka_unit_test(every_spelling_of_ron_gives_the_same_dialogue),
      cmocka_unit_test(audio_sets_lengths_and_is_kept_once),
      cmocka_unit_test(an_answer_does_not_start_when_its_set_opens),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
