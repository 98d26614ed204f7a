// The view of the world as it really is: each question goes to the system that keeps its answer.
#pragma once

#include "server/sim/sim.h"

View truth_of(const Sim *sim);
