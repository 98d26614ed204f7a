// Sends each client its share of a tick, in one write.
#pragma once
#include "server/net/internal.h"

// Sends the frame's events and, if `with_changes`, what it changed.
void broadcast_frame(Server *server, const Frame *frame, bool with_changes);
// Sends all that the client sees, then what it has missed; or waits, if it is still behind.
void broadcast_snapshot(Client *client);
// Sends an event of the server's own, which is no part of the session.
void broadcast_notice(Client *client, EventType type, const char *text);
// The same for a warning that is in the server's log too.
void broadcast_logged_warning(Client *client, const char *text);

// Adds each of a frame's events to the `events` or the backlog of the clients with a player's view of it.
void route_events(Server *server, const Frame *frame);
// Puts in a host's backlog the `takes: host` steps that began after that tick and are still unanswered.
void resend_host_steps(Client *client, Tick after);
// Puts in a backlog the lines and choices that wait for the client's player, or for a host, for any player.
void resend_open_dialogue(Client *client);
const PackedEvents *shared_events_for(Server *server, const Frame *frame, SharedViewType type,
                                      uint32_t language);

// The shared view whose schema a client gets, and whose patches too unless it has only its own.
static inline SharedViewType shared_view_of_client(const Client *client) {
  if (client->viewed_player)
    return SHARED_VIEW_MAP;
  return client->role == ROLE_HOST ? SHARED_VIEW_HOST : SHARED_VIEW_SPECTATORS;
}
