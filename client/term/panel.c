#include "client/term/panel.h"

#include "proto/base/names.h"
#include "proto/model/number.h"

enum { MAX_ROWS = 100, MAX_SECTIONS = 100, MAX_MEMBERS = 30, MAX_BUSY = 12, LEAST_FULL_BAR = 10 };

bool area_holds(TroupeArea area, int32_t x, int32_t y) {
  return x >= area.x && y >= area.y && x - area.x < area.width && y - area.y < area.height;
}

const char *glyph_of(const TroupeInfo *info) {
  return *info->glyph ? info->glyph : info->kind;
}

static void drop_empty_section(Panel *panel) {
  if (panel->sections.count && !ARRAY_LAST(panel->sections).rows.count)
    panel->sections.count--;
}

static void begin(Panel *panel, const char *heading) {
  drop_empty_section(panel);
  ARRAY_PUSH(panel->sections, (Section){.heading = heading});
}

// Counts the row as left out if there is no room.
static bool has_room(Panel *panel) {
  Section *section = &ARRAY_LAST(panel->sections);
  section->omitted += section->rows.count == MAX_ROWS;
  return section->rows.count < MAX_ROWS;
}

static void add(Panel *panel, PanelRow row) {
  row.glyph = row.glyph ? row.glyph : "";
  row.color = row.color ? row.color : "";
  if (has_room(panel))
    ARRAY_PUSH(ARRAY_LAST(panel->sections).rows, row);
}

static const char *spaced(Panel *panel, const char *name) {
  char *words = arena_string(&panel->arena, name);
  for (char *at = words; (at = strpbrk(at, "_."));)
    *at = ' ';
  return words;
}

static const char *number_text(Panel *panel, float real) {
  Buffer shown = {0};
  number_show_rounded(&shown, real);
  const char *text = arena_string(&panel->arena, shown.data);
  buffer_free(&shown);
  return text;
}

static const char *value_text(Panel *panel, TroupeValue value) {
  TroupeInfo info;
  switch (value.type) {
  case TROUPE_BOOL:
    return value.number ? "yes" : "";
  case TROUPE_INT:
    return arena_format(&panel->arena, "%d", value.number);
  case TROUPE_NUMBER:
    return number_text(panel, value.real);
  case TROUPE_WORD:
    return spaced(panel, value.text);
  case TROUPE_ENTITY:
    return troupe_info(panel->app->client, value.number, &info) ? info.title : "";
  case TROUPE_POSITION:
    return arena_format(&panel->arena, "%d, %d", value.x, value.y);
  default:
    return value.text;
  }
}

// "" if there is nothing to say.
static const char *field_text(Panel *panel, TroupeEntity entity, const TroupeField *field) {
  const TroupeClient *client = panel->app->client;
  if (field->shape == TROUPE_SINGLE)
    return value_text(panel, troupe_get(client, entity, field->name));
  Buffer list = {0};
  TroupeValue key;
  TroupeValue value;
  for (size_t i = 0; i < MAX_MEMBERS && troupe_member(client, entity, field->name, i, &key, &value); i++) {
    const char *member = value_text(panel, key);
    if (*member)
      buffer_format(&list, "%s%s", list.size ? ", " : "", member);
    if (*member && field->shape == TROUPE_TABLE)
      buffer_format(&list, " %s", value_text(panel, value));
  }
  if (troupe_member(client, entity, field->name, MAX_MEMBERS, &key, &value))
    buffer_add(&list, list.size ? ", …" : "…");
  const char *text = arena_string(&panel->arena, buffer_string(&list));
  buffer_free(&list);
  return text;
}

static bool in_group(const char *name, const char *group) {
  return strncmp(name, group, strlen(group)) == 0;
}

static bool is_number(const TroupeField *field) {
  return field->shape == TROUPE_SINGLE && (field->type == TROUPE_INT || field->type == TROUPE_NUMBER);
}

// A number and its bounds, of either type.
typedef struct Gauge {
  double value;
  double least; // 0 if it has none
  double most;
  bool has_most;
} Gauge;

static Gauge gauge_of(const TroupeClient *client, TroupeEntity entity, const TroupeField *field) {
  TroupeValue value = troupe_get(client, entity, field->name);
  if (field->type == TROUPE_NUMBER)
    return (Gauge){value.real, field->real_min == -FLT_MAX ? 0 : field->real_min, field->real_max,
                   field->real_max != FLT_MAX};
  return (Gauge){value.number, field->min == INT32_MIN ? 0 : field->min, field->max, field->max != INT32_MAX};
}

