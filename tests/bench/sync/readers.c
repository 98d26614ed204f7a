#include <openssl/ssl.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "server/net/client.h"
#include "tests/bench/sync/trial.h"

static void open_websocket(BIO *stream) {
  BIO_puts(stream, "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                   "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n");
  char reply[1024];
  BIO_read(stream, reply, sizeof reply);
}

static int join(Trial trial, uint16_t port, const char *key, int number, SSL_CTX *tls) {
  char text[32];
  snprintf(text, sizeof text, "127.0.0.1:%u", port);
  BIO *socket = BIO_new_connect(text);
  BIO *stream = trial.carriage == OVER_TLS ? BIO_push(BIO_new_ssl(tls, true), socket) : socket;
  if (BIO_do_connect(stream) != 1)
    _exit(1);
  snprintf(text, sizeof text, "player%d", number);
  Buffer hello = {0};
  frame_json(&hello, json_pack("{sssissssss}", "type", "hello", "version", WIRE_VERSION, "name", text,
                               "token", "the benchmark's token", "key", key));
  if (trial.carriage == OVER_WEBSOCKET) {
    open_websocket(stream);
    BIO_write(stream, (unsigned char[]){0x82, (unsigned char)(0x80 | hello.size), 0, 0, 0, 0}, 6);
  } else {
    BIO_write(stream, WIRE_MAGIC, WIRE_MAGIC_SIZE);
  }
  BIO_write(stream, hello.data, (int)hello.size);
  buffer_free(&hello);
  return (int)BIO_get_fd(socket, NULL);
}

pid_t readers_start(Trial trial, uint16_t port, const char *key, atomic_ullong *bytes) {
  pid_t child = fork();
  if (child)
    return child;
  closefrom(3);
  SSL_CTX *tls = SSL_CTX_new(TLS_client_method());
  int poller = epoll_create1(0);
  for (int i = 0; i < trial.clients; i++) {
    int socket = join(trial, port, key, i, tls);
    epoll_ctl(poller, EPOLL_CTL_ADD, socket, &(struct epoll_event){EPOLLIN, {.fd = socket}});
  }
  for (;;) {
    struct epoll_event ready[256];
    for (int i = epoll_wait(poller, ready, LENGTH_OF(ready), -1); i-- > 0;) {
      char ignored[1 << 16];
      ssize_t size = read(ready[i].data.fd, ignored, sizeof ignored);
      if (size <= 0)
        _exit(0);
      *bytes += (unsigned long long)size;
    }
  }
}
