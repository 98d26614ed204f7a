// The built `troupe serve` on a free port of loopback, with a scratch folder.
#pragma once
#include <sys/types.h>
#include <time.h>

#include "proto/wire/link.h"

typedef struct Stage {
  char folder[32];
  char db[64];
  pid_t server;
  int input; // the server stops when this closes
  ServerLink link;
  ServerLink spectator_link;
  ServerLink host_link;
  time_t deadline; // after which a test should stop waiting
} Stage;

// Makes the folder, in which a test may write a world before it starts the server.
Stage stage_new(void);
void stage_start(Stage *stage, const char *world, bool tls);
// Fails the test unless the server ends cleanly.
void stage_stop(const Stage *stage);
void stage_remove(const Stage *stage);
