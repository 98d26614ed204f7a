// Commands and requests. Each gives the id that its answer will have.
#include "methods.h"

static Variant command(Call *call) {
  return give_int(call, troupe_command(call->client, text_at(call, 0)));
}

static Variant command_as(Call *call) {
  return give_int(call, troupe_command_as(call->client, text_at(call, 0), text_at(call, 1)));
}

// A vector's text, such as `(1.5, 0, 2)`, is a position's too.
static Variant do_action(Call *call) {
  size_t count;
  const Entry *entries = dictionary_entries(&call->scratch, call->arguments[1], &count);
  TroupeParameter *parameters = scratch_take(&call->scratch, count * sizeof(TroupeParameter));
  for (size_t i = 0; i < count; i++) {
    const char *name = text_of(&call->scratch, entries[i].key);
    parameters[i].name = name ? name : "";
    if (call->godot->variant_get_type(entries[i].value) == TYPE(INT))
      parameters[i].number = (int32_t)int_of(call->godot, entries[i].value);
    else
      parameters[i].text = text_of(&call->scratch, entries[i].value);
  }
  return give_int(call, troupe_do(call->client, text_at(call, 0), parameters, count));
}

static Variant choose(Call *call) {
  return give_int(call, troupe_choose(call->client, text_at(call, 0), text_at(call, 1)));
}

static Variant skip_line(Call *call) {
  return give_int(call, troupe_skip_line(call->client));
}

static Variant finish_step(Call *call) {
  return give_int(call, troupe_finish_step(call->client, int_at(call, 0), true));
}

static Variant fail_step(Call *call) {
  return give_int(call, troupe_fail_step(call->client, int_at(call, 0), text_at(call, 1)));
}

static Variant spawn(Call *call) {
  size_t count;
  const Entry *entries = dictionary_entries(&call->scratch, call->arguments[1], &count);
  TroupeSetting *settings = scratch_take(&call->scratch, count * sizeof(TroupeSetting));
  for (size_t i = 0; i < count; i++) {
    settings[i].field = troupe_field_id(call->client, text_of(&call->scratch, entries[i].key));
    settings[i].value = input_of(call, entries[i].value);
  }
  return give_int(call, troupe_spawn(call->client, text_at(call, 0), settings, count));
}

static Variant remove_entity(Call *call) {
  return give_int(call, troupe_remove(call->client, entity_at(call, 0)));
}

static Variant save(Call *call) {
  return give_int(call, troupe_save(call->client));
}

static Variant load(Call *call) {
  size_t size;
  const void *bytes = bytes_of(call->godot, call->arguments[0], &size);
  return give_int(call, troupe_load(call->client, bytes, size, int_at(call, 1)));
}

static Variant ask_why(Call *call) {
  TroupeInfo about;
  bool is_id = call->godot->variant_get_type(call->arguments[0]) == TYPE(INT) &&
               troupe_info(call->client, entity_at(call, 0), &about);
  const char *actor = is_id ? about.name : text_at(call, 0);
  return give_int(call, troupe_ask_why(call->client, actor, text_of(&call->scratch, call->arguments[1]), -1));
}

static Variant ask_audio(Call *call) {
  return give_int(call, troupe_ask_audio(call->client, text_at(call, 0)));
}

const Method COMMAND_METHODS[] = {
    {"command", command, NEEDS_CLIENT, TYPE(INT), 1, {{"text", TYPE(STRING)}}},
    {"command_as",
     command_as,
     NEEDS_CLIENT,
     TYPE(INT),
     2,
     {{"player", TYPE(STRING)}, {"text", TYPE(STRING)}}},
    {"do_action",
     do_action,
     NEEDS_CLIENT,
     TYPE(INT),
     1,
     {{"action", TYPE(STRING)}, {"with", TYPE(DICTIONARY)}}},
    {"choose", choose, NEEDS_CLIENT, TYPE(INT), 2, {{"dialogue", TYPE(STRING)}, {"choice", TYPE(STRING)}}},
    {"skip_line", skip_line, NEEDS_CLIENT, TYPE(INT), 0, {{0}}},
    {"finish_step", finish_step, NEEDS_CLIENT, TYPE(INT), 1, {{"step", TYPE(INT)}}},
    {"fail_step", fail_step, NEEDS_CLIENT, TYPE(INT), 1, {{"step", TYPE(INT)}, {"reason", TYPE(STRING)}}},
    {"spawn", spawn, NEEDS_CLIENT, TYPE(INT), 1, {{"kind", TYPE(STRING)}, {"fields", TYPE(DICTIONARY)}}},
    {"remove", remove_entity, NEEDS_CLIENT, TYPE(INT), 1, {{"entity", TYPE(INT)}}},
    {"save_game", save, NEEDS_CLIENT, TYPE(INT), 0, {{0}}},
    {"load_game",
     load,
     NEEDS_CLIENT,
     TYPE(INT),
     1,
     {{"bytes", TYPE(PACKED_BYTE_ARRAY)}, {"accept_losses", TYPE(BOOL)}}},
    {"ask_why", ask_why, NEEDS_CLIENT, TYPE(INT), 1, {{"actor", TYPE(NIL)}, {"field", TYPE(STRING)}}},
    {"ask_audio", ask_audio, NEEDS_CLIENT, TYPE(INT), 1, {{"audio", TYPE(STRING)}}},
    {0}};
