// Tells those who watch a part of the map that something has moved there. While a tick's steps are taken, the
// moves are only listed. Workers then find the topics, most of which nobody watches.
#include "server/sim/workers.h"
#include "server/space/internal.h"

enum { BATCHES_PER_JOB = 8 };

// What a batch of moves has come to.
typedef struct News {
  Reads topics;
  KindMask unheeded; // of the first kinds, those whose members nobody has turned out to watch
} News;

// Returns whether anyone watches the kind's members anywhere.
static bool add_news_of_kind(const Sim *sim, const Kind *kind, Value from, Value to, Reads *topics) {
  bool is_heeded = false;
  for (uint32_t scale = 0; scale < SCALES; scale++) {
    if (!wakeups_heeded(sim, kind_channel(kind, scale)))
      continue;
    is_heeded = true;
    int bits = scale_bits(scale) + sim->space->terrain->fine_bits;
    Topic left = square_topic(kind_channel(kind, scale), bits, from);
    Topic entered = square_topic(kind_channel(kind, scale), bits, to);
    reads_add(topics, left);
    if (entered != left)
      reads_add(topics, entered);
  }
  return is_heeded;
}

// `from` and `to` are neighbours, or the same.
static void add_news_of_step(const Sim *sim, const Kind *kind, Value from, Value to, News *news) {
  const Terrain *terrain = sim->space->terrain;
  EACH(emission, sim->world->traits[kind->index].emits)
    if (wakeups_heeded(sim, CHANNEL_LAYERS + emission->layer))
      reads_add_box(
          &news->topics, CHANNEL_LAYERS + emission->layer, SQUARE_BITS,
          box_union(box_around(terrain, from, emission->radius), box_around(terrain, to, emission->radius)));
  KindMask bit = kind->index < 64 ? kind_bit(kind->index) : 0;
  if (news->unheeded & bit)
    return;
  news->unheeded |= bit;
  for (; kind; kind = kind->parent)
    if (add_news_of_kind(sim, kind, from, to, &news->topics))
      news->unheeded &= ~bit;
}

static void add_news(const Sim *sim, const Relocation *move, News *news) {
  if (move->to)
    proximity_notice_arrival(sim, move->entity, move->kind, move->to, &news->topics);
  if (move->from && move->to && next_to(move->from, move->to)) {
    add_news_of_step(sim, move->kind, move->from, move->to, news);
    return;
  }
  if (move->from)
    add_news_of_step(sim, move->kind, move->from, move->from, news);
  if (move->to)
    add_news_of_step(sim, move->kind, move->to, move->to, news);
}

static void gather_news(void *context, uint32_t batch, uint32_t worker) {
  const Sim *sim = context;
  const Space *space = sim->space;
  const Relocation *first = space->relocations.items + batch * BATCH_SIZE;
  const Relocation *end = space->relocations.items + batch_end(batch * BATCH_SIZE, space->relocations.count);
  for (const Relocation *move = first; space->proximities.count && move < end; move++)
    grid_prefetch_cells(&space->grid, move->to);
  for (const Relocation *move = first; space->proximities.count && move < end; move++)
    grid_prefetch_spots(&space->grid, move->to);
  News news = {.topics = space->news[worker]}; // a copy, as the workers' share a cache line
  uint32_t known = news.topics.count;
  for (const Relocation *move = first; move < end; move++)
    add_news(sim, move, &news);
  wakeups_drop_unwatched(sim, &news.topics, known);
  space->news[worker] = news.topics;
}

void news_announce(Sim *sim) {
  Space *space = sim->space;
  workers_run(sim->workers, gather_news, sim, batches_in(space->relocations.count), BATCHES_PER_JOB);
  ARRAY_EMPTY(space->relocations);
  for (Reads *news = space->news; news < space->news + workers_count(sim->workers); news++) {
    wakeups_announce_all(sim, news);
    ARRAY_EMPTY(*news);
  }
}
