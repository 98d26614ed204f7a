// A proxy on loopback that stalls, splits and drops connections at random.
#pragma once
#include "proto/base/array.h"
#include "proto/base/buffer.h"
#include "tests/support/random.h"

// One connection: [0] is the client's side, and [1] the server's.
typedef struct Relay {
  int sockets[2];
  Buffer waiting[2]; // read from that side
  int stalled[2];    // for this many more rounds
} Relay;

typedef struct BadNetwork {
  int listener;
  uint16_t port;
  uint16_t server_port;
  Random random;
  bool calm; // no more drops or stalls
  ARRAY(Relay) relays;
  ARRAY(int) abandoned; // sockets to the server, which has not been told that their clients are gone
  int drops;
} BadNetwork;

BadNetwork bad_network_open(uint16_t server_port, uint64_t seed);
// One round: passes some bytes on, without waiting.
void bad_network_pump(BadNetwork *network);
void bad_network_close(BadNetwork *network);
