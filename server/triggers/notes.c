#include "server/triggers/notes.h"

static uint32_t count_before(const Notes *notes, uint64_t heading) {
  ARRAY_RANK(before, *notes, page, page->heading < heading);
  return before;
}

static Page *find_page(const Notes *notes, uint64_t heading) {
  uint32_t index = count_before(notes, heading);
  return index < notes->count && notes->items[index].heading == heading ? &notes->items[index] : NULL;
}

const Map *notes_under(const Notes *notes, uint64_t heading) {
  static const Map empty;
  const Page *page = find_page(notes, heading);
  return page ? &page->by_key : &empty;
}

Value notes_get(const Notes *notes, uint64_t heading, uint64_t key) {
  return (Value)map_get(notes_under(notes, heading), key);
}

void notes_replace(Notes *notes, uint64_t heading, Map by_key) {
  uint32_t index = count_before(notes, heading);
  if (find_page(notes, heading)) {
    map_free(&notes->items[index].by_key);
    ARRAY_REMOVE(*notes, index);
  }
  if (by_key.count)
    ARRAY_INSERT(*notes, index, (Page){heading, by_key});
  else
    map_free(&by_key);
}

void notes_put(Notes *notes, uint64_t heading, uint64_t key, Value value) {
  Page *page = find_page(notes, heading);
  Map fresh = {0};
  Map *by_key = page ? &page->by_key : &fresh;
  map_put(by_key, key, (uint32_t)value);
  if (!page || !by_key->count)
    notes_replace(notes, heading, fresh);
}

void notes_free(Notes *notes) {
  EACH(page, *notes)
    map_free(&page->by_key);
  ARRAY_FREE(*notes);
}
