// Warns of a command for the game that was most likely meant as one of Yarn's own.
#include <ctype.h>

#include "server/load/yarn/syntax.h"

typedef enum Operand { OPERAND_NONE, OPERAND_VARIABLE, OPERAND_NODE, OPERAND_NUMBER, OPERAND_OTHER } Operand;

typedef struct OwnCommand {
  const char *word;
  Operand operand;
  const char *elsewhere; // its name in other languages, or NULL
} OwnCommand;

static const OwnCommand OWN_COMMANDS[] = {
    {"set", OPERAND_VARIABLE, "let"},  {"declare", OPERAND_VARIABLE, "var"}, {"if", OPERAND_VARIABLE, NULL},
    {"elseif", OPERAND_OTHER, "elif"}, {"else", OPERAND_NONE, NULL},         {"endif", OPERAND_NONE, "fi"},
    {"once", OPERAND_NONE, NULL},      {"endonce", OPERAND_NONE, NULL},      {"jump", OPERAND_NODE, "goto"},
    {"detour", OPERAND_NODE, NULL},    {"return", OPERAND_NONE, NULL},       {"stop", OPERAND_NONE, NULL},
    {"wait", OPERAND_NUMBER, NULL},    {"troupe", OPERAND_OTHER, NULL},      {"enum", OPERAND_OTHER, NULL},
};

static bool is_operand(const Loader *loader, Operand operand, const char *text) {
  switch (operand) {
  case OPERAND_NONE:
    return !*text;
  case OPERAND_VARIABLE:
    return *text == '$';
  case OPERAND_NODE:
    return names_get(&loader->world->dialogues_by_name, text);
  case OPERAND_NUMBER:
    return isdigit((unsigned char)*text);
  case OPERAND_OTHER:
    break;
  }
  return *text;
}

// `<<shop>>` and `<<sit down>>` are the game's: a slip has what the keyword takes after it, and if that is
// nothing, a short keyword's own letters.
static bool is_meant(const Loader *loader, const OwnCommand *own, const char *word, const char *rest) {
  enum { SHORT_KEYWORD = 4 };
  Spelling spelling = {.typed = word};
  spelling_offer(&spelling, own->word);
  if (spelling.nearest && spelling.distance == 0)
    return true;
  if (!is_operand(loader, own->operand, rest))
    return false;
  if (own->elsewhere && strcmp(word, own->elsewhere) == 0)
    return true;
  return spelling.nearest && spelling.distance == 1 &&
         (*rest || strlen(own->word) > SHORT_KEYWORD || !word[strspn(word, own->word)]);
}

void advise_on_command(Loader *loader, const Statement *command) {
  const char *source = command->text->line.source;
  size_t length = strcspn(source, " \t");
  const char *word = arena_substring(&loader->arena, source, length);
  const char *rest = source + length + strspn(source + length, " \t");
  if (strcmp(word, "wait") == 0) {
    if ((isdigit((unsigned char)*rest) || *rest == '$') && is_first_mention(loader->yarn, "command", word))
      report_warning(
          loader, command->place,
          "`<<%.200s>>` does not wait, but goes to the game as a command; give it a plain number of "
          "seconds, as in `<<wait 2>>` or `<<wait {$pause}>>`",
          source);
    return;
  }
  for (const OwnCommand *own = OWN_COMMANDS; own < OWN_COMMANDS + LENGTH_OF(OWN_COMMANDS); own++)
    if (strcmp(word, own->word) != 0 && is_meant(loader, own, word, rest) &&
        is_first_mention(loader->yarn, "command", word))
      report_warning(loader, command->place,
                     "`%s` is not Yarn's, so it goes to the game as a command; did you mean `%s`?", word,
                     own->word);
}
