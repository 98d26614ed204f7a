// Draws a panel's sections, sharing the height out among them.
#pragma once
#include "client/term/panel.h"
#include "client/term/screen/canvas.h"

void side_pane_draw(const Panel *panel, TermCanvas *canvas, ScreenRect box);
