// A loaded session goes back in time, so it is recorded as a new session of the same file.
#include "server/host/saves.h"

#include "server/agents/agents.h"
#include "server/host/internal.h"
#include "server/host/losses.h"
#include "server/record/save_game.h"
#include "server/sim/workers.h"

void saves_answer(Host *host, ClientQuestion *question) {
  Arena arena = {0};
  CommandList commands = server_waiting_commands(host->server, &arena);
  NameClaims claims = server_claims(host->server, &arena);
  SavedClaim *saved = ARENA_ARRAY(&arena, SavedClaim, claims.count);
  for (uint32_t i = 0; i < claims.count; i++)
    saved[i] = (SavedClaim){claims.items[i].name, claims.items[i].token_hash};
  Buffer bytes = {0};
  save_game_write(host->session, (SaveExtras){{commands.items, commands.count}, {saved, claims.count}},
                  &bytes);
  Buffer value = {0};
  pack_and_free(&value, &bytes);
  server_answer_packed(question, &value);
  buffer_free(&value);
  arena_free(&arena);
}

// The new recorder is made first, so that nothing changes if that fails.
static bool record_anew(Host *host, const Session *session, Error *error) {
  if (!host->recorder)
    return true;
  if (!host_store_all(host, error))
    return false;
  Recorder *recorder = recorder_begin(host->file_path, session, host->options.log, error);
  if (!recorder)
    return false;
  query_worker_close(host->queries);
  recorder_close(host->recorder, NULL, &(Error){0}); // all that it had is stored
  host_use_recorder(host, recorder);
  return true;
}

static void switch_session(Host *host, const LoadedGame *loaded) {
  Session *old = host->session;
  host->metrics.earlier_plans += agents_counts(old->sim->agents).plans;
  host->session = loaded->session;
  host->quiet_until = 0;
  EACH(claim, loaded->claims)
    server_offer_claim(host->server, &(NameClaim){claim->name, .token_hash = claim->token_hash});
  server_note_load(host->server);
  host_keep_loads(host);
  host_set_session(host, loaded->session);
  session_free(old);
  if (loaded->losses.size)
    host_report(host, "The save is loaded, but not everything carries over.", &loaded->losses, NULL);
  pacer_wake(&host->pacer);
}

bool saves_load(void *context, ByteCursor bytes, bool accepts_losses, Error *error) {
  Host *host = context;
  if (host->reloads.count)
    return error_set(error, STATUS_FAILED, "The world is being reloaded; load the save afterwards.");
  LoadedGame loaded = {0};
  uint32_t threads = workers_count(host->session->sim->workers);
  bool was_read = save_game_read(bytes, host->world, accepts_losses, threads, &loaded, error);
  if (!was_read && error->status == STATUS_NO) {
    refuse_losses("Under these files the save", &loaded.losses,
                  "Mark what was renamed with `was: OLD_NAME`, or load it with `accept_losses`.", error);
    host_report(host, "The save would lose played data, so it was not loaded.", &loaded.losses, NULL);
  }
  bool done = was_read && record_anew(host, loaded.session, error);
  if (done)
    switch_session(host, &loaded);
  else
    session_free(loaded.session);
  loaded_game_free(&loaded);
  return done;
}
