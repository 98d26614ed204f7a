#include "client/term/offer.h"

static void add_choices(OpenOffer *offer, const TroupeEvent *event, const char *list, bool are_available) {
  Arena *arena = &offer->arena;
  for (size_t i = 0; i < troupe_event_count(event, list); i++) {
    const char *path = arena_format(arena, "%s.%zu", list, i);
    // Recordings from before choices had numbers count them from 1.
    int64_t number = troupe_event_number(event, arena_format(arena, "%s.number", path));
    OfferedChoice choice = {
        .name = arena_string(arena, troupe_event_string(event, arena_format(arena, "%s.name", path))),
        .number = are_available ? (number ? number : (int64_t)i + 1) : 0,
        .text = arena_string(arena, troupe_event_string(event, arena_format(arena, "%s.text", path)))};
    choice.emphasis = emphasis_of(arena, event, path, choice.text);
    ARRAY_PUSH(offer->choices, choice);
  }
}

// One who watches is offered none. After joining, those that are still open are offered again.
void offer_on_event(OpenOffer *offer, const TroupeClient *client, const TroupeEvent *event) {
  const TroupeStatus *status = troupe_status(client);
  if (event->type == TROUPE_CHOICES || event->type == TROUPE_JOINED ||
      (event->type == TROUPE_SNAPSHOT && status->replay))
    offer_free(offer);
  if (event->type != TROUPE_CHOICES || !status->self)
    return;
  offer->dialogue = arena_string(&offer->arena, troupe_event_string(event, "dialogue"));
  add_choices(offer, event, "choices", true);
  if (offer->choices.count)
    add_choices(offer, event, "unavailable", false);
}

const OfferedChoice *offer_find(const OpenOffer *offer, const char *typed) {
  char *end;
  long long number = strtoll(typed, &end, 10);
  EACH(choice, offer->choices)
    if (number && choice->number == number && !end[strspn(end, " ")])
      return choice;
  return NULL;
}

void offer_free(OpenOffer *offer) {
  ARRAY_FREE(offer->choices);
  arena_free(&offer->arena);
  *offer = (OpenOffer){0};
}
