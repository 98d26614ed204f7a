#include "proto/base/platform/sockets.h"

#include <openssl/ssl.h>

#include "proto/base/array.h"

enum { SOCKET_FLAGS = WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT };

struct SocketSet {
  ARRAY(WSAPOLLFD) sockets;
  uint32_t next; // to look at, so that each gets its turn
};

void sockets_start(void) {
  WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
}

static int last_failure(void) {
  return uv_translate_sys_error(WSAGetLastError());
}

int socket_connect(const struct addrinfo *address) {
  SOCKET made = WSASocketW(address->ai_family, SOCK_STREAM, 0, NULL, 0, SOCKET_FLAGS);
  if (made == INVALID_SOCKET)
    return last_failure();
  ioctlsocket(made, (long)FIONBIO, &(u_long){1});
  setsockopt(made, IPPROTO_TCP, TCP_NODELAY, (const char *)&(int){1}, sizeof(int));
  if (connect(made, address->ai_addr, (int)address->ai_addrlen) == 0 || last_failure() == UV_EAGAIN)
    return (int)made;
  int failure = last_failure();
  closesocket(made);
  return failure;
}

int socket_of_handle(const uv_tcp_t *handle) {
  HANDLE socket;
  int failure = uv_fileno((const uv_handle_t *)handle, &socket);
  return failure ? failure : (int)(SOCKET)socket;
}

int socket_duplicate(int socket) {
  WSAPROTOCOL_INFOW about;
  if (WSADuplicateSocketW((SOCKET)socket, GetCurrentProcessId(), &about) != 0)
    return last_failure();
  SOCKET copy =
      WSASocketW(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, &about, 0, SOCKET_FLAGS);
  return copy == INVALID_SOCKET ? last_failure() : (int)copy;
}

// "Not connected" is said both while it is connecting and once that has failed.
static int transfer_failure(int socket) {
  if (last_failure() != UV_ENOTCONN)
    return last_failure();
  int cause = 0;
  getsockopt((SOCKET)socket, SOL_SOCKET, SO_ERROR, (char *)&cause, &(int){sizeof cause});
  return cause ? uv_translate_sys_error(cause) : UV_EAGAIN;
}

ssize_t socket_send(int socket, const uv_buf_t *parts, unsigned count) {
  DWORD sent;
  if (WSASend((SOCKET)socket, (WSABUF *)parts, count, &sent, 0, NULL, NULL) == 0)
    return sent;
  int failure = transfer_failure(socket);
  return failure == UV_EAGAIN ? 0 : failure;
}

ssize_t socket_receive(int socket, char *out, size_t size, int flags) {
  int received = recv((SOCKET)socket, out, (int)size, flags);
  return received < 0 ? transfer_failure(socket) : received;
}

// The nearest that there is: it also counts what is sent and not yet acknowledged.
void socket_limit_unsent(int socket, int bytes) {
  setsockopt((SOCKET)socket, SOL_SOCKET, SO_SNDBUF, (const char *)&bytes, sizeof bytes);
}

void socket_abort(int socket) {
  shutdown((SOCKET)socket, SD_BOTH);
  CancelIoEx((HANDLE)(SOCKET)socket, NULL); // a read that is under way would go on waiting
}

void socket_close(int socket) {
  closesocket((SOCKET)socket);
}

void socket_wait(int socket, short events, int timeout_ms) {
  if (socket < 0)
    Sleep((DWORD)timeout_ms);
  else
    WSAPoll(&(WSAPOLLFD){.fd = (SOCKET)socket, .events = events}, 1, timeout_ms);
}

SocketSet *socket_set_new(int *failure) {
  *failure = 0;
  return NEW(SocketSet);
}

void socket_set_free(SocketSet *set) {
  ARRAY_FREE(set->sockets);
  free(set);
}

void socket_set_watch(SocketSet *set, uint32_t number, int socket, short events) {
  while (set->sockets.count <= number)
    ARRAY_PUSH(set->sockets, (WSAPOLLFD){.fd = INVALID_SOCKET});
  set->sockets.items[number] = (WSAPOLLFD){.fd = (SOCKET)socket, .events = events};
}

int socket_set_ready(SocketSet *set, uint32_t numbers[MOST_READY_SOCKETS]) {
  if (WSAPoll(set->sockets.items, set->sockets.count, 0) <= 0)
    return 0;
  int count = 0;
  for (uint32_t seen = 0; seen < set->sockets.count && count < MOST_READY_SOCKETS; seen++) {
    uint32_t number = set->next++ % set->sockets.count;
    if (set->sockets.items[number].fd != INVALID_SOCKET && set->sockets.items[number].revents)
      numbers[count++] = number;
  }
  return count;
}

void tls_trust_system_authorities(SSL_CTX *context) {
  SSL_CTX_load_verify_store(context, "org.openssl.winstore://");
}
