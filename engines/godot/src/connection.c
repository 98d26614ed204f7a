// Opening and closing a client. Options are dictionaries with the names of the library's own.
#include <troupe/host.h>

#include "methods.h"

// NULL if it is missing or empty.
static const char *text_option(Call *call, const char *key) {
  const char *text = text_of(&call->scratch, dictionary_get(&call->scratch, call->arguments[1], key));
  return text && *text ? text : NULL;
}

static int64_t int_option(Call *call, const char *key) {
  return int_of(call->godot, dictionary_get(&call->scratch, call->arguments[1], key));
}

static TroupeOptions client_options(Call *call) {
  return (TroupeOptions){.name = text_option(call, "name"),
                         .language = text_option(call, "language"),
                         .token = text_option(call, "token"),
                         .spectate = int_option(call, "spectate"),
                         .give_up_ms = (int)int_option(call, "give_up_ms")};
}

static Variant become(Call *call, TroupeClient *client) {
  instance_close(call->instance);
  call->instance->client = client;
  call->instance->feed = client ? feed_new() : NULL;
  return NOTHING;
}

static Variant host(Call *call) {
  size_t count;
  const Entry *entries = dictionary_entries(&call->scratch, call->arguments[0], &count);
  TroupeFile *files = scratch_take(&call->scratch, count * sizeof(TroupeFile));
  for (size_t i = 0; i < count; i++) {
    const char *path = text_of(&call->scratch, entries[i].key);
    files[i].path = path ? path : "";
    files[i].data = bytes_of(call->godot, entries[i].value, &files[i].size);
  }
  TroupeHostOptions options = {.world = text_option(call, "world"),
                               .files = count ? files : NULL,
                               .file_count = count,
                               .seed = (uint64_t)int_option(call, "seed"),
                               .threads = (uint32_t)int_option(call, "threads"),
                               .paused = int_option(call, "paused"),
                               .language = text_option(call, "language"),
                               .recording = text_option(call, "recording"),
                               .keep_seconds = (uint32_t)int_option(call, "keep_seconds"),
                               .resume = int_option(call, "resume"),
                               .accept_losses = int_option(call, "accept_losses"),
                               .listen = text_option(call, "listen"),
                               .public_name = text_option(call, "public_name"),
                               .certificate = text_option(call, "certificate"),
                               .private_key = text_option(call, "private_key"),
                               .max_clients = (uint32_t)int_option(call, "max_clients")};
  return become(call, troupe_host(&options));
}

static Variant connect_to(Call *call) {
  TroupeOptions options = client_options(call);
  options.link = text_at(call, 0);
  return become(call, troupe_connect(&options));
}

static Variant join(Call *call) {
  const Instance *other = instance_of(call->godot, call->arguments[0]);
  TroupeOptions options = client_options(call);
  if (other && other->client && other != call->instance)
    return become(call, troupe_join(other->client, &options));
  call->godot->print_error("This takes another TroupeClient that is open.", "join", "TroupeClient", 0, true);
  return NOTHING;
}

static Variant close_client(Call *call) {
  return become(call, NULL);
}

static Variant status(Call *call) {
  const Godot *godot = call->godot;
  const TroupeStatus *now = troupe_status(call->client);
  Variant result = variant_empty(godot, TYPE(DICTIONARY));
  dictionary_put_named(godot, &result, "online", variant_of_bool(godot, now->connection == TROUPE_ONLINE));
  dictionary_put_named(godot, &result, "problem", give_text(call, now->problem));
  dictionary_put_named(godot, &result, "role", give_int(call, now->role));
  dictionary_put_named(godot, &result, "self", give_int(call, now->self));
  dictionary_put_named(godot, &result, "tick", give_int(call, now->tick));
  dictionary_put_named(godot, &result, "paused", variant_of_bool(godot, now->paused));
  dictionary_put_named(godot, &result, "speed", variant_of_real(godot, now->speed));
  return result;
}

static Variant get_link(Call *call) {
  return give_text(call, troupe_link(call->client, (TroupeRole)int_at(call, 0), int_at(call, 1)));
}

static Variant advance(Call *call) {
  return give_int(call, troupe_advance(call->client, real_of(call->godot, call->arguments[0])));
}

const Method CONNECTION_METHODS[] = {
    {"host", host, NEEDS_NOTHING, TYPE(NIL), 1, {{"files", TYPE(DICTIONARY)}, {"options", TYPE(DICTIONARY)}}},
    {"connect_to",
     connect_to,
     NEEDS_NOTHING,
     TYPE(NIL),
     1,
     {{"link", TYPE(STRING)}, {"options", TYPE(DICTIONARY)}}},
    {"join", join, NEEDS_NOTHING, TYPE(NIL), 1, {{"host", TYPE(OBJECT)}, {"options", TYPE(DICTIONARY)}}},
    {"close", close_client, NEEDS_NOTHING, TYPE(NIL), 0, {{0}}},
    {"status", status, NEEDS_CLIENT, TYPE(DICTIONARY), 0, {{0}}},
    {"link", get_link, NEEDS_CLIENT, TYPE(STRING), 1, {{"role", TYPE(INT)}, {"for_browser", TYPE(BOOL)}}},
    {"advance", advance, NEEDS_CLIENT, TYPE(INT), 1, {{"seconds", TYPE(FLOAT)}}},
    {0}};
