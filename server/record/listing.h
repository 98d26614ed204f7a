// What a file holds, for people and scripts.
#pragma once
#include <jansson.h>

#include "server/record/file/database.h"

// [{session, title, seed, started_at, first_tick, last_tick, parent, forked_at, recording, players,
//   segments}]
json_t *list_sessions(Database *database);
// [{tick, reason, engine, program, losses: [line]}]
json_t *list_segments(Database *database, int64_t session);
// Takes text with a line break after each line.
json_t *lines_json(const char *text);
