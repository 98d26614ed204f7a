// Makes a session under an edited world from a moment of another.
#pragma once
#include "server/session/save.h"

// As session_carry_over, or without `accepts_losses` as session_carry_over_whole. The moment's tick is not
// negative.
Session *merge_moment(const Moment *moment, const World *edited, bool accepts_losses, uint32_t threads,
                      Buffer *losses, Error *error);
