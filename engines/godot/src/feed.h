// Feeds bodies' positions without undoing what the world does, and tells the world's moves from their echoes.
#pragma once
#include <troupe/client.h>

typedef struct Feed Feed;

Feed *feed_new(void);
// Takes NULL.
void feed_free(Feed *feed);
// Writes those that have moved, and are not `at` something.
void feed_positions(Feed *feed, TroupeClient *client, const TroupeEntity *entities,
                    const TroupeVector *positions, size_t count);
// The game has written a field. If that places the entity, it is not fed until the write has taken effect.
void feed_note_write(Feed *feed, const TroupeClient *client, TroupeEntity entity, const char *field);
// Takes each change once. True if it only brings back a position that was fed.
bool feed_take_echo(Feed *feed, const TroupeClient *client, const TroupeChange *change);
