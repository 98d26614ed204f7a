// A connection from a client in the server's own process. It carries the same frames as a socket would,
// through two buffers. Its client owns it, and calls these on the loop's thread.
#pragma once
#include "proto/wire/framing.h"
#include "server/net/transport/listener.h"

Connection *local_open(Handlers handlers);
// The server acts on the bytes before this returns.
void local_write(Connection *connection, const char *data, size_t size);
// Moves all that the server has sent into the reader, and returns how many bytes that was.
size_t local_read(Connection *connection, FrameReader *frames);
void local_close(Connection *connection);
