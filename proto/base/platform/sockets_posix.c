#include <errno.h>
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "proto/base/memory.h"
#include "proto/base/platform/sockets.h"

struct SocketSet {
  int epoll;
};

void sockets_start(void) {
}

int socket_connect(const struct addrinfo *address) {
  int made = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (made < 0)
    return -errno;
  setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  if (connect(made, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS)
    return made;
  int failure = -errno;
  close(made);
  return failure;
}

int socket_of_handle(const uv_tcp_t *handle) {
  int socket;
  int failure = uv_fileno((const uv_handle_t *)handle, &socket);
  return failure ? failure : socket;
}

int socket_duplicate(int socket) {
  int copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
  return copy < 0 ? -errno : copy;
}

static int last_failure(void) {
  return errno == EINTR ? UV_EAGAIN : -errno;
}

// Faster than uv_try_write, whose write() has to pass through the kernel's file layer.
ssize_t socket_send(int socket, const uv_buf_t *parts, unsigned count) {
  struct msghdr message = {.msg_iov = (struct iovec *)parts, .msg_iovlen = count};
  ssize_t sent = count == 1 ? send(socket, parts->base, parts->len, MSG_NOSIGNAL)
                            : sendmsg(socket, &message, MSG_NOSIGNAL);
  if (sent >= 0)
    return sent;
  return last_failure() == UV_EAGAIN ? 0 : last_failure();
}

ssize_t socket_receive(int socket, char *out, size_t size, int flags) {
  ssize_t received = recv(socket, out, size, flags);
  return received < 0 ? last_failure() : received;
}

void socket_limit_unsent(int socket, int bytes) {
  setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

void socket_abort(int socket) {
  shutdown(socket, SHUT_RDWR);
}

void socket_close(int socket) {
  close(socket);
}

void socket_wait(int socket, short events, int timeout_ms) {
  poll(&(struct pollfd){.fd = socket, .events = events}, 1, timeout_ms);
}

SocketSet *socket_set_new(int *failure) {
  int epoll = epoll_create1(EPOLL_CLOEXEC);
  *failure = epoll < 0 ? -errno : 0;
  if (*failure)
    return NULL;
  SocketSet *set = NEW(SocketSet);
  set->epoll = epoll;
  return set;
}

void socket_set_free(SocketSet *set) {
  close(set->epoll);
  free(set);
}

// Closing a socket takes it out of the epoll, and the next one may get the same descriptor.
void socket_set_watch(SocketSet *set, uint32_t number, int socket, short events) {
  struct epoll_event event = {.events = events & POLLOUT ? EPOLLIN | EPOLLOUT : EPOLLIN, .data.u32 = number};
  if (socket >= 0 && epoll_ctl(set->epoll, EPOLL_CTL_MOD, socket, &event) != 0)
    epoll_ctl(set->epoll, EPOLL_CTL_ADD, socket, &event);
}

int socket_set_ready(SocketSet *set, uint32_t numbers[MOST_READY_SOCKETS]) {
  struct epoll_event ready[MOST_READY_SOCKETS];
  int count = epoll_wait(set->epoll, ready, MOST_READY_SOCKETS, 0);
  for (int i = 0; i < count; i++)
    numbers[i] = ready[i].data.u32;
  return GREATER(count, 0);
}

static bool is_trusted_so_far(const X509_STORE_CTX *check) {
  X509_STORE_CTX *trial = X509_STORE_CTX_new();
  bool trusted = trial &&
                 X509_STORE_CTX_init(trial, X509_STORE_CTX_get0_store(check), X509_STORE_CTX_get0_cert(check),
                                     X509_STORE_CTX_get0_untrusted(check)) &&
                 X509_verify_cert(trial) == 1;
  X509_STORE_CTX_free(trial);
  ERR_clear_error();
  return trusted;
}

// The system's folder of authorities is searched by name. Its bundle has to be parsed whole, which stalls a
// game for some 25 ms on each attempt to connect, so that is read only if the folder does not do.
static int verify_chain(X509_STORE_CTX *check, void *unused) {
  (void)unused;
  if (!is_trusted_so_far(check))
    X509_STORE_set_default_paths(X509_STORE_CTX_get0_store(check));
  return X509_verify_cert(check);
}

void tls_trust_system_authorities(SSL_CTX *context) {
  SSL_CTX_set_default_verify_dir(context);
  SSL_CTX_set_cert_verify_callback(context, verify_chain, NULL);
}
