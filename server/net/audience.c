// Decides which clients get each event of a tick. An event names the players who perceive it, and a map from
// player to clients finds who has each one's view, so the cost follows the listeners and not the clients.
// Hosts and spectators share one packed list for each language. A client that is behind gets only the events
// that must arrive, in its backlog.
#include "proto/wire/json.h"
#include "server/net/broadcast.h"
#include "server/sim/actions.h"

// Caches an event's bytes, which are packed again only for a client that would see it differently.
typedef struct Packing {
  const Frame *frame;
  const Event *event;
  Buffer *bytes;
  Lens lens;
} Packing;

static const Buffer *packed_for(Packing *packing, Lens lens) {
  if (!packing->bytes->size || packing->lens.reach != lens.reach || packing->lens.language != lens.language ||
      packing->lens.self != lens.self) {
    packing->bytes->size = 0;
    packing->lens = lens;
    pack_event(packing->bytes, packing->event, packing->frame->state, packing->frame->tick, &lens);
  }
  return packing->bytes;
}

static Packing packing_of(Server *server, const Frame *frame, const Event *event) {
  server->event.size = 0;
  return (Packing){frame, event, &server->event, {0}};
}

static bool crowd_gets(const Event *event, CrowdType type, uint32_t language) {
  if (!event_in_language(event, language))
    return false;
  return type == CROWD_HOST ? event->type != EVENT_ACK || event->actor : event->for_spectators;
}

const News *audience_bulletin(Server *server, const Frame *frame, CrowdType type, uint32_t language) {
  uint32_t index = language * CROWD_TYPE_COUNT + type;
  if (index >= server->bulletins.count)
    ARRAY_RESIZE(server->bulletins, index + 1);
  Bulletin *bulletin = &server->bulletins.items[index];
  if (bulletin->moment == server->broadcasts)
    return &bulletin->news;
  bulletin->moment = server->broadcasts;
  news_clear(&bulletin->news);
  Lens lens = crowd_lens(type, language);
  EACH(event, frame->events->all) {
    if (crowd_gets(event, type, language)) {
      pack_event(&bulletin->news.bytes, event, frame->state, frame->tick, &lens);
      bulletin->news.count++;
    }
  }
  return &bulletin->news;
}

// Players all see an event alike, except a hidden player, who is the only one to see their own name in it.
static Lens lens_for(const Client *client, const State *state, Entity listener) {
  Lens lens = crowd_lens(CROWD_MAP, client->language);
  lens.self = lens_hides(&lens, state, listener) ? listener : NONE;
  return lens;
}

// Sends `ack_due`, which marks where among the events a command ended. The ack itself comes later, once the
// tick is on disk.
static void mark_ack(Client *client, const Event *ack, Tick tick) {
  const Detail *id = event_detail(ack, "id");
  if (!client->marks_acks || client->stage == CLIENT_BEHIND || !id || !id->number)
    return;
  json_t *mark = json_pack("{sisssI}", "tick", tick, "event", "ack_due", "id", (json_int_t)id->number);
  pack_json(&client->news.bytes, mark);
  client->news.count++;
  json_decref(mark);
}

static void deal_to(Client *client, Packing *packing, Entity listener) {
  const Event *event = packing->event;
  Tick tick = packing->frame->tick;
  bool is_player = client->role == ROLE_PLAYER;
  if (is_player && event->type == EVENT_ACK) {
    mark_ack(client, event, tick);
    return;
  }
  if (!event_in_language(event, client->language))
    return;
  const Buffer *bytes = packed_for(packing, lens_for(client, packing->frame->state, listener));
  if (client->stage != CLIENT_BEHIND)
    news_add(&client->news, bytes);
  else if (event_must_arrive(event))
    backlog_add(&client->missed, bytes, tick, BACKLOG_BYTES);
  bool is_personal = event->type == EVENT_TELL && event->listeners.count == 1;
  if (is_player && (event->type == EVENT_SAY || event->type == EVENT_CHAT || is_personal))
    backlog_add(&client->seat->recent, bytes, tick, RECENT_BYTES);
}

static Client *first_onlooker(const Server *server, Entity player) {
  uint64_t place = map_get(&server->onlookers, (uint64_t)player);
  return place ? server->clients.items[place - 1] : NULL;
}

static void find_onlookers(Server *server, const State *state) {
  map_clear(&server->onlookers);
  EACH(place, server->clients) {
    Client *client = *place;
    if (!client->eyes || !client_is_greeted(client))
      continue;
    // A player who was removed in this tick still hears of it.
    Entity player =
        state_remains(state, client->sight.self) ? client->sight.self : state_find(state, client->eyes);
    client->next_onlooker = first_onlooker(server, player);
    map_put(&server->onlookers, (uint64_t)player, client->index + 1);
  }
}

static void keep_for_crowd_member(Server *server, const Frame *frame, Client *client) {
  CrowdType type = crowd_of_client(client);
  EACH(event, frame->events->all) {
    if (crowd_gets(event, type, client->language) && event_must_arrive(event)) {
      Packing packing = packing_of(server, frame, event);
      backlog_add(&client->missed, packed_for(&packing, crowd_lens(type, client->language)), frame->tick,
                  type == CROWD_HOST ? HOST_BACKLOG_BYTES : BACKLOG_BYTES);
    }
  }
}

void audience_recall_steps(Client *client, Tick after) {
  Server *server = client->server;
  const Sim *sim = server_session(server)->sim;
  Events steps = {0};
  actions_list_host_steps(sim, after, &steps);
  keep_for_crowd_member(server, &(Frame){sim->tick, sim->state, &steps}, client);
  events_free(&steps);
}

void audience_deal(Server *server, const Frame *frame) {
  server->broadcasts++;
  if (!frame->events->all.count)
    return;
  find_onlookers(server, frame->state);
  EACH(event, frame->events->all) {

    Packing packing = packing_of(server, frame, event);
    EACH(listener, event->listeners)
      for (Client *client = first_onlooker(server, *listener); client; client = client->next_onlooker)
        deal_to(client, &packing, *listener);
  }
  EACH(client, server->clients)
    if ((*client)->stage == CLIENT_BEHIND && !(*client)->eyes)
      keep_for_crowd_member(server, frame, *client);
}
