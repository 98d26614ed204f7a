// The C API, through its public header alone, against a real server.
#include <float.h>
#include <troupe/client.h>

#include "proto/base/file.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

static const char WORLD[] = "world: {player: {kind: miner, pos: [1, 1]}}\n"
                            "map: {rows: ['...#', '...G', '....'], legend: {'.': floor, '#': wall, G: gem}}\n"
                            "kinds:\n"
                            "  thing: {fields: {carat: {type: number, max: 2.5}}}\n"
                            "  stone: {is: thing, emits: {glow: {strength: 80, radius: 1, decay: 50}}}\n"
                            "  person: {speed: 20}\n"
                            "  miner:\n"
                            "    is: person\n"
                            "    fields:\n"
                            "      depth: {type: int, min: 0, max: 9}\n"
                            "      stance: [upright, crouched]\n"
                            "      wants: int per thing\n"
                            "entities:\n"
                            "  gem: {kind: stone, title: the gem, color: red}\n"
                            "actions:\n"
                            "  covet: {by: miner, playable: true, with: {what: thing, how: 1..5}, effects: "
                            "'self.wants[what] = how'}\n";

typedef struct Visit {
  Stage stage;
  Buffer link;
  TroupeClient *ann;
  TroupeClient *host;
} Visit;

static const TroupeEvent *await(TroupeClient *client, TroupeEventType type) {
  enum { PATIENCE_MS = 60000 };
  for (;;) {
    const TroupeEvent *event = troupe_wait(client, PATIENCE_MS);
    assert_non_null(event);
    if (event->type == type)
      return event;
    if (event->type == TROUPE_ENDED)
      fail_msg("%s", event->text);
  }
}

static void carry_out(TroupeClient *client, int64_t command) {
  const TroupeEvent *ack = await(client, TROUPE_ACK);
  assert_string_equal(ack->text, "");
  assert_true(ack->ok);
  assert_int_equal(ack->id, command);
}

static int begin(void **state) {
  Visit *visit = *state = NEW(Visit);
  visit->stage = stage_new();
  Buffer path = {0};
  buffer_format(&path, "%s/world.yaml", visit->stage.folder);
  assert_true(file_write(path.data, WORLD, strlen(WORLD), &(Error){0}));
  stage_start(&visit->stage, path.data, false);
  buffer_free(&path);
  setenv("XDG_CACHE_HOME", visit->stage.folder, true);
  link_format(&visit->link, &visit->stage.host_link);
  visit->ann = troupe_connect(&(TroupeOptions){.link = visit->link.data, .name = "ann"});
  visit->host = troupe_connect(&(TroupeOptions){.link = visit->link.data, .events_only = true});
  return 0;
}

static int end(void **state) {
  Visit *visit = *state;
  troupe_close(visit->ann);
  troupe_close(visit->host);
  stage_stop(&visit->stage);
  stage_remove(&visit->stage);
  buffer_free(&visit->link);
  free(visit);
  return 0;
}

static void reads_entities_and_the_map(void **state) {
  TroupeClient *ann = ((Visit *)*state)->ann;
  assert_int_equal(troupe_next(ann, 0), 0);
  await(ann, TROUPE_JOINED);
  TroupeInfo gem;
  assert_true(troupe_info(ann, troupe_find(ann, "gem"), &gem));
  assert_string_equal(gem.title, "the gem");
  assert_string_equal(gem.color, "red");
  assert_true(gem.on_map && gem.in_sight && gem.x == 3 && gem.y == 1);
  assert_true(troupe_is(ann, gem.id, "thing"));
  assert_false(troupe_is(ann, gem.id, "person") || troupe_is(ann, gem.id, "unheard_of"));
  assert_true(troupe_is_wall(ann, 3, 0));
  assert_false(troupe_is_wall(ann, 2, 0) || troupe_is_wall(ann, -1, 1));

  TroupeEntity self = troupe_status(ann)->self;
  assert_int_equal(troupe_next(ann, gem.id), self);
  assert_int_equal(troupe_next(ann, self), 0);
  TroupeField depth;
  assert_true(troupe_field(ann, self, 0, &depth));
  assert_true(depth.type == TROUPE_INT && depth.min == 0 && depth.max == 9);
  assert_false(troupe_field(ann, self, 3, &depth));
  assert_string_equal(troupe_get(ann, self, "stance").text, "upright");
  assert_int_equal(troupe_get(ann, gem.id, "stance").type, TROUPE_NONE);

  troupe_watch_layer(ann, troupe_layer_name(ann, 0), (TroupeArea){2, 1, 2, 2});
  assert_true(await(ann, TROUPE_LAYER)->ok);
  assert_int_equal(troupe_layer_value(ann, 3, 1), 80);
  assert_int_equal(troupe_layer_value(ann, 2, 1), 40);
  assert_int_equal(troupe_layer_value(ann, 9, 9), 0);
}

