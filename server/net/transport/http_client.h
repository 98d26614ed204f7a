// A blocking HTTP client for a JSON service on this machine, such as a sidecar. Any thread may use it.
#pragma once
#include <jansson.h>
#include <stdint.h>

// Sends a request to 127.0.0.1 and releases `body`, which may be NULL. Gives the reply's JSON, or an empty
// object if it has none. NULL unless the status is 200 and the exchange ends within two seconds.
json_t *http_call_local(uint16_t port, const char *method, const char *path, json_t *body);