static double greatest_in_group(const TroupeClient *client, TroupeEntity entity, const char *group) {
  double greatest = LEAST_FULL_BAR;
  TroupeField field;
  for (size_t i = 0; troupe_field(client, entity, i, &field); i++) {
    Gauge gauge = gauge_of(client, entity, &field);
    if (in_group(field.name, group) && is_number(&field) && !gauge.has_most)
      greatest = GREATER(greatest, gauge.value);
  }
  return greatest;
}

// `group` is "mood.", "memories.", or "" for all the other fields. A number with an upper bound gets a bar.
// In a group, so do the other numbers, scaled to the greatest of them.
static void add_fields(Panel *panel, TroupeEntity entity, const char *group) {
  const TroupeClient *client = panel->app->client;
  double greatest = greatest_in_group(client, entity, group);
  TroupeField field;
  for (size_t i = 0; troupe_field(client, entity, i, &field); i++) {
    bool grouped = in_group(field.name, "mood.") || in_group(field.name, "memories.");
    if (*group ? !in_group(field.name, group) : grouped)
      continue;
    const char *leaf = strrchr(field.name, '.');
    PanelRow row = {.label = spaced(panel, leaf ? leaf + 1 : field.name),
                    .value = field_text(panel, entity, &field)};
    if (is_number(&field)) {
      Gauge gauge = gauge_of(client, entity, &field);
      if (gauge.value == 0 && !gauge.has_most && strcmp(group, "memories.") == 0)
        continue; // what has not been met yet is not given away
      double range = (gauge.has_most ? gauge.most : greatest) - gauge.least;
      row.has_bar = (gauge.has_most || grouped) && range > 0;
      row.fill = row.has_bar ? GREATER((gauge.value - gauge.least) / range, 0) : 0;
    }
    if (*row.value)
      add(panel, row);
  }
}

static void add_contents(Panel *panel, TroupeEntity holder, TroupeEntity except) {
  TroupeClient *client = panel->app->client;
  TroupeInfo info;
  for (TroupeEntity entity = 0; (entity = troupe_next(client, entity));)
    if (troupe_holder(client, entity) == holder && entity != except && has_room(panel) &&
        troupe_info(client, entity, &info) && !info.away)
      add(panel, (PanelRow){.color = info.color, .label = info.title, .value = spaced(panel, info.doing)});
}

static void add_room(Panel *panel, const TroupeInfo *room, TroupeEntity subject) {
  begin(panel, room->title);
  add_fields(panel, room->id, "");
  begin(panel, panel->sections.count && ARRAY_LAST(panel->sections).rows.count ? "here" : room->title);
  add_contents(panel, room->id, subject);
}

static void add_subject(Panel *panel, const TroupeInfo *subject) {
  begin(panel, subject->title);
  if (subject->on_map)
    add(panel,
        (PanelRow){.label = "at", .value = arena_format(&panel->arena, "%d, %d", subject->x, subject->y)});
  if (*subject->doing)
    add(panel, (PanelRow){.label = "doing", .value = spaced(panel, subject->doing)});
  add_fields(panel, subject->id, "");
  begin(panel, "carrying");
  add_contents(panel, subject->id, 0);
  begin(panel, "mood");
  add_fields(panel, subject->id, "mood.");
  begin(panel, "memories");
  add_fields(panel, subject->id, "memories.");
}

// For spectators: lists the entities that contain others. `held` picks those that are themselves inside
// something, or those that are not.
static void add_holders(Panel *panel, bool held) {
  TroupeClient *client = panel->app->client;
  Map seen = {0};
  for (TroupeEntity entity = 0; (entity = troupe_next(client, entity));) {
    TroupeEntity holder = troupe_holder(client, entity);
    TroupeInfo room;
    if (!holder || map_get(&seen, (uint64_t)holder) || !troupe_info(client, holder, &room) || room.on_map ||
        room.away || (room.at != 0) != held)
      continue;
    map_put(&seen, (uint64_t)holder, 1);
    if (seen.count > MAX_SECTIONS)
      continue;
    begin(panel, room.title);
    add_contents(panel, holder, 0);
  }
  if (seen.count > MAX_SECTIONS) {
    begin(panel, "not shown");
    add(panel, (PanelRow){.label = held ? "holders" : "places",
                          .value = arena_format(&panel->arena, "%zu", (size_t)seen.count - MAX_SECTIONS)});
  }
  map_free(&seen);
}

