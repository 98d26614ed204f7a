// The seats in a keyframe: those that are busy first, so that they are restored in their order.
#include "server/actions/actions.h"
#include "server/session/commands/shares.h"

enum { NAME, LANGUAGE, WAITING, UNTIL, QUESTION, ANSWERS, LAST_IDS, QUEUE, PAID_OFF, SEAT_PARTS };
enum { TEXT, ID, TRUSTED, ARRIVED, COMMAND_PARTS };

static void save_seat(const Session *session, const Seat *seat, Buffer *out) {
  pack_array(out, SEAT_PARTS);
  pack_string(out, seat->name);
  pack_string(out, session->sim->world->schema->languages.items[seat->language]);
  pack_int(out, seat->waiting);
  pack_int(out, seat->until);
  pack_string(out, seat->question);
  pack_string(out, seat->answers);
  pack_array(out, seat->last_ids.count);
  EACH(id, seat->last_ids)
    pack_int(out, *id);
  pack_array(out, seat->queue.count - seat->first);
  for (uint32_t i = seat->first; i < seat->queue.count; i++) {
    pack_array(out, COMMAND_PARTS);
    pack_string(out, seat->queue.items[i].text);
    pack_int(out, seat->queue.items[i].id);
    pack_bool(out, seat->queue.items[i].trusted);
    pack_int(out, seat->queue.items[i].arrived);
  }
  pack_int(out, seat->paid_off);
}

void players_save(const Session *session, Buffer *out) {
  pack_array(out, session->players->seats.count);
  EACH(seat, session->players->busy)
    save_seat(session, *seat, out);
  EACH(seat, session->players->seats)
    if (!(*seat)->is_busy)
      save_seat(session, *seat, out);
}

static void restore_seat(Session *session, Seat *seat, const Packed *saved, Arena *arena) {
  seat->language =
      schema_language(session->sim->world->schema, packed_string(packed_item(saved, LANGUAGE), arena));
  seat->until = saved_value(saved, UNTIL);
  seat->paid_off = LESSER(packed_int(packed_item(saved, PAID_OFF)), shares_most_paid_off(session->sim->tick));
  const char *question = packed_string(packed_item(saved, QUESTION), arena);
  const char *answers = packed_string(packed_item(saved, ANSWERS), arena);
  if (question && answers && !seat->question) {
    seat->question = string_copy(question);
    seat->answers = string_copy(answers);
  }
  const Packed *ids = packed_item(saved, LAST_IDS);
  for (uint32_t i = 0; i < packed_count(ids); i++)
    ARRAY_PUSH(seat->last_ids, packed_int(packed_item(ids, i)));
  const Packed *queue = packed_item(saved, QUEUE);
  for (uint32_t i = 0; i < packed_count(queue); i++) {
    const Packed *command = packed_item(queue, i);
    const char *text = packed_string(packed_item(command, TEXT), arena);
    seat_enqueue(
        session->players, seat,
        (Command){.text = text ? text : "",
                  .id = packed_int(packed_item(command, ID)),
                  .trusted = packed_bool(packed_item(command, TRUSTED)),
                  .arrived = packed_item(command, ARRIVED) ? saved_value(command, ARRIVED) : INT32_MAX});
  }
  Value waiting = saved_value(saved, WAITING);
  if (seat->is_busy && waiting > 0 && waiting <= LAST_WAITING)
    seat->waiting = (Waiting)waiting;
}

void players_restore(Session *session, const Packed *saved) {
  Arena arena = {0};
  for (uint32_t i = 0; i < packed_count(saved); i++) {
    const char *name = packed_string(packed_item(packed_item(saved, i), NAME), &arena);
    if (name)
      restore_seat(session, players_seat(session->players, name), packed_item(saved, i), &arena);
    arena_reset(&arena);
  }
  arena_free(&arena);
}
