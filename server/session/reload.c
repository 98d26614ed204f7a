#include "server/session/reload.h"

#include "server/dialogue/dialogue.h"
#include "server/session/edits/merge.h"
#include "server/sim/workers.h"

typedef Session *Carrier(const Moment *moment, const World *edited, bool accepts_losses, uint32_t threads,
                         Buffer *losses, Error *error);

static Session *carry_session(const Session *session, const Sim *origin, const World *edited,
                              bool accepts_losses, Buffer *losses, Error *error, Carrier *carry) {
  const Sim *sim = session->sim;
  Buffer saved = {0};
  session_save_for_edit(session, &saved);
  msgpack_unpacked parts;
  Session *carried = NULL;
  if (unpack(saved.data, saved.size, &parts, error)) {
    Moment moment = {sim->state, sim->tick, sim->seed, &parts.data, sim->world, origin};
    carried = carry(&moment, edited, accepts_losses, workers_count(sim->workers), losses, error);
  }
  msgpack_unpacked_destroy(&parts);
  buffer_free(&saved);
  return carried;
}

// Puts those that go on in `kept`, under their old names. Gives whether one with an `after` does not.
static bool find_kept_dialogues(const World *world, const World *edited, Names *kept) {
  Renames *renames = renames_new(world, edited, true);
  bool cuts_an_after = false;
  EACH(dialogue, world->dialogues) {
    if (renamed_dialogue(renames, dialogue))
      names_put(kept, dialogue->trigger.is.name, dialogue);
    else
      cuts_an_after |= dialogue->after.count > 0;
  }
  renames_free(renames);
  return cuts_an_after;
}

// An `after` that the edit takes away is run first, under the world that still has it.
Session *session_carry_over(const Moment *moment, const World *edited, bool accepts_losses, uint32_t threads,
                            Buffer *losses, Error *error) {
  if (moment->tick < 0)
    return session_new(edited, moment->seed, threads);
  Names kept = {0};
  Session *carried;
  if (moment->world && moment->parts && find_kept_dialogues(moment->world, edited, &kept)) {
    Session *closing = session_restore(moment, threads);
    dialogue_close_cut(closing->sim, &kept);
    actions_keep_unsent_endings(closing->sim);
    carried = carry_session(closing, moment->origin, edited, accepts_losses, losses, error, merge_moment);
    session_free(closing);
  } else {
    carried = merge_moment(moment, edited, accepts_losses, threads, losses, error);
  }
  names_free(&kept);
  return carried;
}

Session *session_reload(const Session *session, const Sim *origin, const World *edited, bool accepts_losses,
                        Buffer *losses, Error *error) {
  return carry_session(session, origin, edited, accepts_losses, losses, error, session_carry_over);
}

bool worlds_are_same(const World *first, const World *second) {
  if (first->sources.count != second->sources.count)
    return false;
  for (uint32_t index = 0; index < first->sources.count; index++) {
    const Source *a = &first->sources.items[index];
    const Source *b = &second->sources.items[index];
    if (strcmp(a->path, b->path) != 0 || a->size != b->size ||
        (a->size && memcmp(a->data, b->data, a->size) != 0))
      return false;
  }
  return true;
}
