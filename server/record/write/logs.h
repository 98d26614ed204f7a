// The rows that plain SQL can query: every command with its outcome, and every event but the flood of
// NPCs' goals and steps, and of rules, which are only counted.
#pragma once
#include "server/record/file/database.h"
#include "server/session/session.h"

void log_commands(Database *database, int64_t session, Tick tick, const Command *commands, uint32_t count);
// The frame has only events that are logged. `positions` are their places among all of the tick's.
void log_events(Database *database, int64_t session, const Frame *frame, const uint32_t *positions);
bool is_logged(const Event *event, const Sim *sim);
// Whether events of this type are logged whoever their actor is.
bool always_logged(EventType type);
