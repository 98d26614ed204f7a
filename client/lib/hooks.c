// The game's hooks, and what becomes of a client when memory runs out.
#include "proto/base/hooks.h"

#include "client/lib/internal.h"

static const char OUT_OF_MEMORY[] = "out of memory";

// Stands in for a client that there was no memory for. Nothing writes to it, as it is lost and has said so.
static const TroupeClient NO_CLIENT = {.status = {TROUPE_OFFLINE, OUT_OF_MEMORY, .speed = 1},
                                       .transport.socket = -1,
                                       .idle = true,
                                       .is_lost = true};

void troupe_set_hooks(const TroupeHooks *hooks) {
  process_hooks = hooks ? (Hooks){hooks->context, hooks->reallocate,   hooks->out_of_memory,
                                  hooks->log,     hooks->start_thread, hooks->join_thread}
                        : (Hooks){0};
}

TroupeClient *client_new(void) {
  IF_MEMORY_RUNS_OUT()
    return (TroupeClient *)&NO_CLIENT;
  TroupeClient *client = NEW(TroupeClient);
  client->status = (TroupeStatus){.problem = client->problem.message, .speed = 1};
  client->transport = (Transport){.link = &client->link, .socket = -1};
  client->received_tick = -1;
  return client;
}

bool client_is_stand_in(const TroupeClient *client) {
  return client == &NO_CLIENT;
}

void client_mark_lost(TroupeClient *client) {
  client->owes_end |= !client->is_lost;
  client->is_lost = true;
  client->idle = false;
  client->status.connection = TROUPE_OFFLINE;
  error_set(&client->problem, STATUS_FAILED, "%s", OUT_OF_MEMORY);
}

void client_lose(TroupeClient *client) {
  client_mark_lost(client);
  if (client->transport.local)
    client->transport.local->methods->rescue(client->transport.local);
  else
    transport_close(&client->transport);
}

const TroupeEvent *client_tell_loss(TroupeClient *client) {
  if (!client->owes_end)
    return NULL;
  client->owes_end = false;
  client->idle = true;
  client_forget_mirror(client);
  client->terrain = (Terrain){0};
  client->layer.values.count = 0;
  client->event = (ClientEvent){
      {TROUPE_ENDED, "", client->status.tick, "", "", .text = client->problem.message}, .client = client};
  return &client->event.shown;
}
