// The deeds that a mind remembers: who told it of each, whom it believes to remember each, and which it
// drops.
#include "server/beliefs/internal.h"

Tick deed_expiry(const Sim *sim, const Record *deed, Reads *reads) {
  const Expr *lasts = sim_traits(sim, deed)->lasts;
  if (!lasts)
    return INT32_MAX;
  const Field *time = sim->world->minds.deed.time;
  Scope scope = scope_of(sim, deed->id, NULL, 0);
  scope.reads = reads;
  reads_add(reads, field_topic(time, deed->id));
  return ticks_after(deed->values[time->offset], evaluate_operand(&scope, lasts));
}

// NULL if it is gone, or does not remember.
static const Mentality *memory_of(const Sim *sim, Entity mind) {
  const Believer *believer = believer_of(sim, mind);
  return believer && believer->mentality->deeds ? believer->mentality : NULL;
}

// One of the bits that a mind has for each other entity.
typedef struct DeedBit {
  const Field *mask; // NULL if the deed has none
  uint32_t bit;
} DeedBit;

// An edit may have left fewer masks.
static DeedBit bit_numbered(const Mentality *mentality, Value number) {
  uint32_t index = (uint32_t)number - 1;
  if (index / DEEDS_PER_MASK >= mentality->masks.count)
    return (DeedBit){0};
  return (DeedBit){mentality->masks.items[index / DEEDS_PER_MASK], 1U << index % DEEDS_PER_MASK};
}

static bool has_bit(const Sim *sim, Entity mind, Entity other, DeedBit bit) {
  return bit.mask && (uint32_t)state_get(sim->state, mind, bit.mask, other) & bit.bit;
}

static void put_bit(Sim *sim, Entity mind, Entity other, DeedBit bit, bool is_set) {
  uint32_t mask = (uint32_t)state_get(sim->state, mind, bit.mask, other) & ~bit.bit;
  state_set(sim->state, mind, bit.mask, other, (Value)(is_set ? mask | bit.bit : mask));
}

bool memories_are_shared(const Sim *sim, Entity mind, Entity other, Entity deed) {
  const Mentality *mentality = memory_of(sim, mind);
  DeedBit bit = bit_numbered(mentality, state_get(sim->state, mind, mentality->bits, deed));
  return has_bit(sim, mind, other, bit) && state_record(sim->state, deed) && state_record(sim->state, other);
}

Pair memories_next_shared(const Sim *sim, Entity mind, Entity other, uint32_t *cursor) {
  const Pairs *bits = state_pairs(sim->state, mind, memory_of(sim, mind)->bits);
  while (*cursor < bits->count) {
    Entity deed = bits->items[(*cursor)++].key;
    if (memories_are_shared(sim, mind, other, deed))
      return (Pair){deed, true};
  }
  return (Pair){0};
}

// The oldest deed that has a bit and is no longer remembered. There are more bits than memories.
static Pair spare_bit(const Sim *sim, Entity mind, const Mentality *mentality) {
  const Pairs *bits = state_pairs(sim->state, mind, mentality->bits);
  EACH(cell, *bits)
    if (bit_numbered(mentality, cell->value).mask &&
        !state_get(sim->state, mind, mentality->deeds, cell->key))
      return *cell;
  return bits->items[0]; // it has just been told more than it can hold
}

static Value free_bit_number(Sim *sim, Entity mind, const Mentality *mentality) {
  bool is_used[MAX_REMEMBERED + DEEDS_PER_MASK + 1] = {true};
  EACH(cell, *state_pairs(sim->state, mind, mentality->bits))
    if (bit_numbered(mentality, cell->value).mask)
      is_used[cell->value] = true;
  for (uint32_t number = 1; number <= mentality->masks.count * DEEDS_PER_MASK; number++)
    if (!is_used[number])
      return (Value)number;
  Pair spare = spare_bit(sim, mind, mentality);
  DeedBit bit = bit_numbered(mentality, spare.value);
  for (uint32_t i = bit.mask ? state_pairs(sim->state, mind, bit.mask)->count : 0; i-- > 0;) {
    Pair cell = state_pairs(sim->state, mind, bit.mask)->items[i];
    if ((uint32_t)cell.value & bit.bit)
      put_bit(sim, mind, cell.key, bit, false);
  }
  state_set(sim->state, mind, mentality->bits, spare.key, 0);
  return bit.mask ? spare.value : free_bit_number(sim, mind, mentality);
}

