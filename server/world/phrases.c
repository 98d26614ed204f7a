#include "server/world/phrases.h"

const Phrase PHRASES[] = {
    {"look", "look"},
    {"examine", "examine"},
    {"inventory", "inventory"},
    {"talk_to", "talk to"},
    {"bye", "bye"},
    {"next", "next"},
    {"choose", "choose"},
    {"agree", "yes"},
    {"decline", "no"},
    {"say", "say"},
    {"wait", "wait"},
    {"stop", "stop"},
    {"help", "help"},
    {"north", "north"},
    {"northeast", "northeast"},
    {"east", "east"},
    {"southeast", "southeast"},
    {"south", "south"},
    {"southwest", "southwest"},
    {"west", "west"},
    {"northwest", "northwest"},
    {"you_are_in", "You are in $what."},
    {"you_are_at", "You are at $what."},
    {"you_are", "You are $what."},
    {"this_is", "This is $what."},
    {"you_see", "You see $what."},
    {"you_carry", "You carry $what."},
    {"you_carry_nothing", "You carry nothing."},
    {"it_holds", "It holds $what."},
    {"and_more", "$what and more"},
    {"you_can", "You can: $what."},
    {"by_compass", "walk by compass (n, ne, e, …)"},
    {"verbs_here", "In this world: $what."},
    {"verbs_anywhere", "Anywhere: $what."},
    {"which", "Which do you mean: $what?"},
    {"or", "or"},
    {"another", "another"},
    {"not_understood", "I don't understand that. Type `help` for the commands."},
    {"did_you_mean", "I don't understand that. Did you mean `$what`?"},
    {"name_something", "Name someone or something after `$what`."},
    {"not_here", "You see no \"$what\" here."},
    {"not_with_that", "You cannot do that with \"$what\"."},
    {"nothing_fits", "There is nothing to do that with."},
    {"nothing_found", "You find nothing."},
    {"too_vague", "That could mean too many things. Name each of them."},
    {"too_many_refused", "Too many of your commands were refused. Give one at a time for now."},
    {"out_of_sight", "You cannot see that from here."},
    {"not_now", "You cannot do that now."},
    {"it_needs", "You cannot do that now: it needs $what."},
    {"blocked", "The way is blocked."},
    {"cannot_move", "You cannot move."},
    {"no_way", "There is no way there."},
    {"out_of_reach", "It is out of reach."},
    {"no_compass", "There is no compass to go by here. Type `look` for the ways that there are."},
    {"gone", "It is gone."},
    {"stopped", "You stopped."},
    {"too_late", "What it waited for did not happen in time."},
    {"no_answer", "There is no answer."},
    {"not_to_yourself", "You cannot talk to yourself."},
    {"away", "That one is not here to talk to."},
    {"busy", "That one is busy with someone else."},
    {"not_talking", "You are not talking to anyone."},
    {"nothing_to_choose", "There is nothing to choose."},
    {"no_such_choice", "There is no choice with that number."},
    {"no_such_name", "There is no such choice."},
    {"nothing_to_skip", "There is no line that you can skip."},
    {"timed_out", "The conversation is over."},
    {"choice_lapsed", "That is no longer possible."},
    {"someone", "Someone"},
    {"invitation", "$what asks you to join in"},
    {"yes_or_no", "Answer yes or no."},
    {"engine_failed", "The host says that it failed."},
    {"engine_too_late", "The host did not report it in time."},
    {"not_asked", "Nobody has asked you anything."},
    {"no_partner", "There is nobody to do it with."},
    {"declined", "The other will not join in."},
    {"broken_off", "The other has broken off."},
    {"unanswered", "No answer came in time."},
    {"removed", "You are not in this world any more. Type `join` to start again."},
    {0},
};

const char *phrase_in(const World *world, uint32_t language, const char *english) {
  const char *const *by_language = names_get(&world->phrases_by_english, english);
  return by_language ? by_language[language] : english;
}

void phrase_fill(Buffer *out, const World *world, uint32_t language, const char *english, const char *what) {
  const char *rest = phrase_in(world, language, english);
  for (const char *blank; (blank = strstr(rest, PHRASE_BLANK)); rest = blank + strlen(PHRASE_BLANK))
    buffer_format(out, "%.*s%s", (int)(blank - rest), rest, what);
  buffer_add(out, rest);
}

const char *const *phrase_everywhere(Arena *arena, const World *world, const char *english,
                                     const char *what) {
  const char **strings = ARENA_ARRAY(arena, const char *, world->schema->languages.count);
  Buffer filled = {0};
  for (uint32_t language = 0; language < world->schema->languages.count; language++) {
    buffer_truncate(&filled, 0);
    if (what)
      phrase_fill(&filled, world, language, english, what);
    strings[language] =
        what ? arena_string(arena, buffer_string(&filled)) : phrase_in(world, language, english);
  }
  buffer_free(&filled);
  return strings;
}
