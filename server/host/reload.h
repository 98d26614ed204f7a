// Carries a live session over to its world's edited files, with as short a stop as may be.
#pragma once
#include "server/host/host.h"

typedef struct Reload Reload;
typedef ARRAY(Reload *) Reloads; // in the order of asking; the first is under way

// For Feed.control. The command is concluded when the reload has been stored or refused.
Verdict reloads_take_command(Host *host, const char *argument, Error *error);
// Call after each tick.
void reloads_follow_tick(Host *host);
// Call when the recorder has made progress.
void reloads_follow_recorder(Host *host);
// Once the host is `closing` and its loop has ended.
void reloads_free(Host *host);
