#include "server/session/edits/losses.h"

static LossLine *line_of(Losses *losses, Loss loss) {
  uint64_t key = hash_combine(hash_combine(hash_string(loss.what), loss.field ? hash_string(loss.field) : 0),
                              loss.group);
  if (!map_get(&losses->lines_by_key, key)) {
    ARRAY_PUSH(losses->lines, (LossLine){.first = loss});
    map_put(&losses->lines_by_key, key, losses->lines.count);
  }
  return &losses->lines.items[map_get(&losses->lines_by_key, key) - 1];
}

bool losses_add(Losses *losses, Loss loss) {
  LossLine *line = line_of(losses, loss);
  line->count++;
  losses->count++;
  if (!loss.is_played)
    return false;
  losses->played_count++;
  if (line->played_count++)
    return false;
  line->first_played = loss.subject;
  return true;
}

void losses_hint(Losses *losses, Loss loss, const char *successor, const char *former_name) {
  if (!successor)
    return;
  bool is_story = loss.field && strncmp(loss.field, "story.", strlen("story.")) == 0;
  line_of(losses, loss)->hint = arena_format(
      &losses->arena, "if `%s` is now `%s`, give that `was: %s`%s", former_name, successor, former_name,
      is_story ? " in YAML, where a Yarn variable is restated under `story` in the player's `fields`" : "");
}

void losses_list(const Losses *losses, bool only_played, Buffer *out) {
  EACH(line, losses->lines) {
    uint32_t count = only_played ? line->played_count : line->count;
    if (!count)
      continue;
    buffer_add(out, only_played ? line->first_played : line->first.subject);
    if (line->first.field)
      buffer_format(out, ".%s", line->first.field);
    if (count > 1)
      buffer_format(out, " (and %u more)", count - 1);
    buffer_format(out, " %s", line->first.what);
    if (only_played && line->hint)
      buffer_format(out, "; %s", line->hint);
    buffer_add(out, "\n");
  }
}

void losses_free(Losses *losses) {
  ARRAY_FREE(losses->lines);
  map_free(&losses->lines_by_key);
  arena_free(&losses->arena);
}
