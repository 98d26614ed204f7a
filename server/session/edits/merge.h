// Makes a session under an edited world from a moment of another.
#pragma once
#include "server/session/save.h"

// As session_carry_over, for a moment whose tick is not negative.
Session *merge_moment(const Moment *moment, const World *edited, bool accepts_losses, uint32_t threads,
                      Buffer *losses, Error *error);
