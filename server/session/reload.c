#include "server/session/reload.h"

#include "server/dialogue/dialogue.h"
#include "server/session/edits/merge.h"
#include "server/sim/workers.h"

static Moment moment_of(const Session *session, Groundwork *groundwork) {
  const Sim *sim = session->sim;
  return (Moment){sim->state, sim->tick, sim->seed, .world = sim->world, session, groundwork};
}

// For a live session: puts what a keyframe would have in its place. Free the parts even if this fails.
static bool save_live(Moment *moment, EditParts *parts, Error *error) {
  if (!moment->live)
    return true;
  session_save(moment->live, &parts->bytes);
  moment->live = NULL;
  moment->parts = &parts->unpacked.data;
  return unpack(parts->bytes.data, parts->bytes.size, &parts->unpacked, error);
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

// An `after` that the edit takes away is run first, in a copy under the world that still has it.
static Session *close_cut_dialogues(const Moment *moment, const Names *kept, uint32_t threads) {
  Session *closing = session_restore(moment, threads);
  dialogue_close_cut(closing->sim, kept);
  actions_keep_unsent_endings(closing->sim);
  if (moment->groundwork)
    groundwork_follow(moment->groundwork, closing);
  return closing;
}

Session *session_carry_over(const Moment *moment, const World *edited, bool accepts_losses, uint32_t threads,
                            Buffer *losses, Error *error) {
  if (moment->tick < 0)
    return session_new(edited, moment->seed, threads);
  Names kept = {0};
  bool cuts_an_after =
      moment->world && (moment->parts || moment->live) && find_kept_dialogues(moment->world, edited, &kept);
  Moment source = *moment;
  EditParts parts = {0};
  Session *carried = NULL;
  if (!(cuts_an_after || edited->shuns_fast_paths) || save_live(&source, &parts, error)) {
    Session *closing = cuts_an_after ? close_cut_dialogues(&source, &kept, threads) : NULL;
    if (closing)
      source = moment_of(closing, moment->groundwork);
    carried = merge_moment(&source, edited, accepts_losses, threads, losses, error);
    session_free(closing);
  }
  edit_parts_free(&parts);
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
