#include "server/planner/impasses.h"

enum { ROUTES_IN_SUMMARY = 4 };

Impasses impasses_begin(Planner *planner) {
  arena_reset(&planner->results);
  factors_free(&planner->factors);
  return (Impasses){.planner = planner};
}

static bool is_new(Impasses *impasses, uint64_t key) {
  bool is_told = map_get(&impasses->told, key);
  map_put(&impasses->told, key, true);
  return !is_told;
}

static void add_plain_verdict(const NeedWriter *writer, const UnmetNeed *link, ImpasseType type) {
  Buffer *out = &writer->planner->text;
  const PlanRequest *request = writer->request;
  if (type == IMPASSE_SHORTAGE)
    buffer_add(out, ", but it runs out");
  else if (type == IMPASSE_NO_ORDER)
    buffer_add(out, ", which no order of steps meets");
  else
    buffer_format(out, ", which no action of %s can %s", state_name(request->view->state, request->actor),
                  link->need.is_of_way ? "bring about" : "meet");
}

// What follows the last link. Returns whether it says more than that the actor cannot meet the need.
static bool add_verdict(const NeedWriter *writer, const ChainLink *root, ImpasseType type, Factors *factors) {
  Buffer *out = &writer->planner->text;
  const UnmetNeed *link = &root->unmet;
  bool is_for_author = writer->request->is_for_author;
  if (type == IMPASSE_CIRCLE) {
    buffer_format(out, ", which in turn needs %s: the needs go round in a circle", root->step);
    return true;
  }
  bool lacks_way = link->need.is_of_way && !is_of_barrier(&link->need);
  if (factors->count && (lacking_parameter(link) || lacks_way))
    return false;
  if (is_for_author && remedies_add_bound(writer, link, factors))
    return true;
  add_plain_verdict(writer, link, type);
  size_t plain = out->size;
  if (is_for_author)
    remedies_add_own(writer, link, factors);
  if (is_for_author && remedies_add_others(writer, link, factors))
    buffer_add(out, type == IMPASSE_SHORTAGE ? " may bring more" : " may");
  return type != IMPASSE_NO_ACTION || out->size > plain;
}

// Of a route that begins as an earlier one does, only the rest is told.
static void add_lines(Impasses *impasses, const ChainLink *root, const char *ending) {
  Arena *arena = &impasses->planner->results;
  ARRAY(const ChainLink *) links = {0};
  for (const ChainLink *link = root; link; link = link->earlier)
    ARRAY_PUSH(links, link);
  bool is_joined = !impasses->count;
  uint64_t way = 0;
  for (uint32_t i = links.count; i-- > 0;) {
    const ChainLink *link = links.items[i];
    way = hash_combine(hash_combine(way, hash_string(link->step)), hash_string(link->need));
    if (!is_new(impasses, way) && i)
      continue;
    const char *joint = is_joined       ? ""
                        : link->earlier ? arena_format(arena, "also for %s: ", link->earlier->need)
                                        : "also: ";
    ARRAY_PUSH(impasses->lines,
               arena_format(arena, "%s%s needs %s%s", joint, link->step, link->need, i ? "" : ending));
    is_joined = true;
  }
  ARRAY_FREE(links);
}

static void add_to_summary(Impasses *impasses, const ChainLink *root, const char *verdict) {
  Buffer *summary = &impasses->summary;
  if (impasses->count < ROUTES_IN_SUMMARY)
    buffer_format(summary, "%s%s needs %s%s", summary->size ? "; " : "", root->step, root->need, verdict);
  else if (impasses->count == ROUTES_IN_SUMMARY)
    buffer_add(summary, "; and so on");
}

void impasses_add(Impasses *impasses, const NeedWriter *writer, const ChainLink *root, ImpasseType type) {
  Planner *planner = impasses->planner;
  const Need *need = &root->unmet.need;
  uint64_t what = need->source ? (uintptr_t)need->source : hash_string(root->need);
  if (!is_new(impasses, hash_combine(hash_number((uintptr_t)root->unmet.action), what)))
    return;
  Factors factors = {.is_thorough = writer->request->is_for_author};
  add_root_factors(writer, root, &factors);
  factors_show(&planner->text, &factors, NULL, NULL);
  const char *shown = planner_take_text(planner);
  bool is_telling = add_verdict(writer, root, type, &factors);
  const char *verdict = planner_take_text(planner);
  add_lines(impasses, root, *shown ? arena_format(&planner->results, " (%s)%s", shown, verdict) : verdict);
  if (!impasses->count)
    impasses->sole_verdict = is_telling ? "" : verdict;
  add_to_summary(impasses, root, is_telling ? verdict : "");
  factors_add_all(&planner->factors, &factors);
  factors_free(&factors);
  impasses->count++;
}

static void set_result(const Impasses *impasses, PlanResult *result) {
  Planner *planner = impasses->planner;
  Arena *arena = &planner->results;
  factors_show(&planner->text, &planner->factors, NULL, NULL);
  const char *shown = planner_take_text(planner);
  result->factors = &planner->factors;
  result->impasse =
      arena_format(arena, "%s%s", impasses->summary.data, impasses->count == 1 ? impasses->sole_verdict : "");
  result->reason = *shown ? arena_format(arena, "%s, and %s", shown, result->impasse) : result->impasse;
  result->chain = (Chain){arena_copy(arena, impasses->lines.items, impasses->lines.count * sizeof(char *)),
                          impasses->lines.count};
}

bool impasses_end(Impasses *impasses, PlanResult *result) {
  if (impasses->count)
    set_result(impasses, result);
  map_free(&impasses->told);
  ARRAY_FREE(impasses->lines);
  buffer_free(&impasses->summary);
  return impasses->count;
}
