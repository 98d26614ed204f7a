// A dialogue that only a `then` leads to may use the parameters of the one before it. It gets just
// those that it names, since each one makes `once` and `cooldown` count per value.
#include "server/load/compile/compile.h"
#include "server/load/yarn/yarn.h"

// With `bracketed`, it stops at the bracket that closes the first.
static bool code_mentions(const char *code, const char *name, bool bracketed) {
  int depth = 0;
  bool is_member = false;
  for (Token token = token_at(code); token.type != TOKEN_END; token = token_at(token.span.end)) {
    if (token.type == TOKEN_NAME && !is_member &&
        span_is((Span){token.span.start, name_end(token.span.start)}, name))
      return true;
    is_member = span_is(token.span, ".");
    depth += span_is(token.span, "(") - span_is(token.span, ")");
    if (bracketed && !depth)
      break;
  }
  return false;
}

static bool prose_mentions(const char *text, const char *name) {
  for (const char *at = strchr(text, '$'); at; at = strchr(at + 1, '$'))
    if (at[1] == '(' ? code_mentions(at + 1, name, true) : span_is((Span){at + 1, name_end(at + 1)}, name))
      return true;
  return false;
}

static bool has_key(const Node *node, const char *key) {
  return node->key && strcmp(node->key, key) == 0;
}

static bool mentions(const Node *node, const char *name, bool is_prose) {
  if (!node || has_key(node, "then") || has_key(node, "for") || has_key(node, "set"))
    return false;
  if (has_key(node, "lines") || has_key(node, "text"))
    is_prose = true;
  else if (has_key(node, "until") || has_key(node, "speaker") || has_key(node, "when") ||
           has_key(node, "effects"))
    is_prose = false;
  if (node->type == NODE_SCALAR)
    return prose_mentions(node->text, name) || (!is_prose && code_mentions(node->text, name, false));
  EACH_CHILD(child, node)
    if (mentions(child, name, is_prose))
      return true;
  return false;
}

ThenNames then_names(Loader *loader, Entry entry) {
  ARRAY(const Node *) all = {0};
  EACH_CHILD(choice, entry_get(entry, "choices"))
    EACH_ITEM(name, node_get(choice, "then"))
      ARRAY_PUSH(all, name);
  EACH_ITEM(name, entry_get(entry, "then"))
    ARRAY_PUSH(all, name);
  EACH_CHILD(name, yarn_sequels(loader, entry.own->key))
    ARRAY_PUSH(all, name);
  ThenNames names;
  ARENA_KEEP(&loader->arena, names, all);
  ARRAY_FREE(all);
  return names;
}

const Dialogue *dialogue_named(const Loader *loader, const Node *name) {
  return names_get(&loader->world->dialogues_by_name, name->text);
}

static bool entry_mentions(const Entry *entry, const char *name) {
  return mentions(entry->own, name, false) || mentions(entry->set, name, false);
}

// Whether it names the parameter, or has to hand it on to a later one that does.
static bool needs(const Loader *loader, const Entry *entries, const Entry *first, const char *name) {
  ARRAY(const Entry *) found = {0};
  Map seen = {0};
  ARRAY_PUSH(found, first);
  bool is_needed = false;
  for (uint32_t next = 0; next < found.count && !is_needed; next++) {
    is_needed = entry_mentions(found.items[next], name);
    EACH(then, found.items[next]->then) {
      const Dialogue *sequel = dialogue_named(loader, *then);
      const Entry *entry = sequel ? &entries[sequel->trigger.is.index] : NULL;
      if (!entry || !entry->is_sequel || map_get(&seen, (uintptr_t)entry))
        continue;
      map_put(&seen, (uintptr_t)entry, 1);
      ARRAY_PUSH(found, entry);
    }
  }
  ARRAY_FREE(found);
  map_free(&seen);
  return is_needed;
}

void inherit_parameters(Loader *loader, const Entry *entries, Entry *entry, Parameters earlier) {
  const World *world = loader->world;
  const Node *declared = entry_get(*entry, "with");
  ParameterArray inherited = {0};
  EACH(parameter, earlier) {
    bool is_other = strcmp(parameter->name, "other") == 0;
    // Whoever chose is `other` anyway, so a player need not be handed on.
    bool is_chooser = is_other && world->player && parameter->type.kind == world->player->kind;
    if (node_find(declared, parameter->name) ||
        !(is_chooser ? entry_mentions(entry, "other") : needs(loader, entries, entry, parameter->name)))
      continue;
    ARRAY_PUSH(inherited, *parameter);
    ARRAY_LAST(inherited).nearest = NULL;
  }
  if (world->player && find_parameter(earlier, "other") < 0 && !node_find(declared, "other") &&
      entry_mentions(entry, "other"))
    ARRAY_PUSH(inherited, (Parameter){.name = "other", .type = ENTITY_TYPE(world->player->kind)});
  ARENA_KEEP(&loader->arena, entry->inherited, inherited);
  ARRAY_FREE(inherited);
}
