// What `troupe` hands on to troupe-client: the options that both take, and two variables.
#pragma once
#include <stdlib.h>

#define LINK_VARIABLE "TROUPE_LINK"
#define INVITATION_VARIABLE "TROUPE_INVITATION" // lines that tell how others can join

// clang-format off
#define CLIENT_OPTIONS                                                                \
  {"name", "NAME", "the player to join as (default: your user name)"},                \
  {"lang", "LANG", "the language to play in, such as de (default: your locale's)"},   \
  {"spectate", NULL, "watch without a character"},                                    \
  {"host", NULL, "join as the host, as the host link does when there is no --name"},  \
  {"mute", NULL, "play no sound"},                                                    \
  {"plain", NULL, "write plain lines on a terminal too, for screen readers"}
// clang-format on

static inline const char *default_player_name(void) {
  const char *user = getenv("USER");
  return user && *user ? user : "player";
}
