// A session in this process, as its clients reach it. libtroupe supplies the methods, so that
// libtroupe-client links nothing of the server.
#pragma once
#include <troupe/client.h>

#include "proto/wire/framing.h"

typedef struct LocalHost LocalHost;
typedef struct Connection Connection;

typedef struct LocalMethods {
  // Adds a client, whose role is set, and has it dial. It is ended if the session is over.
  void (*join)(LocalHost *host, TroupeClient *client);
  // For a client that is being closed. The first to have joined takes the session with it.
  void (*release)(LocalHost *host, TroupeClient *client);

  Connection *(*connect)(LocalHost *host);
  void (*send)(LocalHost *host, Connection *connection, const Buffer *bytes);
  // Returns how many bytes there were.
  size_t (*receive)(LocalHost *host, Connection *connection, FrameReader *frames);
  void (*disconnect)(LocalHost *host, Connection *connection);

  // Does what the session has to do between ticks, without waiting.
  void (*run)(LocalHost *host);
  int32_t (*advance)(LocalHost *host, double seconds);
  // Only while the session runs.
  int32_t (*tick)(const LocalHost *host);
  TroupeWait (*waiting_for)(const LocalHost *host);
  // Memory has run out in a call to one of its clients. If the session was at work, all of them are lost.
  void (*rescue)(LocalHost *host);
} LocalMethods;

struct LocalHost {
  const LocalMethods *methods;
};
