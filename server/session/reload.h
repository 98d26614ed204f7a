// Carries a session over to an edited world. docs/edits.md has the rules.
#pragma once
#include "server/session/save.h"

// These make a new session at the same tick, and leave the old one as it is. `losses` gets a line for
// each thing that could not be carried over. They give NULL if the new world cannot take the session.
Session *session_carry_over(const Moment *moment, const World *edited, uint32_t threads, Buffer *losses,
                            Error *error);
Session *session_reload(const Session *session, const World *edited, Buffer *losses, Error *error);

// The same, but these refuse an edit that would lose played data: with STATUS_NO, and only that data in
// `losses`.
Session *session_carry_over_whole(const Moment *moment, const World *edited, uint32_t threads, Buffer *losses,
                                  Error *error);
Session *session_reload_whole(const Session *session, const World *edited, Buffer *losses, Error *error);

// Whether the two were made from the same files.
bool worlds_are_same(const World *first, const World *second);
