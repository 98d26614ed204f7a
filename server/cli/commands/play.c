#include <stdio.h>
#include <unistd.h>

#include "client/term/options.h"
#include "proto/base/arena.h"
#include "proto/base/program.h"
#include "proto/wire/link.h"
#include "server/cli/launcher.h"

// clang-format off
#define SERVER_OPTIONS                                                                      \
  {"db", "FILE", "with a world: where to record (default: troupe.db)"},                     \
  {"keep", "DURATION", "with a world: record only that much of the past, such as 30m"},     \
  {"no-record", NULL, "with a world: record nothing"},                                      \
  {"resume", NULL, "with a world: go on with the latest session in that file"},             \
  {"accept-losses", NULL, "with --resume: even if the edited world loses played data"},     \
  {"seed", "N", "with a world: the seed of its randomness (default: a random one)"},        \
  {"listen", "HOST:PORT", "with a world: where friends connect (default: a free local port)"}, \
  {"threads", "N", "with a world: how many workers simulate it"}
// clang-format on

typedef struct Arguments {
  ARRAY(const char *) words;
  Arena arena;
} Arguments;

static void add(Arguments *arguments, const char *word) {
  ARRAY_PUSH(arguments->words, word);
}

// Returns the first option that was given, or NULL.
static const char *forward_options(const Invocation *invocation, const Option *options,
                                   Arguments *arguments) {
  const char *first = NULL;
  for (const Option *option = options; option->name; option++) {
    const char *value = option_text(invocation, option->name, NULL);
    if (value)
      add(arguments,
          arena_format(&arguments->arena, "--%s%s%s", option->name, option->value ? "=" : "", value));
    first = first || !value ? first : option->name;
  }
  return first;
}

// The player gets the host link too, and with it `why` and the heat maps of their own world.
static bool host_and_play(const Invocation *invocation, Arguments *server, Arguments *client, Error *error) {
  if (!option_given(invocation, "listen"))
    add(server, "--listen=127.0.0.1:0");
  if (!option_given(invocation, "name") && !option_given(invocation, "host") &&
      !option_given(invocation, "spectate"))
    add(client, arena_format(&client->arena, "--name=%s", default_player_name()));
  add(server, "--watch");
  add(server, NULL);
  add(client, NULL);
  if (!launch_served(server->words.items, "host_url", client->words.items, error))
    return false;
  if (isatty(STDERR_FILENO) && !option_given(invocation, "no-record"))
    fprintf(stderr, "Watch it again with: troupe replay %s\n", option_text(invocation, "db", "troupe.db"));
  return true;
}

static bool play(const Invocation *invocation, Error *error) {
  const char *where = invocation->arguments.items[0];
  Arguments server = {0};
  Arguments client = {0};
  add(&server, "serve");
  add(&server, *where == '-' ? arena_format(&server.arena, "./%s", where) : where);
  const char *for_server = forward_options(invocation, (const Option[]){SERVER_OPTIONS, {0}}, &server);
  forward_options(invocation, (const Option[]){CLIENT_OPTIONS, {.name = "json"}, {0}}, &client);
  bool played;
  if (!link_is_meant(where)) {
    played = host_and_play(invocation, &server, &client, error);
  } else if (for_server) {
    played =
        error_set(error, STATUS_BAD_INPUT, "--%s is for hosting a world, not for joining a link", for_server);
  } else {
    add(&client, NULL);
    played = launch_client(where, client.words.items, error);
  }
  ARRAY_FREE(server.words);
  ARRAY_FREE(client.words);
  arena_free(&server.arena);
  arena_free(&client.arena);
  return played;
}

const Program play_program = {
    .name = "troupe play",
    .arguments = "URL|WORLD",
    .summary = "Plays in the terminal. Given a world, it hosts and records one first.",
    .example = "troupe play worlds/tower --name ann",
    .options = (const Option[]){CLIENT_OPTIONS, SERVER_OPTIONS, {0}},
    .run = play,
};
