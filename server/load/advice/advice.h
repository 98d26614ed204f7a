// Warnings about a world that loads, but is most likely not what its author meant.
#pragma once
#include "server/load/loader.h"

// Dialogues and rules that can never fire.
void advise_on_triggers(Loader *loader);
// Dialogues outside Yarn that have its markup.
void advise_on_markup(Loader *loader);
// What shows when the world's entities are made: scatters that fall short, and walkers inside walls.
void advise_on_places(Loader *loader);
// Players who would be nowhere on the map.
void advise_on_player_start(Loader *loader);
