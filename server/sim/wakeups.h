// Who must look again: because something that it read has changed, or because its time has come.
// This is why no part of a tick scans all entities.
#pragma once
#include "proto/wire/pack.h"
#include "server/sim/batches.h"
#include "server/sim/earlier.h"
#include "server/sim/sim.h"

// Each is emptied by one phase of the tick.
typedef enum Inbox {
  INBOX_ACTIONS,
  INBOX_MOVEMENT,
  INBOX_SPACE,
  INBOX_TRIGGERS,
  INBOX_DIALOGUE,
  INBOX_AGENTS,
  INBOX_AGGREGATES,
  INBOX_FOLDS,
  INBOX_DRIFTS,
  INBOX_SENSES,
  INBOX_BELIEFS,
  INBOX_DEEDS,
  INBOX_COUNT,
} Inbox;

enum { MAX_TAG = (1 << 28) - 1 };

// An entity, and a number that tells apart the things that it waits for.
typedef struct Sleeper {
  Entity owner;
  uint32_t tag;
} Sleeper;
typedef ARRAY(Sleeper) Sleepers;

void wakeups_open(Sim *sim);
void wakeups_close(Sim *sim);

// Wakes the sleeper each time that one of these changes, instead of what it watched before.
// NULL or no reads ends the watch, as does the owner's removal. Setting the same again is cheap.
void wake_on(Sim *sim, Inbox inbox, Sleeper sleeper, const Reads *reads);
// Whether that would change nothing. Safe from workers.
bool wakeups_has_watch(const Sim *sim, Inbox inbox, Sleeper sleeper, const Reads *reads);
// Wakes it once, at that tick or, if that has come, now. This cannot be called off: the owner ignores
// a wake-up that it no longer needs.
void wake_at(Sim *sim, Inbox inbox, Sleeper sleeper, Tick tick);
void wake_now(Sim *sim, Inbox inbox, Sleeper sleeper);
// That tick or, if it is far off, one within the next minute. An owner whose reason to wake may go away sets
// its alarm for this and then sets it again, so that needless alarms do not pile up.
Tick wakeups_horizon(const Sim *sim, Entity owner, Tick tick);
// Says that a topic changed. Those of fields, existence, members, referrers and the tick are announced
// already.
void wakeups_announce(Sim *sim, Topic topic);
// The same for many, whose look-ups then overlap.
void wakeups_announce_all(Sim *sim, const Reads *topics);
// Keeps only those of the topics from `first` on that someone watches. Safe from workers.
void wakeups_drop_unwatched(const Sim *sim, Reads *topics, uint32_t first);
// Whether anyone watches a topic of the channel, other than the one about NONE.
bool wakeups_heeded(const Sim *sim, uint32_t channel);
// Whether announcing any topic could wake anyone.
bool wakeups_any_heeded(const Sim *sim);
// Replaces `out` with those who were woken and still exist, each once, by owner and then tag.
void wakeups_take(Sim *sim, Inbox inbox, Sleepers *out);
// The same with those who are gone, for a caller that reads their records anyway, and fetches them itself.
void wakeups_take_all(Sim *sim, Inbox inbox, Sleepers *out);
// The owners of the batch of sleepers that begins at `first`.
RecordBatch sleepers_batch(const Sim *sim, const Sleepers *sleepers, uint32_t first);
// Empties the inbox, for an owner that has just looked at everything anyway.
void wakeups_discard(Sim *sim, Inbox inbox);
bool wakeups_pending(const Sim *sim, Inbox inbox);

// Hints that these are about to set watches. `inboxes` has a bit for each whose watches are likely to change.
void wakeups_prefetch_watches(const Sim *sim, const RecordBatch *owners, uint32_t inboxes);
// That the owner is about to watch these.
void wakeups_prefetch_topics(const Sim *sim, Entity owner, const Reads *reads);
void wakeups_prefetch_move(const Sim *sim, const Record *record, Value from, uint32_t level);
void wakeups_notice(Sim *sim, const Record *record, const Change *change);
void wakeups_begin_tick(Sim *sim);
// Restoring replaces all watches, alarms and inboxes. Under an edited world none are kept. Those of
// INBOX_AGGREGATES are not saved, as they follow from the state.
void wakeups_save(const Sim *sim, Buffer *out);
void wakeups_save_ahead(const Sim *sim, Buffer *out);
void wakeups_save_rest(const Sim *sim, const Buffer *ahead, Buffer *out);
void wakeups_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
