// What a server reads from a client, sent over loopback to a real server with a real session. The first byte
// picks what comes before the rest: nothing, a player's hello or the host's.
#include <unistd.h>

#include "server/net/client.h"
#include "tests/support/worlds.h"

static const char WORLD[] =
    "world: {player: {kind: guest, at: hall}, languages: [en, de]}\n"
    "kinds: {room: {}, guest: {fields: {coins: int}}}\n"
    "entities: {hall: {kind: room}, cellar: {kind: room}}\n"
    "actions: {walk: {by: guest, with: {to: room}, effects: at = to, verbs: [go $to]}}\n";

static Verdict control(void *context, const char *verb, const char *argument, Error *error) {
  return VERDICT_NOT_MINE;
}

static void ask(void *context, ClientQuestion *question) {
  server_answer(question, json_string(question->what), NULL);
}

static const char *audio(void *context, const char *hash, size_t *size) {
  *size = 4;
  return "OggS";
}

static const Session *session_of(void *context) {
  return context;
}

static void wake(void *context) {
}

static void keep_claim(void *context, const NameClaim *claim) {
}

static int connect_and_send(const Server *server, const uint8_t *data, size_t size) {
  ServerLink link = server_link(server, ROLE_HOST);
  Buffer bytes = {0};
  if (data[0] % 3) {
    buffer_add(&bytes, WIRE_MAGIC);
    frame_json(&bytes, json_pack("{sssissssssss}", "type", "hello", "version", WIRE_VERSION, "role",
                                 data[0] % 3 == 1 ? "player" : "host", "name", "ann", "token",
                                 "sixteen or more letters", "key", link.key));
  }
  buffer_append(&bytes, data + 1, size - 1);
  struct sockaddr_in address;
  uv_ip4_addr(link.address, link.port, &address);
  int client = socket(AF_INET, SOCK_STREAM, 0);
  // Closing with a reset leaves no port waiting, of which a long run would use up all.
  setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
  if (connect(client, (struct sockaddr *)&address, sizeof address) != 0)
    abort();
  send(client, bytes.data, bytes.size, MSG_DONTWAIT);
  buffer_free(&bytes);
  return client;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size)
    return 0;
  World *world = world_from_text(WORLD);
  Session *session = session_new(world, 1, 1);
  Frame frame = session_tick(session, NULL, 0);
  uv_loop_t loop;
  uv_loop_init(&loop);
  Feed feed = {session,
               control,
               ask,
               audio,
               .session = session_of,
               .commands_waiting = wake,
               .keep_claim = keep_claim};
  Server *server = server_open(&loop, &(ServerOptions){.listen = "127.0.0.1:0"}, &feed, &(Error){0});
  server_reset(server, frame.state, frame.tick, true);
  int client = connect_and_send(server, data, size);
  for (int i = 0; i < 6; i++) {
    uv_run(&loop, UV_RUN_NOWAIT);
    CommandList commands = server_take_commands(server);
    frame = session_tick(session, commands.items, commands.count);
    server_publish(server, &frame);
    server_stored(server, frame.tick);
  }
  close(client);
  uv_run(&loop, UV_RUN_NOWAIT);
  server_close(server);
  uv_run(&loop, UV_RUN_DEFAULT);
  server_free(server);
  uv_loop_close(&loop);
  session_free(session);
  world_free(world);
  return 0;
}
