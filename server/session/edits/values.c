// Merges an entity's fields, cell by cell.
#include "server/session/edits/carry.h"

// A field of one entity, before and after.
typedef struct FieldMerge {
  Carry *carry;
  Transit *transit;
  const Field *origin;
  const Field *field;
} FieldMerge;

static bool is_place(const Field *field) {
  return field->index == FIELD_AT || field->index == FIELD_POS;
}

static bool is_kept_by_engine(const Field *field) {
  return (field->index >= FIELD_DOING && field->index < BUILTIN_FIELD_COUNT) || field_is_of_minds(field);
}

// Without the old files, nothing is known to be as they began it.
static bool is_start(const Carry *carry, Value value, Value start) {
  return carry->renames->knows_old_files && value == start;
}

// `old_starts` are the entity's.
static bool is_played(Carry *carry, const Record *old, const Blueprint *from, const Field *field) {
  if (field->shape == SHAPE_SINGLE)
    return old->values[field->offset] != carry->old_starts.items[field->offset];
  const Pairs *cells = record_pairs(carry->old_state, old, field);
  find_start_cells(carry->old_world, from, carry->old_named, field, &carry->old_cells);
  EACH(cell, *cells)
    if (pairs_get(&carry->old_cells, cell->key) != cell->value)
      return true;
  EACH(start, carry->old_cells)
    if (!pairs_get(cells, start->key))
      return true;
  return false;
}

bool is_changed_by_play(Carry *carry, const Record *old, const Blueprint *from, bool with_position) {
  find_start_values(carry->old_world, from, carry->old_named, &carry->old_starts);
  EACH(field, old->kind->fields) {
    uint16_t index = (*field)->index;
    bool counts = index != FIELD_DOING && (index != FIELD_POS || with_position);
    if (counts && is_played(carry, old, from, *field))
      return true;
  }
  return false;
}

// False if the type cannot hold it.
static bool translate(const FieldMerge *merge, Type old_type, Type type, Value *value) {
  Carry *carry = merge->carry;
  if (old_type.base == TYPE_INT && type.base == TYPE_NUMBER)
    *value = operator_apply(EXPR_WIDEN, *value, 0);
  if (type.base == TYPE_WORD)
    return rename_word(carry->renames, old_type, type, value);
  if (*value && type.base == TYPE_POSITION) {
    *value = aligned_neighbour(&carry->alignment, *value);
    return *value != NONE;
  }
  if (*value && type.base == TYPE_TEXT)
    *value = transfer_text(carry->transfer, merge->field, *value);
  if (!*value || type.base != TYPE_ENTITY)
    return true;
  // The engine's cells may outlast the entity, so its removal would not unsettle their owner.
  if (is_kept_by_engine(merge->field) || merge->field->seen_by == SEEN_BY_ENGINE)
    merge->transit->is_settled = false;
  const Record *record = state_record(carry->sim->state, *value);
  return record && kind_is(record->kind, type.kind);
}

static bool translate_cell(const FieldMerge *merge, Pair *cell) {
  return (!cell->key || translate(merge, merge->origin->key, merge->field->key, &cell->key)) &&
         translate(merge, merge->origin->type, merge->field->type, &cell->value);
}

// For a word that is gone; else NULL.
static const char *guess_word(const FieldMerge *merge, Type old_type, Type type, Value word) {
  if (type.base != TYPE_WORD)
    return NULL;
  const Pairing *words = renames_of_words(merge->carry->renames, old_type, type);
  int32_t old = pairing_find_old(words, merge->carry->old_world->schema->words.items[word]);
  return old != UNPAIRED && words->successors[old] == UNPAIRED
             ? pairing_guess(words, (uint32_t)old, NULL, NULL)
             : NULL;
}

static void hint_at_entity(Carry *carry, Loss loss, Type type, Entity entity) {
  const Record *old = type.base == TYPE_ENTITY ? state_record(carry->old_state, entity) : NULL;
  const Blueprint *from = old ? names_get(&carry->old_world->entities_by_name, old->name) : NULL;
  if (from && !state_record(carry->sim->state, entity))
    losses_hint(&carry->losses, loss, guess_successor(carry, from), old->name);
}