static void commands_as_data_may_be_given_before_joining(void **state) {
  TroupeClient *ann = ((Visit *)*state)->ann;
  const TroupeParameter with[] = {{.name = "what", .text = "gem"}, {.name = "how", .number = 4}};
  carry_out(ann, troupe_do(ann, "covet", with, LENGTH_OF(with)));
  TroupeValue key;
  TroupeValue value;
  assert_true(troupe_member(ann, troupe_status(ann)->self, "wants", 0, &key, &value));
  assert_string_equal(key.text, "gem");
  assert_int_equal(value.number, 4);
  assert_false(troupe_member(ann, troupe_status(ann)->self, "wants", 1, &key, NULL));
}

static TroupeChange await_change(TroupeClient *client, TroupeChangeType type) {
  TroupeChange change;
  for (;;) {
    await(client, TROUPE_DELTA);
    for (size_t i = 0; troupe_change(client, i, &change); i++)
      if (change.type == type)
        return change;
  }
}

static void a_delta_lists_its_changes(void **state) {
  Visit *visit = *state;
  await(visit->ann, TROUPE_JOINED);
  carry_out(visit->host, troupe_command(visit->host, "set ann.depth = 7"));
  TroupeChange change = await_change(visit->ann, TROUPE_CHANGED);
  assert_string_equal(change.field, "depth");
  assert_true(change.before.number == 0 && change.after.number == 7);
  carry_out(visit->host, troupe_command(visit->host, "set gem.carat = 9.5"));
  change = await_change(visit->ann, TROUPE_CHANGED);
  assert_true(change.after.type == TROUPE_NUMBER && change.after.real == 2.5F);
  TroupeField carat;
  assert_true(troupe_field(visit->ann, change.entity, 0, &carat));
  assert_true(carat.real_min == -FLT_MAX && carat.real_max == 2.5F);
  carry_out(visit->host, troupe_command(visit->host, "set remove gem"));
  TroupeInfo gone;
  assert_true(troupe_info(visit->ann, await_change(visit->ann, TROUPE_LEFT).entity, &gone));
  assert_string_equal(gone.name, "gem");
  assert_int_equal(troupe_find(visit->ann, "gem"), 0);
}

static void a_hash_cannot_lead_out_of_the_cache(void **state) {
  TroupeClient *ann = ((Visit *)*state)->ann;
  troupe_ask_audio(ann, "../secret");
  assert_false(await(ann, TROUPE_AUDIO)->ok);
  troupe_ask_audio(ann, "0000000000000000000000000000000000000000000000000000000000000000");
  assert_false(await(ann, TROUPE_AUDIO)->ok);
  assert_int_equal(troupe_status(ann)->connection, TROUPE_ONLINE);
}

static void a_client_that_is_replaced_ends(void **state) {
  Visit *visit = *state;
  await(visit->ann, TROUPE_JOINED);
  TroupeClient *again = troupe_connect(&(TroupeOptions){.link = visit->link.data, .name = "ann"});
  await(again, TROUPE_JOINED);
  await(visit->ann, TROUPE_ENDED);
  assert_null(troupe_wait(visit->ann, -1));
  assert_int_equal(troupe_waiting_for(visit->ann).descriptor, -1);
  carry_out(again, troupe_command(again, "east"));
  troupe_close(again);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(reads_entities_and_the_map, begin, end),
      cmocka_unit_test_setup_teardown(commands_as_data_may_be_given_before_joining, begin, end),
      cmocka_unit_test_setup_teardown(a_delta_lists_its_changes, begin, end),
      cmocka_unit_test_setup_teardown(a_hash_cannot_lead_out_of_the_cache, begin, end),
      cmocka_unit_test_setup_teardown(a_client_that_is_replaced_ends, begin, end),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
