// Carries a session over to an edited world. docs/edits.md has the rules.
#pragma once
#include "server/session/edits/groundwork.h"
#include "server/session/save.h"

// These make a new session at the same tick, and leave the old one as it is. `losses` gets a line for
// each thing that could not be carried over. They give NULL if the new world cannot take the session.
// Without `accepts_losses` they refuse to lose played data: with STATUS_NO, and only that data in `losses`.
Session *session_carry_over(const Moment *moment, const World *edited, bool accepts_losses, uint32_t threads,
                            Buffer *losses, Error *error);
// `groundwork` may be NULL, or was laid for this edit and has followed the session. It serves only once.
Session *session_reload(const Session *session, Groundwork *groundwork, const World *edited,
                        bool accepts_losses, Buffer *losses, Error *error);

// Whether the two were made from the same files.
bool worlds_are_same(const World *first, const World *second);
