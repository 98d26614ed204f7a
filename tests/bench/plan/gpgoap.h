// Puts a problem to GPGOAP (github.com/stolk/GPGOAP), built as a shared library:
//   cc -O2 -shared -fPIC -fno-semantic-interposition -Wl,-Bsymbolic goap.c astar.c -o libgpgoap.so
#pragma once
#include "server/sim/sim.h"

typedef struct Gpgoap Gpgoap;

// NULL if the library cannot be loaded.
Gpgoap *gpgoap_open(const char *library);
void gpgoap_close(Gpgoap *peer);
// False unless the goal and the actions have only bools of the actor's own, and few enough.
bool gpgoap_pose(Gpgoap *peer, const Sim *sim, Entity actor, const Goal *goal);
// The cost of its plan; negative if it has none or overflows.
int gpgoap_solve(Gpgoap *peer);
