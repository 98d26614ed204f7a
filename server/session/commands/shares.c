// Each seat has a token bucket, kept as the time at which its work is paid off.
#include "server/session/commands/shares.h"

// A unit is an entity or a condition looked at, which takes some tens of nanoseconds.
enum {
  COMMAND_WORK = 50, // beside its reading
  TICK_WORK = 200000,
  SEAT_WORK = 10000, // in each tick
  BURST_TICKS = 5,
  LONGEST_DEBT_TICKS = TICKS_PER_SECOND,
};

uint64_t shares_cost(uint64_t work) {
  return COMMAND_WORK + work;
}

bool shares_are_spent(uint64_t work) {
  return work >= TICK_WORK;
}

bool shares_allow(const Session *session, const Seat *seat) {
  return !shares_are_spent(session->players->work) &&
         seat->paid_off < ((int64_t)session->sim->tick + BURST_TICKS) * SEAT_WORK;
}

int64_t shares_most_paid_off(Tick tick) {
  return ((int64_t)tick + LONGEST_DEBT_TICKS) * SEAT_WORK;
}

void shares_charge(Session *session, Seat *seat, uint64_t work) {
  Tick tick = session->sim->tick;
  int64_t paid_off = GREATER(seat->paid_off, (int64_t)tick * SEAT_WORK) + (int64_t)shares_cost(work);
  seat->paid_off = LESSER(paid_off, shares_most_paid_off(tick));
  session->players->work += shares_cost(work);
}

void shares_put_held_first(Players *players) {
  if (!shares_are_spent(players->work))
    return;
  ARRAY(Seat *) served = {0};
  uint32_t held = 0;
  EACH(seat, players->busy) {
    if ((*seat)->was_held)
      players->busy.items[held++] = *seat;
    else
      ARRAY_PUSH(served, *seat);
    (*seat)->was_held = false;
  }
  EACH(seat, served)
    players->busy.items[held++] = *seat;
  ARRAY_FREE(served);
}