static void lose_cell(const FieldMerge *merge, Pair cell) {
  Carry *carry = merge->carry;
  const Field *field = merge->field;
  Loss loss = loss_of_field(merge->transit->old, merge->origin,
                            field->shape == SHAPE_SINGLE ? "starts anew: it can no longer hold its value"
                                                         : "loses what it can no longer hold",
                            true);
  if (!losses_add(&carry->losses, loss))
    return;
  hint_at_entity(carry, loss, merge->origin->key, cell.key);
  hint_at_entity(carry, loss, merge->origin->type, cell.value);
  const char *for_key = guess_word(merge, merge->origin->key, field->key, cell.key);
  const char *successor = for_key ? for_key : guess_word(merge, merge->origin->type, field->type, cell.value);
  if (successor)
    losses_hint(&carry->losses, loss, successor,
                carry->old_world->schema->words.items[for_key ? cell.key : cell.value]);
}

// Writes a cell that play has changed. False if it is lost.
static bool keep_cell(const FieldMerge *merge, Pair old) {
  const Field *field = merge->field;
  Pair cell = old;
  if (!translate_cell(merge, &cell)) {
    if (!is_kept_by_engine(field))
      lose_cell(merge, old);
    return false;
  }
  state_set(merge->carry->sim->state, merge->transit->record->id, field, cell.key, cell.value);
  if (cell.value < field->min || cell.value > field->max)
    losses_add(&merge->carry->losses,
               loss_of_field(merge->transit->old, merge->origin, "is brought within its new bounds", true));
  return true;
}

void empty_table(State *state, const Record *record, const Field *field) {
  for (const Pairs *cells; (cells = record_pairs(state, record, field))->count;)
    state_set(state, record->id, field, ARRAY_LAST(*cells).key, NONE);
}

static void start_field(Carry *carry, const Transit *transit, const Field *field) {
  State *state = carry->sim->state;
  if (field->shape == SHAPE_SINGLE) {
    state_set(state, transit->record->id, field, 0, carry->starts.items[field->offset]);
    return;
  }
  empty_table(state, transit->record, field);
  find_start_cells(carry->world, transit->to, carry->sim->named, field, &carry->cells);
  EACH(cell, carry->cells)
    state_set(state, transit->record->id, field, cell->key, cell->value);
}

// An author who edits a start and sees no change should learn why.
static void note_overruled_start(const FieldMerge *merge, Value old_start) {
  Carry *carry = merge->carry;
  const Field *field = merge->field;
  Value start = carry->starts.items[field->offset];
  if (!merge->transit->to->name || !carry->renames->knows_old_files ||
      start == merge->transit->record->values[field->offset])
    return;
  if (!translate(merge, merge->origin->type, field->type, &old_start) || old_start != start)
    losses_add(&carry->losses, loss_of_field(merge->transit->old, merge->origin,
                                             "keeps its value: its edited start is for new sessions", false));
}

static void merge_single(const FieldMerge *merge) {
  Carry *carry = merge->carry;
  Value value = merge->transit->old->values[merge->origin->offset];
  Value old_start = carry->old_starts.items[merge->origin->offset];
  if (!is_start(carry, value, old_start) && keep_cell(merge, (Pair){0, value}))
    note_overruled_start(merge, old_start);
  else
    start_field(carry, merge->transit, merge->field);
}

// A cell that play has cleared stays so.
static void clear_cell(const FieldMerge *merge, Value old_key) {
  Value key = old_key;
  if (translate(merge, merge->origin->key, merge->field->key, &key))
    state_set(merge->carry->sim->state, merge->transit->record->id, merge->field, key, NONE);
  else if (guess_word(merge, merge->origin->key, merge->field->key, old_key))
    lose_cell(merge, (Pair){old_key, NONE});
}

