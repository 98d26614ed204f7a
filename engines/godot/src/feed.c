#include "feed.h"

#include <string.h>

#include "insides.h"
#include "proto/base/array.h"
#include "proto/base/map.h"
#include "proto/base/memory.h"

typedef struct Track {
  ARRAY(StoredPosition) sent; // that have not come back yet, oldest first
  int32_t due;                // the tick by which the last of them has taken effect
  int32_t held_until;
} Track;

struct Feed {
  ARRAY(Track) tracks;
  Map numbers; // of the tracks, from 1, by entity
};

Feed *feed_new(void) {
  return NEW(Feed);
}

void feed_free(Feed *feed) {
  if (!feed)
    return;
  EACH(track, feed->tracks)
    ARRAY_FREE(track->sent);
  ARRAY_FREE(feed->tracks);
  map_free(&feed->numbers);
  free(feed);
}

static Track *track_of(Feed *feed, TroupeEntity entity) {
  uint64_t number = map_get(&feed->numbers, (uint64_t)entity);
  if (number)
    return &feed->tracks.items[number - 1];
  ARRAY_PUSH(feed->tracks, (Track){0});
  map_put(&feed->numbers, (uint64_t)entity, feed->tracks.count);
  return &ARRAY_LAST(feed->tracks);
}

// The tick by which a write that is given now can be expected in the mirror.
static int32_t due_tick(const TroupeClient *client) {
  return troupe_status(client)->tick + (insides_is_in_process(client) ? 1 : TROUPE_TICKS_PER_SECOND);
}

// What `pos` will be once all that was sent has taken effect. A write that changes nothing has no echo, so
// it is forgotten when it is due.
static StoredPosition expected_position(Track *track, StoredPosition mirrored, int32_t tick) {
  if (track->sent.count && ARRAY_LAST(track->sent) == mirrored && tick >= track->due)
    track->sent.count = 0;
  return track->sent.count ? ARRAY_LAST(track->sent) : mirrored;
}

void feed_positions(Feed *feed, TroupeClient *client, const TroupeEntity *entities,
                    const TroupeVector *positions, size_t count) {
  TroupeFieldId pos = troupe_field_id(client, "pos");
  int32_t tick = troupe_status(client)->tick;
  int32_t due = due_tick(client);
  for (size_t i = 0; i < count; i++) {
    if (entities[i] <= 0)
      continue;
    Track *track = track_of(feed, entities[i]);
    if (tick < track->held_until || troupe_holder(client, entities[i]))
      continue;
    StoredPosition rounded = insides_round(client, positions[i]);
    if (rounded && rounded == expected_position(track, insides_position(client, entities[i]), tick))
      continue;
    troupe_set_positions(client, pos, &entities[i], &positions[i], 1);
    if (rounded) { // the session warns of the others
      ARRAY_PUSH(track->sent, rounded);
      track->due = due;
    }
  }
}

static bool is_place(const char *field) {
  return strcmp(field, "pos") == 0 || strcmp(field, "at") == 0;
}

void feed_note_write(Feed *feed, const TroupeClient *client, TroupeEntity entity, const char *field) {
  if (entity > 0 && is_place(field))
    track_of(feed, entity)->held_until = due_tick(client);
}

bool feed_take_echo(Feed *feed, const TroupeClient *client, const TroupeChange *change) {
  if (!is_place(change->field))
    return false;
  Track *track = track_of(feed, change->entity);
  StoredPosition mirrored = insides_position(client, change->entity);
  if (!mirrored)
    track->sent.count = 0;
  for (uint32_t i = 0; strcmp(change->field, "pos") == 0 && i < track->sent.count; i++) {
    if (track->sent.items[i] == mirrored) {
      track->sent.count -= i + 1;
      memmove(track->sent.items, track->sent.items + i + 1, track->sent.count * sizeof(StoredPosition));
      return true;
    }
  }
  track->held_until = 0;
  return false;
}
