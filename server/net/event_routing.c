// Decides which clients get each event of a tick. An event names the players who perceive it, and a map from
// player to clients finds who has each one's view, so the cost follows the listeners and not the clients.
// Hosts and spectators share one packed list for each language. A client that is behind gets only the events
// that must arrive, in its backlog.
#include "proto/wire/json.h"
#include "server/actions/actions.h"
#include "server/dialogue/dialogue.h"
#include "server/net/broadcast.h"
#include "server/sim/presence.h"

// Caches an event's bytes, which are packed again only for a client that would see it differently.
typedef struct EventCache {
  const Frame *frame;
  const Event *event;
  Buffer *bytes;
  Lens lens;
} EventCache;

static const Buffer *packed_for(EventCache *cache, Lens lens) {
  if (!cache->bytes->size || cache->lens.reach != lens.reach || cache->lens.language != lens.language ||
      cache->lens.self != lens.self) {
    cache->bytes->size = 0;
    cache->lens = lens;
    pack_event(cache->bytes, cache->event, cache->frame->state, cache->frame->tick, &lens);
  }
  return cache->bytes;
}

static EventCache cache_for(Server *server, const Frame *frame, const Event *event) {
  server->event.size = 0;
  return (EventCache){frame, event, &server->event, {0}};
}

static bool shared_view_gets(const Event *event, SharedViewType type, uint32_t language) {
  if (!event_in_language(event, language))
    return false;
  return type == SHARED_VIEW_HOST ? event->type != EVENT_ACK || event->actor : event->for_spectators;
}

const PackedEvents *shared_events_for(Server *server, const Frame *frame, SharedViewType type,
                                      uint32_t language) {
  uint32_t index = language * SHARED_VIEW_TYPE_COUNT + type;
  if (index >= server->shared_events.count)
    ARRAY_RESIZE(server->shared_events, index + 1);
  SharedEvents *shared = &server->shared_events.items[index];
  if (shared->generation == server->broadcasts)
    return &shared->events;
  shared->generation = server->broadcasts;
  packed_events_clear(&shared->events);
  Lens lens = shared_view_lens(type, language);
  EACH(event, frame->events->all) {
    if (shared_view_gets(event, type, language)) {
      pack_event(&shared->events.bytes, event, frame->state, frame->tick, &lens);
      shared->events.count++;
    }
  }
  return &shared->events;
}

// Players all see an event alike, except a hidden player, who is the only one to see their own name in it.
static Lens lens_for(const Client *client, const State *state, Entity listener) {
  Lens lens = shared_view_lens(SHARED_VIEW_MAP, client->language);
  lens.self = lens_hides(&lens, state, listener) ? listener : NONE;
  return lens;
}

// Sends `ack_due`, which marks where among the events a command ended. The ack itself comes later, once the
// tick is on disk.
static void mark_ack(Client *client, const Event *ack, Tick tick) {
  const Detail *id = event_detail(ack, "id");
  if (!client->marks_acks || client->stage == CLIENT_BEHIND || !id || !id->number ||
      id->number >> SENDER_SHIFT)
    return;
  json_t *mark = json_pack("{sisssI}", "tick", tick, "event", "ack_due", "id", (json_int_t)id->number);
  pack_json(&client->events.bytes, mark);
  client->events.count++;
  json_decref(mark);
}

static void route_to_client(Client *client, EventCache *cache, Entity listener) {
  const Event *event = cache->event;
  Tick tick = cache->frame->tick;
  bool is_player = client->role == ROLE_PLAYER;
  if (is_player && event->type == EVENT_ACK) {
    mark_ack(client, event, tick);
    return;
  }
  if (!event_in_language(event, client->language))
    return;
  const Buffer *bytes = packed_for(cache, lens_for(client, cache->frame->state, listener));
  if (client->stage != CLIENT_BEHIND)
    packed_events_add(&client->events, bytes);
  else if (event_must_arrive(event))
    backlog_add(&client->missed, bytes, tick, BACKLOG_BYTES);
  bool is_personal = event->type == EVENT_TELL && event->listeners.count == 1;
  if (is_player && (event->type == EVENT_SAY || event->type == EVENT_CHAT || is_personal))
    backlog_add(&client->seat->recent, bytes, tick, RECENT_BYTES);
}

static Client *first_viewer(const Server *server, Entity player) {
  uint64_t place = map_get(&server->viewers, (uint64_t)player);
  return place ? server->clients.items[place - 1] : NULL;
}

static void find_viewers(Server *server, const State *state) {
  map_clear(&server->viewers);
  EACH(place, server->clients) {
    Client *client = *place;
    if (!client->viewed_player || !client_is_admitted(client))
      continue;
    // A player who was removed in this tick still hears of it.
    Entity player = state_remains(state, client->sight.self) ? client->sight.self
                                                             : state_find(state, client->viewed_player);
    client->next_viewer = first_viewer(server, player);
    map_put(&server->viewers, (uint64_t)player, client->index + 1);
  }
}

static void add_shared_to_backlog(Server *server, const Frame *frame, Client *client) {
  SharedViewType type = shared_view_of_client(client);
  EACH(event, frame->events->all) {
    if (shared_view_gets(event, type, client->language) && event_must_arrive(event)) {
      EventCache cache = cache_for(server, frame, event);
      backlog_add(&client->missed, packed_for(&cache, shared_view_lens(type, client->language)), frame->tick,
                  type == SHARED_VIEW_HOST ? HOST_BACKLOG_BYTES : BACKLOG_BYTES);
    }
  }
}

void resend_host_steps(Client *client, Tick after) {
  Server *server = client->server;
  const Sim *sim = server_session(server)->sim;
  Events steps = {0};
  actions_list_host_steps(sim, after, &steps);
  add_shared_to_backlog(server, &(Frame){sim->tick, sim->state, &steps}, client);
  events_free(&steps);
}

void resend_open_dialogue(Client *client) {
  Server *server = client->server;
  const Sim *sim = server_session(server)->sim;
  Events open = {0};
  Frame frame = {sim->tick, sim->state, &open};
  if (client->viewed_player) {
    Entity player = state_find(sim->state, client->viewed_player);
    dialogue_list_open(sim, player, &open);
    EACH(event, open.all) {
      EventCache cache = cache_for(server, &frame, event);
      if (event_in_language(event, client->language))
        backlog_add(&client->missed, packed_for(&cache, lens_for(client, sim->state, player)), sim->tick,
                    BACKLOG_BYTES);
    }
  } else if (client->role == ROLE_HOST) {
    EACH(player, *presence_players(sim))
      dialogue_list_open(sim, *player, &open);
    add_shared_to_backlog(server, &frame, client);
  }
  events_free(&open);
}

void route_events(Server *server, const Frame *frame) {
  server->broadcasts++;
  if (!frame->events->all.count)
    return;
  find_viewers(server, frame->state);
  EACH(event, frame->events->all) {

    EventCache cache = cache_for(server, frame, event);
    EACH(listener, event->listeners)
      for (Client *client = first_viewer(server, *listener); client; client = client->next_viewer)
        route_to_client(client, &cache, *listener);
  }
  EACH(client, server->clients)
    if ((*client)->stage == CLIENT_BEHIND && !(*client)->viewed_player)
      add_shared_to_backlog(server, frame, *client);
}
