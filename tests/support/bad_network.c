#include "tests/support/bad_network.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "tests/support/test.h"

static struct sockaddr_in loopback(uint16_t port) {
  return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

BadNetwork bad_network_open(uint16_t server_port, uint64_t seed) {
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  struct sockaddr_in address = loopback(0);
  assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
  assert_int_equal(listen(listener, 16), 0);
  getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
  return (BadNetwork){listener, ntohs(address.sin_port), server_port, {seed}};
}

static void accept_clients(BadNetwork *network) {
  for (int client; (client = accept(network->listener, NULL, NULL)) >= 0;) {
    Relay relay = {.sockets = {client, socket(AF_INET, SOCK_STREAM, 0)}};
    struct sockaddr_in address = loopback(network->server_port);
    assert_int_equal(connect(relay.sockets[1], (struct sockaddr *)&address, sizeof address), 0);
    for (int side = 0; side < 2; side++)
      setsockopt(relay.sockets[side], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    ARRAY_PUSH(network->relays, relay);
  }
}

static bool one_in(BadNetwork *network, int32_t count) {
  return !network->calm && random_below(&network->random, count) == 0;
}

// False if the connection is to end.
static bool pass_on(BadNetwork *network, Relay *relay, int side) {
  Buffer *waiting = &relay->waiting[side];
  char bytes[1 << 14];
  ssize_t size = recv(relay->sockets[side], bytes, sizeof bytes, MSG_DONTWAIT);
  if (size == 0 || (size < 0 && errno != EAGAIN))
    return false;
  buffer_append(waiting, bytes, (size_t)GREATER(size, 0));
  if (!waiting->size || relay->stalled[side]-- > 0)
    return true;
  relay->stalled[side] = one_in(network, 40) ? random_below(&network->random, 100) : 0;
  size_t part =
      1 + (size_t)random_below(&network->random, one_in(network, 3) ? 5 : 2 * (int32_t)waiting->size);
  ssize_t sent =
      send(relay->sockets[!side], waiting->data, LESSER(part, waiting->size), MSG_DONTWAIT | MSG_NOSIGNAL);
  buffer_drop_front(waiting, (size_t)GREATER(sent, 0));
  bool drops = one_in(network, 120);
  network->drops += drops;
  return !drops;
}

static void end_relay(BadNetwork *network, Relay *relay) {
  close(relay->sockets[0]);
  if (one_in(network, 2))
    ARRAY_PUSH(network->abandoned, relay->sockets[1]);
  else
    close(relay->sockets[1]);
  buffer_free(&relay->waiting[0]);
  buffer_free(&relay->waiting[1]);
}

void bad_network_pump(BadNetwork *network) {
  accept_clients(network);
  for (uint32_t i = network->relays.count; i-- > 0;) {
    Relay *relay = &network->relays.items[i];
    if (!pass_on(network, relay, 0) || !pass_on(network, relay, 1)) {
      end_relay(network, relay);
      ARRAY_REMOVE(network->relays, i);
    }
  }
}

void bad_network_close(BadNetwork *network) {
  EACH(relay, network->relays)
    end_relay(network, relay);
  EACH(socket, network->abandoned)
    close(*socket);
  close(network->listener);
  ARRAY_FREE(network->relays);
  ARRAY_FREE(network->abandoned);
}
