// Keeps a dialogue's place when an edit adds, removes or rewords its lines.
#include "server/dialogue/internal.h"

static uint64_t add_source(uint64_t hash, const Expr *expr) {
  return hash_combine(hash, hash_bytes(expr->source, expr->source_length));
}

// A line that waits is known by what it waits for, since that must not be skipped.
static int64_t fingerprint(const Line *line) {
  uint64_t hash = 0;
  EACH(condition, line->until)
    hash = add_source(hash, condition->expr);
  if (!line->until.count && line->variants.count)
    EACH(piece, line->variants.items[0].text)
      hash = piece->expr ? add_source(hash, piece->expr) : hash_combine(hash, hash_string(piece->literal));
  return (uint32_t)hash;
}

void bookmark_save(Buffer *out, const Play *play) {
  Lines lines = play_dialogue(play)->lines[0];
  uint32_t first = play->beat == BEAT_QUEUED ? lines.count : play->line;
  pack_array(out, lines.count - first);
  for (uint32_t i = first; i < lines.count; i++)
    pack_int(out, fingerprint(&lines.items[i]));
}

// Of lines that are alike, the closest to `near`. -1 if there is none.
static int64_t find_line(Lines lines, int64_t wanted, int64_t near) {
  int64_t found = -1;
  for (int64_t i = 0; i < lines.count; i++)
    if (fingerprint(&lines.items[i]) == wanted && (found < 0 || llabs(i - near) < llabs(found - near)))
      found = i;
  return found;
}

static void begin_afresh(Play *play) {
  play->beat = BEAT_LEAD_IN;
  play->until_met = false;
  play->span = play->spread = 0;
}

void bookmark_find(Play *play, const Packed *bookmark) {
  Lines lines = play_dialogue(play)->lines[0];
  // Once its lines are over, new ones are not said.
  if (play->beat == BEAT_CHOOSING) {
    play->line = lines.count;
    return;
  }
  // The first line to survive shows where the others were.
  for (uint32_t ahead = 0; ahead < packed_count(bookmark); ahead++) {
    int64_t found = find_line(lines, packed_int(packed_item(bookmark, ahead)), (int64_t)play->line + ahead);
    if (found < 0)
      continue;
    int64_t kept = GREATER(found - ahead, LESSER(found, (int64_t)play->line));
    bool is_deleted = ahead && kept == found;
    play->line = (uint32_t)kept;
    if (is_deleted)
      begin_afresh(play);
    return;
  }
}
