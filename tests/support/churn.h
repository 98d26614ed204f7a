// A state with every sort of field, and seeded random writes to it: no world, and no rules.
#pragma once
#include "proto/model/state.h"
#include "tests/support/random.h"

enum { CHURN_PLAYERS = 3, CHURN_LANGUAGES = 2 };

Schema *churn_schema(void);
// Has the world, and the players `player_1` and so on.
State *churn_state(const Schema *schema);
// Makes up to `most` random changes. Players keep to what perception promises of their views.
void churn(State *state, Random *random, int32_t most);
