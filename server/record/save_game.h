// A session as bytes, for a game's own save slot. They hold the world's files but for its sounds, so that
// they can be carried over to a patched world as a recording is.
#pragma once
#include "server/session/session.h"

typedef struct SavedClaim {
  const char *name;
  const char *token_hash;
} SavedClaim;

// What the server holds for a session.
typedef struct SaveExtras {
  LIST(const Command) commands; // that have been given, and wait for the next tick
  LIST(const SavedClaim) claims;
} SaveExtras;

void save_game_write(const Session *session, SaveExtras extras, Buffer *out);

// A zeroed one is empty.
typedef struct LoadedGame {
  Session *session; // the caller takes this over; it has the commands and writes that were waiting
  LIST(const SavedClaim) claims;
  Buffer losses; // as for session_carry_over
  Arena arena;
} LoadedGame;

// Goes on under `world`: exactly, if the save was made under the same files and engine. Fails with STATUS_NO
// if that would lose played data.
bool save_game_read(ByteCursor bytes, const World *world, bool accepts_losses, uint32_t threads,
                    LoadedGame *out, Error *error);
void loaded_game_free(LoadedGame *loaded);
