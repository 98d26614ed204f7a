// TCP sockets outside a libuv loop. None blocks or raises a signal. A socket is an int, as Windows's fit into
// one too, and a negative result is one of libuv's codes.
#pragma once
#include <openssl/types.h>
#include <stdbool.h>
#include <uv.h>
#ifndef _WIN32
#include <poll.h>
#endif

// The order and the types of its members differ between systems.
static inline uv_buf_t bytes_at(char *data, size_t size) {
  return (uv_buf_t){.base = data, .len = (__typeof__((uv_buf_t){0}.len))size};
}

// Call before getaddrinfo.
void sockets_start(void);
// Starts to connect a new socket, and returns it.
int socket_connect(const struct addrinfo *address);
int socket_of_handle(const uv_tcp_t *handle);
int socket_duplicate(int socket);
// Returns how many bytes it took, which may be none.
ssize_t socket_send(int socket, const uv_buf_t *parts, unsigned count);
// As recv(), but UV_EAGAIN if nothing has come yet, and 0 at the end.
ssize_t socket_receive(int socket, char *out, size_t size, int flags);
// Keeps the system from taking more than about this much that it cannot send yet.
void socket_limit_unsent(int socket, int bytes);
// Ends both directions, so that whoever reads it finds it ended.
void socket_abort(int socket);
void socket_close(int socket);
// As poll() for one socket. Without one, it sleeps.
void socket_wait(int socket, short events, int timeout_ms);

// Many sockets, each under a small number.
typedef struct SocketSet SocketSet;
// NULL if it fails.
SocketSet *socket_set_new(int *failure);
void socket_set_free(SocketSet *set);
// The socket is -1 if that number has none now.
void socket_set_watch(SocketSet *set, uint32_t number, int socket, short events);
enum { MOST_READY_SOCKETS = 512 };
// Gives the numbers of some that are ready, without waiting, and returns their count.
int socket_set_ready(SocketSet *set, uint32_t numbers[MOST_READY_SOCKETS]);

void tls_trust_system_authorities(SSL_CTX *context);
