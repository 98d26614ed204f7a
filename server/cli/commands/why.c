#include <stdio.h>
#include <troupe/client.h>

#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "server/cli/common.h"
#include "server/cli/recordings.h"
#include "server/record/inquiry.h"
#include "server/record/listing.h"

enum { LAST_TICK = -1, PATIENCE_MS = 60000 };

// The text may come from any server, so it is made safe here, a line at a time.
static void print_answer(const Invocation *invocation, const json_t *answer) {
  json_t *report = json_object_get(answer, "report");
  if (invocation->json) {
    json_print_line(json_incref(report));
    return;
  }
  const char *key = option_given(invocation, "chain") ? "text_with_chains" : "text";
  json_t *lines = lines_json(json_string_value(json_object_get(answer, key)));
  Buffer shown = {0};
  for (size_t index = 0; index < json_array_size(lines); index++) {
    unicode_printable(&shown, json_string_value(json_array_get(lines, index)));
    buffer_add(&shown, "\n");
  }
  fputs(buffer_string(&shown), stdout);
  buffer_free(&shown);
  json_decref(lines);
}

static json_t *await_answer(TroupeClient *client, Error *error) {
  for (const TroupeEvent *event; (event = troupe_wait(client, PATIENCE_MS));) {
    if (event->type == TROUPE_WHY && event->ok)
      return json_pack("{ssssso?}", "text", event->text, "text_with_chains",
                       troupe_event_string(event, "text_with_chains"), "report",
                       json_loads(troupe_event_json(event, "report"), 0, NULL));
    if (event->type == TROUPE_WHY || event->type == TROUPE_ENDED) {
      bool users_fault = event->type == TROUPE_WHY || troupe_status(client)->refused;
      error_set(error, users_fault ? STATUS_BAD_INPUT : STATUS_FAILED, "%s", event->text);
      return NULL;
    }
  }
  error_set(error, STATUS_FAILED, "the server did not answer");
  return NULL;
}

static json_t *ask_server(const Invocation *invocation, Tick tick, Error *error) {
  if (option_given(invocation, "session")) {
    error_set(error, STATUS_BAD_INPUT, "--session is for a file; a link leads to one session");
    return NULL;
  }
  TroupeClient *client = troupe_connect(
      &(TroupeOptions){.link = invocation->arguments.items[0], .events_only = true, .give_up_ms = 1});
  const char *actor = invocation->arguments.items[1];
  if (option_given(invocation, "belief"))
    troupe_ask_why_believes(client, actor, option_text(invocation, "belief", NULL), tick);
  else if (option_given(invocation, "deed"))
    troupe_ask_why_remembers(client, actor, option_text(invocation, "deed", NULL), tick);
  else
    troupe_ask_why(client, actor, option_text(invocation, "field", NULL), tick);
  json_t *answer = await_answer(client, error);
  troupe_close(client);
  return answer;
}

static json_t *ask_recording(const Invocation *invocation, Tick tick, Error *error) {
  int64_t number;
  uint32_t threads;
  if (!option_session(invocation, &number, error) || !option_threads(invocation, &threads, error))
    return NULL;
  json_t *question = json_pack(
      "{ssss?ss?ss?so}", "actor", invocation->arguments.items[1], "field",
      option_text(invocation, "field", NULL), "belief", option_text(invocation, "belief", NULL), "deed",
      option_text(invocation, "deed", NULL), "tick", tick == LAST_TICK ? json_null() : json_integer(tick));
  if (!question) {
    error_set(error, STATUS_BAD_INPUT, "a name is not UTF-8");
    return NULL;
  }
  Inquiry *inquiry = inquiry_open(invocation->arguments.items[0], number, error);
  json_t *answer = NULL;
  if (inquiry) {
    inquiry_set_threads(inquiry, threads);
    answer = inquiry_answer(inquiry, "why", question, error);
  }
  inquiry_close(inquiry);
  json_decref(question);
  return answer;
}

static bool run(const Invocation *invocation, Error *error) {
  Tick tick = LAST_TICK;
  if (!option_tick(invocation, "at", &tick, error))
    return false;
  if (option_given(invocation, "field") + option_given(invocation, "belief") +
          option_given(invocation, "deed") >
      1)
    return error_set(error, STATUS_BAD_INPUT, "give only one of --field, --belief and --deed");
  bool is_link = strstr(invocation->arguments.items[0], "://");
  json_t *answer = (is_link ? ask_server : ask_recording)(invocation, tick, error);
  if (!answer)
    return false;
  print_answer(invocation, answer);
  json_decref(answer);
  return true;
}

const Program why_program = {
    .name = "troupe why",
    .arguments = "DB|URL ACTOR",
    .summary = "Explains an actor's goals, plan, dialogue and rules, from a file or through a host's link.",
    .example = "troupe why troupe.db ada --at 400",
    .options =
        (const Option[]){{"at", "TICK", "the moment (default: the last, or the present)"},
                         {"chain", NULL, "also give the chain behind each reason"},
                         {"field", "FIELD", "say instead who last changed this field, and when"},
                         {"belief", "X.FIELD", "say instead what it believes of that, and who told whom"},
                         {"deed", "NAME", "say instead how it came to remember this deed"},
                         SESSION_OPTION,
                         THREADS_OPTION,
                         {0}},
    .run = run,
};
