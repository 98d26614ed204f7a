#include "server/cli/verifying.h"

#include <time.h>

#include "proto/base/unicode.h"
#include "proto/model/show.h"
#include "server/cli/common.h"
#include "server/record/verify.h"
#include "server/session/save.h"

enum { SECONDS_BETWEEN_REPORTS = 5 };

static void report_progress(void *context, Tick tick, Tick last) {
  time_t *last_report = context;
  if (time(NULL) - *last_report < SECONDS_BETWEEN_REPORTS)
    return;
  *last_report = time(NULL);
  fprintf(stderr, "tick %d of %d\n", tick, last);
}

// `obstacle` is NULL if it verified.
static void describe(Buffer *out, const Recording *recording, const Verification *verification,
                     const char *obstacle) {
  long long number = recording->number;
  if (obstacle) {
    buffer_format(out, "Session %lld does not verify: ", number);
    unicode_printable(out, obstacle);
    buffer_add(out, ".");
  } else {
    buffer_format(out, "Ticks %d to %d of session %lld are the same when simulated again.",
                  verification->from, verification->to, number);
  }
  if (verification->engine != ENGINE_VERSION)
    buffer_format(out, " Engine %lld recorded it and this is engine %d, so %s.",
                  (long long)verification->engine, ENGINE_VERSION,
                  obstacle ? "that need not be a fault, and it still plays as it was recorded"
                           : "that holds for the state and the events, but need not for plans");
}

static json_t *result_json(const Recording *recording, const Verification *verification, bool verified,
                           const char *text) {
  json_t *result = json_pack("{sbsIsisisIss}", "verified", verified, "session", (json_int_t)recording->number,
                             "from", verification->from, "to", verification->to, "engine",
                             (json_int_t)verification->engine, "text", text);
  const Difference *difference = &verification->difference;
  if (difference->field.size)
    json_object_update_new(result,
                           json_pack("{sissssss}", "tick", difference->tick, "field", difference->field.data,
                                     "recorded", buffer_string(&difference->recorded), "simulated",
                                     buffer_string(&difference->simulated)));
  return result;
}

bool verify_and_report(const Invocation *invocation, const Recording *recording, Tick tick, Error *error) {
  time_t last_report = time(NULL);
  Verification verification = {option_given(invocation, "at") ? tick : recording->first, tick,
                               .progress = report_progress, .progress_context = &last_report};
  if (!option_threads(invocation, &verification.threads, error))
    return false;
  bool verified = recording_verify(recording, &verification, error);
  if (verified || error->status == STATUS_NO) {
    Buffer text = {0};
    describe(&text, recording, &verification, verified ? NULL : error->message);
    if (invocation->json)
      json_print_line(result_json(recording, &verification, verified, text.data));
    else
      puts(text.data);
    buffer_free(&text);
    error->message[0] = 0;
  }
  difference_free(&verification.difference);
  return verified;
}
