#include "server/session/reload.h"

#include "server/dialogue/dialogue.h"
#include "server/session/edits/merge.h"
#include "server/sim/workers.h"

static Moment moment_of(const Session *session, Groundwork *groundwork) {
  const Sim *sim = session->sim;
  return (Moment){sim->state, sim->tick, sim->seed, .world = sim->world, session, groundwork};
}

// A session of its own, under the moment's world. NULL if that fails.
static Session *copy_session(const Moment *moment, uint32_t threads, Error *error) {
  if (!moment->live)
    return session_restore(moment, threads);
  EditParts parts;
  Moment saved = *moment;
  saved.parts = &parts.unpacked.data;
  Session *copy =
      session_save_for_edit(moment->live, &parts, error) ? session_restore(&saved, threads) : NULL;
  edit_parts_free(&parts);
  return copy;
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

// An `after` that the edit takes away is run first, under the world that still has it. NULL if that fails.
static Session *close_cut_dialogues(const Moment *moment, const Names *kept, uint32_t threads, Error *error) {
  Session *closing = copy_session(moment, threads, error);
  if (closing) {
    dialogue_close_cut(closing->sim, kept);
    actions_keep_unsent_endings(closing->sim);
  }
  return closing;
}
Session *session_carry_over(const Moment *moment, const World *edited, bool accepts_losses, uint32_t threads,
                            Buffer *losses, Error *error) {
  if (moment->tick < 0)
    return session_new(edited, moment->seed, threads);
  Names kept = {0};
  Session *carried = NULL;
  if (moment->world && (moment->parts || moment->live) && find_kept_dialogues(moment->world, edited, &kept)) {
    Session *closing = close_cut_dialogues(moment, &kept, threads, error);
    if (closing) {
      Moment closed = moment_of(closing, moment->groundwork);
      carried = merge_moment(&closed, edited, accepts_losses, threads, losses, error);
    }
    session_free(closing);
  } else {
    carried = merge_moment(moment, edited, accepts_losses, threads, losses, error);
  }
  names_free(&kept);
  return carried;
}

Session *session_reload(const Session *session, Groundwork *groundwork, const World *edited,
                        bool accepts_losses, Buffer *losses, Error *error) {
  Moment moment = moment_of(session, groundwork);
  return session_carry_over(&moment, edited, accepts_losses, workers_count(session->sim->workers), losses,
                            error);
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
