// Whatever a server sends, the client library and everything that reads from it stay sound.
#include <sys/socket.h>
#include <unistd.h>

#include "client/lib/clock.h"
#include "client/lib/internal.h"
#include "client/term/narrator.h"
#include "client/term/panel.h"

enum { MOST_BYTES = 1 << 16 };

// The one thing that must never happen to text on its way to a terminal.
static void check_line(App *app, LineKind line_kind, const char *speaker, const char *text,
                       const Emphasis *emphasis) {
  (void)emphasis;
  (void)app;
  (void)line_kind;
  for (const char *const *part = (const char *[]){speaker, text, NULL}; *part; part++)
    for (const unsigned char *byte = (const unsigned char *)*part; *byte; byte++)
      if (*byte < ' ' || *byte == 0x7F || (byte[0] == 0xC2 && byte[1] < 0xA0))
        abort();
}

static void read_everything(App *app, const TroupeEvent *event) {
  narrate(app, event);
  narrate_new_room(app);
  check_line(app, LINE_LOG, "", troupe_event_json(event, ""), NULL);
  offer_on_event(&app->offer, app->client, event);
  TroupeChange change;
  for (size_t i = 0; troupe_change(app->client, i, &change); i++)
    troupe_layer_value(app->client, change.after.x, change.after.y);
  Panel panel = panel_build(app, (TroupeArea){0, 0, INT32_MAX, INT32_MAX});
  panel_print(&panel);
  panel_free(&panel);
}

// A link that cannot be read makes a client that has dialled nobody; a socket pair then stands in.
static TroupeClient *client_on(int socket) {
  TroupeClient *client = troupe_connect(&(TroupeOptions){.link = ""});
  troupe_poll(client);
  client->token = string_copy("");
  client->status.connection = TROUPE_CONNECTING;
  client->transport.socket = socket;
  client->heard_at = client->spoke_at = clock_ms();
  return client;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int ends[2];
  if (size > MOST_BYTES || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0)
    return -1;
  App app = {.frontend = &(Frontend){.show = check_line}, .client = client_on(ends[0])};
  app.client->address = &(struct addrinfo){0};
  app.client->give_up_ms = -1; // at once, so that it never dials
  framing_feed(&app.client->frames, data, size);
  troupe_command(app.client, "look");
  troupe_ask_suggestions(app.client);
  troupe_watch_layer(app.client, "enemy", (TroupeArea){0, 0, 4, 4});
  for (const TroupeEvent *event; (event = troupe_poll(app.client));)
    read_everything(&app, event);
  offer_free(&app.offer);
  troupe_close(app.client);
  close(ends[1]);
  return 0;
}
