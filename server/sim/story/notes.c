#include "server/sim/story/notes.h"

static uint32_t count_before(const Notes *notes, uint64_t heading, uint64_t key) {
  uint32_t low = 0;
  uint32_t high = notes->count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    const Note *note = &notes->items[middle];
    if (note->heading != heading ? note->heading < heading : note->key < key)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool is_at(const Notes *notes, uint32_t index, uint64_t heading, uint64_t key) {
  return index < notes->count && notes->items[index].heading == heading && notes->items[index].key == key;
}

Value notes_get(const Notes *notes, uint64_t heading, uint64_t key) {
  uint32_t index = count_before(notes, heading, key);
  return is_at(notes, index, heading, key) ? notes->items[index].value : 0;
}

void notes_put(Notes *notes, uint64_t heading, uint64_t key, Value value) {
  uint32_t index = count_before(notes, heading, key);
  bool present = is_at(notes, index, heading, key);
  if (present && value)
    notes->items[index].value = value;
  else if (present)
    ARRAY_REMOVE(*notes, index);
  else if (value)
    ARRAY_INSERT(*notes, index, (Note){heading, key, value});
}

NoteRange notes_under(const Notes *notes, uint64_t heading) {
  uint32_t first = count_before(notes, heading, 0);
  uint32_t end = first;
  while (end < notes->count && notes->items[end].heading == heading)
    end++;
  return end > first ? (NoteRange){notes->items + first, end - first} : (NoteRange){0};
}

void notes_erase_up_to(Notes *notes, uint64_t heading, Value value) {
  uint32_t kept = count_before(notes, heading, 0);
  for (uint32_t i = kept; i < notes->count; i++)
    if (notes->items[i].heading != heading || notes->items[i].value > value)
      notes->items[kept++] = notes->items[i];
  notes->count = kept;
}
