// Worlds and sessions made from text. These end the program if the text is wrong.
#pragma once
#include "server/session/session.h"

World *world_from_text(const char *yaml);
// `yarn` may be NULL.
World *world_from_texts(const char *yaml, const char *yarn);
// One of those under worlds/, such as "tower".
World *sample_world(const char *name);

// Simulates one tick that begins with this command, trusted as a script's is.
Frame session_command(Session *session, const char *who, const char *text);
void session_run(Session *session, Tick ticks);
// Whether a condition holds now, such as "ada.at = lobby".
bool session_holds(const Session *session, const char *condition);
