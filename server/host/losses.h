// Tells of what a reload, or a load under edited files, cannot carry over.
#pragma once
#include "server/host/host.h"

// Writes whole lines to the log, and warns the clients. The lines quote the world's files, so only
// clients with the host's key get them; the others get `for_others`, unless that is NULL.
void host_warn(Host *host, const char *lines, const char *for_others);
// The same with a headline above them.
void host_report(Host *host, const char *headline, const Buffer *details, const char *for_others);
// Sets the refusal of something that would lose played data. `way_on` says how to accept that.
void refuse_losses(const char *subject, const Buffer *losses, const char *way_on, Error *error);
