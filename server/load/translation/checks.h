// What the compiler asks of a translation as it comes to it.
#pragma once
#include "server/load/yarn/syntax.h"

// grammar.c: both warn of plural forms that the translation's language needs and does not get.
void check_plural_forms(Loader *loader, const Node *translation, Template template);
// Also of tags and keys that have been translated.
void check_translated_markup(Loader *loader, const Node *translation, YarnPieces pieces, YarnPieces original);

// speakers.c: parses it, having settled whether what comes before a colon is the speaker's name.
YarnPieces parse_translated_line(Loader *loader, const YarnLine *line, const Node *translation);