typedef struct LegendGroup {
  TroupeInfo first;
  uint32_t count;
} LegendGroup;

static const char *numbers_of(Panel *panel, TroupeEntity entity) {
  const char *text = "";
  TroupeField field;
  for (size_t i = 0; troupe_field(panel->app->client, entity, i, &field); i++)
    if (is_number(&field) && !strchr(field.name, '.'))
      text = arena_format(&panel->arena, "%s%s%s %s", text, *text ? ", " : "", spaced(panel, field.name),
                          field_text(panel, entity, &field));
  return text;
}

// The map's legend. One of a kind is shown by its title, with its numbers.
static void add_legend(Panel *panel, const Names *groups) {
  begin(panel, "in view");
  EACH(entry, groups->entries) {
    const LegendGroup *group = entry->value;
    PanelRow row = {.glyph = glyph_of(&group->first), .color = group->first.color};
    row.label = group->count > 1 ? spaced(panel, group->first.kind) : group->first.title;
    row.value = group->count > 1 ? arena_format(&panel->arena, "%u", group->count)
                                 : numbers_of(panel, group->first.id);
    add(panel, row);
  }
}

static void add_surroundings(Panel *panel, TroupeArea area, TroupeEntity subject) {
  TroupeClient *client = panel->app->client;
  Names groups = {0};
  ARRAY(TroupeInfo) busy = {0};
  uint32_t busy_count = 0;
  TroupeInfo info;
  for (TroupeEntity entity = 0; (entity = troupe_next(client, entity));) {
    if (entity == subject || !troupe_position(client, entity, &info.x, &info.y) ||
        !area_holds(area, info.x, info.y) || !troupe_info(client, entity, &info) || info.away)
      continue;
    LegendGroup *group = names_get(&groups, info.kind);
    if (!group) {
      group = arena_copy(&panel->arena, &(LegendGroup){.first = info}, sizeof *group);
      names_put(&groups, info.kind, group);
    }
    group->count++;
    if (*info.doing && busy_count++ < MAX_BUSY)
      ARRAY_PUSH(busy, info);
  }
  add_legend(panel, &groups);
  begin(panel, "busy");
  EACH(one, busy)
    add(panel, (PanelRow){.glyph = glyph_of(one),
                          .color = one->color,
                          .label = one->title,
                          .value = spaced(panel, one->doing)});
  ARRAY_LAST(panel->sections).omitted = busy_count - busy.count;
  ARRAY_FREE(busy);
  names_free(&groups);
}

Panel panel_build(App *app, TroupeArea area) {
  Panel panel = {.app = app};
  TroupeInfo subject = {0};
  TroupeInfo other;
  bool has_subject = troupe_info(app->client, app_subject(app), &subject);
  bool in_room = has_subject && troupe_info(app->client, subject.at, &other);
  if (in_room)
    add_room(&panel, &other, subject.id);
  if (has_subject)
    add_subject(&panel, &subject);
  if (troupe_info(app->client, TROUPE_WORLD, &other)) {
    begin(&panel, other.title);
    add_fields(&panel, TROUPE_WORLD, "");
  }
  if (!in_room)
    add_surroundings(&panel, area, subject.id);
  if (!has_subject) {
    add_holders(&panel, false);
    add_holders(&panel, true);
  }
  drop_empty_section(&panel);
  return panel;
}

void panel_print(const Panel *panel) {
  Buffer line = {0};
  EACH(section, panel->sections) {
    buffer_truncate(&line, 0);
    buffer_format(&line, "%s: ", section->heading);
    EACH(row, section->rows)
      buffer_format(&line, "%s%s%s%s", row == section->rows.items ? "" : "; ", row->label,
                    *row->value ? ": " : "", row->value);
    if (section->omitted)
      buffer_format(&line, "; and %u more", section->omitted);
    app_show(panel->app, LINE_NARRATION, "", line.data);
  }
  buffer_free(&line);
}

void panel_free(Panel *panel) {
  EACH(section, panel->sections)
    ARRAY_FREE(section->rows);
  ARRAY_FREE(panel->sections);
  arena_free(&panel->arena);
}
