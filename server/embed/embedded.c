#include "server/embed/embedded.h"

enum { BLIND_WAIT_MS = 5 };

void embedded_enter(Embedded *embedded) {
  if (embedded->depth++)
    return;
  locale_use_plain(&embedded->locale);
  if (embedded->listens)
    pipe_signal_hold(&embedded->pipe_signal);
}

void embedded_leave(Embedded *embedded) {
  if (--embedded->depth)
    return;
  if (embedded->listens)
    pipe_signal_release(&embedded->pipe_signal);
  locale_restore(&embedded->locale);
}

static Connection *connect_locally(LocalHost *local) {
  Embedded *embedded = (Embedded *)local;
  embedded_enter(embedded);
  Connection *connection = server_connect_locally(host_server(embedded->host));
  embedded_leave(embedded);
  return connection;
}

static void send_locally(LocalHost *local, Connection *connection, const Buffer *bytes) {
  Embedded *embedded = (Embedded *)local;
  embedded_enter(embedded);
  local_write(connection, bytes->data, bytes->size);
  embedded_leave(embedded);
}

static size_t receive_locally(LocalHost *local, Connection *connection, FrameReader *frames) {
  Embedded *embedded = (Embedded *)local;
  if (!connection_unsent(connection))
    return 0;
  embedded_enter(embedded);
  size_t size = local_read(connection, frames);
  embedded_leave(embedded);
  return size;
}

static void disconnect_locally(LocalHost *local, Connection *connection) {
  Embedded *embedded = (Embedded *)local;
  embedded_enter(embedded);
  local_close(connection);
  embedded_leave(embedded);
}

static void end_session(Embedded *embedded) {
  embedded_enter(embedded);
  host_finish_writes(embedded->host); // before the players leave
  EACH(joined, embedded->clients)
    transport_close(&(*joined)->transport);
  Error error;
  bool stored = host_close(embedded->host, &error);
  embedded->host = NULL;
  uv_loop_close(&embedded->loop);
  if (!stored)
    log_write(error.message);
  EACH(joined, embedded->clients)
    if ((*joined)->status.connection != TROUPE_OFFLINE)
      client_end(*joined, false, stored ? "the host has ended the session" : error.message);
  embedded_leave(embedded);
}

static void run_loop(LocalHost *local) {
  Embedded *embedded = (Embedded *)local;
  if (!embedded->host)
    return;
  embedded_enter(embedded);
  uv_run(&embedded->loop, UV_RUN_NOWAIT);
  if (host_has_failed(embedded->host))
    end_session(embedded);
  embedded_leave(embedded);
}

// Writes stay with their client until a tick needs them, so those that are overwritten cost next to nothing.
static int32_t advance(LocalHost *local, double seconds) {
  Embedded *embedded = (Embedded *)local;
  if (!embedded->host)
    return 0;
  embedded_enter(embedded);
  run_loop(local);
  EACH(joined, embedded->clients)
    if (embedded->host)
      client_flush(*joined, host_wants_writes(embedded->host, seconds));
  uint32_t ticks = embedded->host ? host_advance(embedded->host, seconds) : 0;
  embedded_leave(embedded);
  return value_saturate(ticks);
}

static int32_t present_tick(const LocalHost *local) {
  return host_tick(((const Embedded *)local)->host);
}

// On Windows a loop has no descriptor, so it must be looked at often.
static TroupeWait waiting_for(const LocalHost *local) {
  const uv_loop_t *loop = &((const Embedded *)local)->loop;
  TroupeWait wait = {uv_backend_fd(loop), POLLIN, uv_backend_timeout(loop)};
  if (wait.descriptor < 0 && (wait.timeout_ms < 0 || wait.timeout_ms > BLIND_WAIT_MS))
    wait.timeout_ms = BLIND_WAIT_MS;
  return wait;
}

static void join(LocalHost *local, TroupeClient *client) {
  Embedded *embedded = (Embedded *)local;
  if (!embedded->host) {
    client_end(client, false, "the session has ended");
    return;
  }
  if (client != embedded->owner)
    ARRAY_PUSH(embedded->clients, client);
  client->transport.local = local;
  client->link = server_link(host_server(embedded->host), client_wire_role(client->status.role));
  client_dial_locally(client);
}

static void rescue_session(LocalHost *local) {
  Embedded *embedded = (Embedded *)local;
  if (!embedded->depth)
    return;
  embedded->depth = 1;
  embedded_leave(embedded);
  embedded->host = NULL;
  embedded->was_abandoned = true;
  EACH(joined, embedded->clients) {
    (*joined)->transport.connection = NULL;
    client_mark_lost(*joined);
  }
}

static void hang_up(Embedded *embedded, TroupeClient *client) {
  IF_MEMORY_RUNS_OUT() {
    rescue_session(&embedded->local);
    return;
  }
  if (client == embedded->owner && embedded->host)
    end_session(embedded);
  else
    transport_close(&client->transport);
}

static void release(LocalHost *local, TroupeClient *client) {
  Embedded *embedded = (Embedded *)local;
  hang_up(embedded, client);
  client->transport.local = NULL;
  for (uint32_t i = 0; i < embedded->clients.count; i++)
    if (embedded->clients.items[i] == client)
      ARRAY_REMOVE(embedded->clients, i);
  if (embedded->clients.count || embedded->was_abandoned)
    return;
  ARRAY_FREE(embedded->clients);
  arena_free(&embedded->arena);
  free(embedded);
}

static const LocalMethods METHODS = {
    join,     release, connect_locally, send_locally, receive_locally, disconnect_locally,
    run_loop, advance, present_tick,    waiting_for,  rescue_session};

Embedded *embedded_new(TroupeClient *owner, bool listens) {
  Embedded *embedded = NEW(Embedded);
  *embedded = (Embedded){{&METHODS}, .listens = listens, .owner = owner};
  owner->transport.local = &embedded->local;
  ARRAY_PUSH(embedded->clients, owner);
  return embedded;
}