void memories_share(Sim *sim, Entity mind, Entity other, Entity deed, bool is_shared) {
  const Mentality *mentality = memory_of(sim, mind);
  if (!mentality || mind == other || memories_are_shared(sim, mind, other, deed) == is_shared)
    return;
  Value number = state_get(sim->state, mind, mentality->bits, deed);
  if (!bit_numbered(mentality, number).mask) {
    number = free_bit_number(sim, mind, mentality);
    state_set(sim->state, mind, mentality->bits, deed, number);
  }
  put_bit(sim, mind, other, bit_numbered(mentality, number), is_shared);
  wakeups_announce(sim, mind_topic(CHANNEL_BELIEF_OF_ENTITY, mind, other));
  wakeups_announce(sim, mind_topic(CHANNEL_BELIEF_OF_FIELD, mind, ANY_MEMORY));
}

void memories_note_telling(Sim *sim, Entity teller, Entity hearer, Entity deed) {
  if (!state_record(sim->state, deed) || !memory_of(sim, hearer))
    return;
  memories_share(sim, teller, hearer, deed, true);
  if (memory_of(sim, teller))
    memories_share(sim, hearer, teller, deed, true);
}

void memories_add(Sim *sim, Entity mind, Entity deed) {
  const Mentality *mentality = memory_of(sim, mind);
  if (mentality)
    sim_write(sim, mind, mentality->deeds, deed, true);
}

Entity memories_source(const Sim *sim, Entity mind, Entity deed, Reads *reads) {
  const Mentality *mentality = memory_of(sim, mind);
  if (!mentality)
    return NONE;
  reads_add(reads, field_topic(mentality->deeds, mind));
  if (!state_get(sim->state, mind, mentality->deeds, deed))
    return NONE;
  Entity teller = state_get(sim->state, mind, mentality->tellers, deed);
  if (!teller)
    return mind;
  reads_add(reads, topic_of(CHANNEL_EXISTENCE, teller));
  return state_record(sim->state, teller) ? teller : NONE;
}

// Of those that it would forget at once, the one that happened first.
static Entity soonest_forgotten(const Sim *sim, const Pairs *deeds) {
  Entity soonest = NONE;
  Tick expiry = 0;
  Tick time = 0;
  EACH(cell, *deeds) {
    const Record *deed = state_record(sim->state, cell->key);
    Tick its_expiry = deed_expiry(sim, deed, NULL);
    Tick its_time = deed->values[sim->world->minds.deed.time->offset];
    if (soonest && (its_expiry != expiry ? its_expiry > expiry : its_time >= time))
      continue;
    soonest = deed->id;
    expiry = its_expiry;
    time = its_time;
  }
  return soonest;
}

void memories_trim(Sim *sim, const Record *mind) {
  const Mentality *mentality = memory_of(sim, mind->id);
  while (mentality && record_pairs(sim->state, mind, mentality->deeds)->count > mentality->remembers) {
    Entity deed = soonest_forgotten(sim, record_pairs(sim->state, mind, mentality->deeds));
    state_set(sim->state, mind->id, mentality->deeds, deed, false);
    state_set(sim->state, mind->id, mentality->tellers, deed, NONE);
  }
}

// A player has now heard of all that the deed names.
static void introduce_cast(Sim *sim, Entity player, Entity teller, const Record *deed) {
  perception_introduce(sim, player, state_builtin(sim->state, teller, FIELD_HIDDEN) ? NONE : teller);
  EACH(field, deed->kind->fields)
    if ((*field)->shape == SHAPE_SINGLE && (*field)->type.base == TYPE_ENTITY &&
        (*field)->seen_by == SEEN_BY_ALL)
      perception_introduce(sim, player, deed->values[(*field)->offset]);
}

// Trimming adds to the changes.
void memories_settle(Sim *sim) {
  Beliefs *beliefs = sim->beliefs;
  for (uint32_t i = 0; i < beliefs->memory_changes.count; i++) {
    MemoryChange change = beliefs->memory_changes.items[i];
    const Mentality *mentality = memory_of(sim, change.mind);
    if (!mentality)
      continue;
    bool is_held = state_get(sim->state, change.mind, mentality->deeds, change.deed);
    state_set(sim->state, change.mind, mentality->tellers, change.deed,
              is_held && change.teller != change.mind ? change.teller : NONE);
    const Record *mind = state_record(sim->state, change.mind);
    if (is_held && mind->values[FIELD_IS_PLAYER])
      introduce_cast(sim, change.mind, change.teller, state_record(sim->state, change.deed));
    if (is_held)
      memories_trim(sim, mind);
  }
  beliefs->memory_changes.count = 0;
}
