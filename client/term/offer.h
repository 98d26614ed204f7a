// The choices that are open to the player.
#pragma once
#include "client/term/text/emphasis.h"
#include "proto/base/array.h"

typedef struct OfferedChoice {
  const char *name;
  int64_t number; // 0 if it is unavailable
  const char *text;
  const Emphasis *emphasis;
} OfferedChoice;

typedef struct OpenOffer {
  const char *dialogue;
  ARRAY(OfferedChoice) choices; // those that are available come first
  Arena arena;
} OpenOffer;

void offer_on_event(OpenOffer *offer, const TroupeClient *client, const TroupeEvent *event);
// The choice whose number is all that was typed, or NULL.
const OfferedChoice *offer_find(const OpenOffer *offer, const char *typed);
void offer_free(OpenOffer *offer);