static void merge_cells(const FieldMerge *merge) {
  Carry *carry = merge->carry;
  const Pairs *cells = record_pairs(carry->old_state, merge->transit->old, merge->origin);
  if (carry->renames->knows_old_files)
    start_field(carry, merge->transit, merge->field);
  find_start_cells(carry->old_world, merge->transit->from, carry->old_named, merge->origin,
                   &carry->old_cells);
  EACH(start, carry->old_cells)
    if (!pairs_get(cells, start->key))
      clear_cell(merge, start->key);
  EACH(cell, *cells)
    if (!is_start(carry, cell->value, pairs_get(&carry->old_cells, cell->key)))
      keep_cell(merge, *cell);
}

static void merge_field(const FieldMerge *merge) {
  const Field *field = merge->field;
  if (field->index == FIELD_PLAYED || field->index == FIELD_MARKS)
    return;
  if (field->shape == SHAPE_SINGLE)
    merge_single(merge);
  else
    merge_cells(merge);
}

// An int that has become a number keeps its value.
static bool can_carry(const Field *origin, const Field *field) {
  if (origin->type.base != TYPE_INT || field->type.base != TYPE_NUMBER)
    return fields_are_alike(origin, field);
  Field widened = *origin;
  widened.type = field->type;
  return fields_are_alike(&widened, field);
}

static bool could_take_over(const void *context, uint32_t offset) {
  const FieldMerge *merge = context;
  return can_carry(merge->origin, merge->transit->record->kind->fields.items[offset]);
}

static void lose_field(Carry *carry, Transit *transit, const Pairing *fields, const Field *origin) {
  bool is_gone = fields->successors[origin->offset] == UNPAIRED;
  Loss loss =
      loss_of_field(transit->old, origin,
                    is_gone ? "is dropped: the field is gone" : "starts anew: the field has another type",
                    is_played(carry, transit->old, transit->from, origin));
  if (losses_add(&carry->losses, loss) && is_gone)
    losses_hint(
        &carry->losses, loss,
        pairing_guess(fields, origin->offset, could_take_over, &(FieldMerge){carry, transit, origin, NULL}),
        origin->name);
}

// Most fields hold nothing, before and after.
static bool is_blank(const Carry *carry, const Transit *transit, const Field *field, int32_t old_offset) {
  return field->shape == SHAPE_SINGLE && !carry->starts.items[field->offset] &&
         !transit->record->values[field->offset] &&
         (old_offset == UNPAIRED ||
          !(transit->old->values[old_offset] || carry->old_starts.items[old_offset])) &&
         field->min <= 0 && field->max >= 0;
}

static void merge_fields(Carry *carry, Transit *transit) {
  const Kind *old_kind = transit->old->kind;
  const Kind *kind = transit->record->kind;
  const Pairing *fields = renames_of_fields(carry->renames, old_kind, kind);
  find_start_values(carry->old_world, transit->from, carry->old_named, &carry->old_starts);
  EACH(field, kind->fields) {
    int32_t offset = fields->origins[(*field)->offset];
    if (is_place(*field) || is_blank(carry, transit, *field, offset))
      continue;
    if (offset != UNPAIRED && can_carry(old_kind->fields.items[offset], *field))
      merge_field(&(FieldMerge){carry, transit, old_kind->fields.items[offset], *field});
    else
      start_field(carry, transit, *field);
  }
  EACH(origin, old_kind->fields) {
    int32_t offset = fields->successors[(*origin)->offset];
    if ((offset == UNPAIRED || !can_carry(*origin, kind->fields.items[offset])) &&
        !is_kept_by_engine(*origin))
      lose_field(carry, transit, fields, *origin);
  }
}

void carry_values(Carry *carry, Transit *transit) {
  state_set(carry->sim->state, transit->record->id, schema_builtin(carry->world->schema, FIELD_AT), 0,
            transit->place.at);
  find_start_values(carry->world, transit->to, carry->sim->named, &carry->starts);
  if (transit->old) {
    merge_fields(carry, transit);
    return;
  }
  EACH(field, transit->record->kind->fields)
    if (!is_place(*field))
      start_field(carry, transit, *field);
}
