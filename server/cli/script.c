#include "server/cli/script.h"

#include <ctype.h>

#include "proto/base/unicode.h"

typedef struct ScriptReader {
  CommandScript *script;
  const char *path;
  int64_t number;
  const char *line;
  Error *error;
} ScriptReader;

static bool refuse(const ScriptReader *reader, const char *at, const char *cause) {
  return error_set(reader->error, STATUS_BAD_INPUT, "%s:%d:%d: %s", reader->path, (int)reader->number,
                   (int)(at - reader->line) + 1, cause);
}

static char *skip_spaces(char *at) {
  for (;;) {
    if (strncmp(at, "\u00A0", 2) == 0)
      at += 2;
    else if (isspace((unsigned char)*at))
      at++;
    else
      return at;
  }
}

// In chat, `#1` is not a comment.
static void cut_comment(char *command) {
  bool is_chat = command_after(command, "say");
  bool quoted = false;
  char *end = command;
  for (; *end; end++) {
    quoted ^= *end == '"';
    bool begins_word = end == command || isspace((unsigned char)end[-1]);
    if (*end == '#' && !quoted && begins_word && (!is_chat || !end[1] || isspace((unsigned char)end[1])))
      break;
  }
  while (end > command && isspace((unsigned char)end[-1]))
    end--;
  *end = 0;
}

static bool read_line(ScriptReader *reader, char *line, size_t size) {
  reader->line = line;
  if (strlen(line) != size || !unicode_valid(line, size))
    return refuse(reader, line, "this is not UTF-8 text; save the script as UTF-8");
  char *start = skip_spaces(line);
  if (!*start || *start == '#')
    return true;
  char *after_tick;
  long long tick = strtoll(start, &after_tick, 10);
  char *who = skip_spaces(after_tick);
  if (after_tick == start || tick < 0 || tick > INT32_MAX || (who == after_tick && *who))
    return refuse(reader, start, "a line begins with its tick, a whole number, as in `0 ann join`");
  char *after_who = who + strcspn(who, " \t");
  char *command = skip_spaces(after_who);
  cut_comment(command);
  if (!*command)
    return refuse(reader, command, "a line is `TICK WHO COMMAND`, and this one has no command");
  if (strlen(command) > MAX_COMMAND_BYTES)
    return refuse(reader, command,
                  arena_format(&reader->script->arena, "a command has at most %d bytes", MAX_COMMAND_BYTES));
  *after_who = 0;
  ARRAY_PUSH(reader->script->lines,
             (ScriptLine){(Tick)tick, {who, command, reader->number, .trusted = true}});
  return true;
}

static int compare_lines(const void *a, const void *b) {
  const ScriptLine *first = a;
  const ScriptLine *second = b;
  return first->tick != second->tick ? COMPARE(first->tick, second->tick)
                                     : COMPARE(first->command.id, second->command.id);
}

// Every line gets the name as it was written on joining, whatever its own letter case.
static bool resolve_names(CommandScript *script, const char *path, Error *error) {
  Names joined = {0};
  names_put(&joined, "host", "host");
  Buffer folded = {0};
  bool resolved = true;
  for (uint32_t i = 0; i < script->lines.count && resolved; i++) {
    Command *command = &script->lines.items[i].command;
    buffer_truncate(&folded, 0);
    unicode_fold(&folded, command->who);
    if (!names_get(&joined, buffer_string(&folded)) && command_after(command->text, "join"))
      names_put(&joined, arena_string(&script->arena, buffer_string(&folded)), command->who);
    const char *name = names_get(&joined, buffer_string(&folded));
    if (!name)
      resolved =
          error_set(error, STATUS_BAD_INPUT,
                    "%s:%d:1: `%s` has not joined by this tick; add `0 %s join`, or did you mean `%s`?", path,
                    (int)command->id, command->who, command->who,
                    names_nearest(&joined, command->who) ? names_nearest(&joined, command->who) : "host");
    command->who = name;
  }
  buffer_free(&folded);
  names_free(&joined);
  return resolved;
}

bool script_parse(CommandScript *script, const char *path, const char *text, size_t size, Error *error) {
  ScriptReader reader = {script, path, .error = error};
  char *line = arena_substring(&script->arena, text, size);
  const char *last = line + size;
  if (strncmp(line, "\uFEFF", 3) == 0)
    line += 3;
  while (line < last) {
    char *end = line;
    while (end < last && *end != '\n' && *end != '\r')
      end++;
    char *next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    *end = 0;
    reader.number++;
    if (!read_line(&reader, line, (size_t)(end - line)))
      return false;
    line = next;
  }
  ARRAY_SORT(script->lines, compare_lines);
  return resolve_names(script, path, error);
}

void script_free(CommandScript *script) {
  ARRAY_FREE(script->lines);
  arena_free(&script->arena);
}
