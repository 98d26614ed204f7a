// The watches that thoughts have noted, which only one thread at a time may set.
#include "server/agents/mind.h"

void note_watch(Thinker *thinker, Thought *thought, uint32_t tag, const Reads *reads) {
  WatchNote *note = ARENA_NEW(&thinker->notes, WatchNote);
  *(thought->last_watch ? &thought->last_watch->next : &thought->first_watch) = note;
  thought->last_watch = note;
  note->tag = tag;
  if (reads)
    ARENA_KEEP(&thinker->notes, note->reads, *reads);
}

void noted_watches_take(Agents *agents) {
  agents->watches.count = 0;
  EACH(thought, agents->thoughts) {
    if (!thought->first_watch)
      continue;
    ARRAY_PUSH(agents->watches, (WatchNotes){thought->owner, thought->first_watch});
    thought->first_watch = thought->last_watch = NULL;
  }
}

static void prefetch_batch(const Sim *sim, const WatchNotes *first, const WatchNotes *end) {
  RecordBatch owners;
  owners.count = 0;
  for (const WatchNotes *notes = first; notes < end; notes++) {
    prefetch_bytes(notes->first, 2 * sizeof(WatchNote)); // its reads come right after it
    record_batch_add(&owners, sim->state, notes->owner);
  }
  for (const WatchNotes *notes = first; notes < end; notes++)
    for (const WatchNote *note = notes->first; note; note = note->next)
      wakeups_prefetch_topics(sim, notes->owner, &note->reads);
  wakeups_prefetch_watches(sim, &owners, 1U << INBOX_AGENTS);
}

void noted_watches_set(const Agents *agents) {
  const WatchNotes *all = agents->watches.items;
  for (uint32_t i = 0, count = agents->watches.count; i < count; i++) {
    if (i % BATCH_SIZE == 0)
      prefetch_batch(agents->sim, all + i, all + batch_end(i, count));
    for (const WatchNote *note = all[i].first; note; note = note->next)
      wake_on(agents->sim, INBOX_AGENTS, (Sleeper){all[i].owner, note->tag}, &note->reads);
  }
}
