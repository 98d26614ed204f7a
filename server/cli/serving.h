// What `serve` and `replay --serve` share: the options, the first line, and running until told to stop.
#pragma once
#include "proto/base/program.h"
#include "server/net/server.h"

// Rows for a command's table of options.
// clang-format off
#define SERVING_OPTIONS                                                                        \
  {"listen", "HOST:PORT", "where to listen (default 127.0.0.1:7420); port 0 picks a free one"}, \
  {"public", "URL", "what to put in the links: a proxy's URL, or a public HOST[:PORT]"},        \
  {"trust-proxy", "ADDRESS", "a proxy, or network of them, off loopback; may be repeated"},     \
  {"tls", NULL, "encrypt, and admit only holders of the link, on loopback too"},                \
  {"cert", "FILE", "your own certificate chain (PEM), in place of a self-made one"},            \
  {"cert-key", "FILE", "that certificate's private key (PEM)"},                                 \
  {"allow-origin", "ORIGIN", "let pages from this origin connect; may be repeated"},            \
  {"max-clients", "N", "the most connections at a time (default 4096)"},           \
  {"until-eof", NULL, "stop when the pipe on standard input closes, as when the parent ends"}
// clang-format on

// What the options point to is in the arena or the invocation.
bool serving_options(const Invocation *invocation, Arena *arena, ServerOptions *options, Error *error);
// Prints the links, then runs the loop until SIGTERM, SIGINT, SIGHUP or uv_stop.
void serving_run(uv_loop_t *loop, const Server *server, const Invocation *invocation);
