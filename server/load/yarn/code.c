// Compiles a node's statements into instructions.
#include "server/load/yarn/syntax.h"
#include "server/world/check/check.h"

typedef struct SpokenLine {
  const Template *by_language;
  Tags tags;
} SpokenLine;
typedef ARRAY(uint32_t) Exits; // instructions whose target is yet to be set

typedef struct Emitter {
  Loader *loader;
  Dialogue *dialogue;
  InstructionArray *code;
  uint32_t block;
  ARRAY(SpokenLine) lines;
  Exits returns;
} Emitter;

static void emit_block(Emitter *emitter, const Statement *first, uint32_t block);

static uint32_t hash_span(Span span) {
  return (uint32_t)hash_bytes(span.start, (size_t)(span.end - span.start));
}

// A tagged line stays the same whatever its words are.
static uint32_t hash_line(const YarnText *text) {
  bool is_tagged = strncmp(text->line.id, "line:", strlen("line:")) == 0;
  return (uint32_t)hash_string(is_tagged ? text->line.id : text->line.source);
}

static uint32_t emit(Emitter *emitter, Instruction instruction) {
  instruction.from_yarn = true;
  instruction.block = emitter->block;
  ARRAY_PUSH(*emitter->code, instruction);
  return emitter->code->count - 1;
}

static uint32_t emit_exit(Emitter *emitter, Place place, uint32_t block) {
  return emit(emitter, (Instruction){OPCODE_GOTO, .fingerprint = block, .place = place});
}

static void land(Emitter *emitter, Exits *exits) {
  EACH(exit, *exits)
    emitter->code->items[*exit].target = emitter->code->count;
  ARRAY_FREE(*exits);
}

static void emit_line(Emitter *emitter, const YarnText *text) {
  emit(emitter, (Instruction){OPCODE_LINE, .fingerprint = hash_line(text), .place = text->line.place,
                              .line = emitter->lines.count});
  ARRAY_PUSH(emitter->lines,
             (SpokenLine){compile_yarn_text(emitter->loader, emitter->dialogue, text), text->tags});
}

static const YarnText *first_line(const Statement *statement) {
  for (; statement; statement = statement->next) {
    if (statement->text && statement->text->line.id)
      return statement->text;
    const YarnText *inner = first_line(statement->body);
    if (inner)
      return inner;
  }
  return NULL;
}

// The key in FIELD_PLAYED for what is remembered of a block. It is named after its first line, or else its
// first statement, so that edits elsewhere leave it alone. It begins with the node's name, so that it follows
// a renaming, unless that line has a tag, which it follows anywhere.
static Value memory_key(Emitter *emitter, const char *sort, const YarnText *line, uint32_t otherwise) {
  Loader *loader = emitter->loader;
  const char *node = emitter->dialogue->trigger.is.name;
  bool is_tagged = line && strncmp(line->line.id, "line:", strlen("line:")) == 0;
  const char *scope = arena_format(&loader->arena, "%s %s", is_tagged ? line->line.id : node, sort);
  return texts_add_plain(&loader->world->texts, name_by_content(loader, scope,
                                                                is_tagged ? 0
                                                                : line    ? hash_line(line)
                                                                          : otherwise));
}

static uint32_t count_junctions(const YarnExpr *expr) {
  return expr ? expr->is_junction + count_junctions(expr->a) + count_junctions(expr->b) +
                    count_junctions(expr->next)
              : 0;
}

static void add_once(Emitter *emitter, const Statement *item, Value key, ConditionArray *conditions,
                     Choice *choice) {
  static const char ONCE[] = "once";
  Loader *loader = emitter->loader;
  Compiler *compiler = &loader->compiler;
  compiler->span = (Span){ONCE, strchr(ONCE, 0)};
  const Expr *mark = make_field(compiler, make_story_holder(loader, emitter->dialogue),
                                schema_builtin(loader->world->schema, FIELD_PLAYED),
                                make_constant(compiler, TEXT_TYPE, key));
  ARRAY_PUSH(*conditions, (Condition){make_operator(compiler, EXPR_NOT, mark, NULL), .place = item->place});
  Effect effect = {EFFECT_ASSIGN, mark, make_constant(compiler, INT_TYPE, 1), .source = ONCE,
                   .place = item->place};
  if (!report_yarn_fault(loader, item->place))
    choice->effects = (Effects){arena_copy(&loader->world->arena, &effect, sizeof effect), 1};
}

// The conditions of `count` items, and the effect that uses up their `once`. `body` is what they lead to.
static Choice read_gate(Emitter *emitter, const Statement *item, uint32_t count, const Statement *body) {
  Loader *loader = emitter->loader;
  Choice gate = {.place = item->place};
  ConditionArray conditions = {0};
  for (; item && count--; item = item->next) {
    if (item->once && !gate.effects.count) {
      uint32_t content = hash_span(body ? body->span : item->span);
      add_once(emitter, item,
               memory_key(emitter, "once", item->text ? item->text : first_line(body), content), &conditions,
               &gate);
    }
    const Expr *expr =
        item->expr ? compile_yarn_as(loader, emitter->dialogue, item->expr, &loader->yarn->boolean) : NULL;
    if (expr)
      ARRAY_PUSH(conditions, (Condition){expr, .place = item->expr->place});
    gate.complexity += item->once + (item->expr ? 1 + count_junctions(item->expr) : 0);
  }
  ARENA_KEEP(&loader->world->arena, gate.when, conditions);
  ARRAY_FREE(conditions);
  return gate;
}

static void emit_clauses(Emitter *emitter, const Statement *statement) {
  Exits exits = {0};
  uint32_t block = emitter->block;
  for (const Statement *clause = statement->body; clause; clause = clause->next) {
    Choice gate = read_gate(emitter, clause, 1, clause->body);
    uint32_t fingerprint = hash_span(clause->span);
    uint32_t branch = emitter->code->count;
    if (gate.when.count)
      emit(emitter, (Instruction){OPCODE_BRANCH, .fingerprint = fingerprint, .place = clause->place,
                                  .conditions = gate.when});
    if (gate.effects.count)
      emit(emitter, (Instruction){OPCODE_EFFECTS, .fingerprint = fingerprint, .place = clause->place,
                                  .effects = gate.effects});
    block = (uint32_t)hash_combine(gate.when.count ? emitter->block : block, fingerprint);
    emit_block(emitter, clause->body, block);
    if (clause->next)
      ARRAY_PUSH(exits, emit_exit(emitter, clause->place, block));
    if (gate.when.count)
      emitter->code->items[branch].target = emitter->code->count;
  }
  land(emitter, &exits);
}

static Choice *emit_choices(Emitter *emitter, Opcode opcode, uint32_t count, Place place, Exits *exits) {
  Choice *choices = ARENA_ARRAY(&emitter->loader->world->arena, Choice, count);
  ARRAY_PUSH(*exits, emit(emitter, (Instruction){opcode, .place = place, .choices = {choices, count}}));
  return choices;
}

static void emit_items(Emitter *emitter, const Statement *statement) {
  Loader *loader = emitter->loader;
  bool is_offer = statement->sort == STATEMENT_OPTIONS;
  uint32_t count = 0;
  for (const Statement *item = statement->body; item; item = item->next)
    count++;
  Exits exits = {0};
  Choice *choice =
      emit_choices(emitter, is_offer ? OPCODE_OFFER : OPCODE_SELECT, count, statement->place, &exits);
  emitter->code->items[exits.items[0]].fingerprint = hash_line(statement->body->text);
  for (const Statement *item = statement->body; item; item = item->next, choice++) {
    *choice = read_gate(emitter, item, 1, item->body);
    choice->name = keep_string(loader, item->text->line.id);
    choice->target = emitter->code->count;
    if (is_offer) {
      Prose text = {compile_yarn_text(loader, emitter->dialogue, item->text)};
      choice->text = arena_copy(&loader->world->arena, &text, sizeof text);
      choice->tags = item->text->tags;
    } else {
      choice->seen_key = memory_key(emitter, "seen", item->text, 0);
      emit_line(emitter, item->text);
    }
    emit_block(emitter, item->body, hash_line(item->text));
    ARRAY_PUSH(exits, emit_exit(emitter, item->place, hash_line(item->text)));
  }
  land(emitter, &exits);
}

static void read_destination_node(Emitter *emitter, const YarnExpr *title, Instruction *instruction) {
  Loader *loader = emitter->loader;
  const Names *dialogues = &loader->world->dialogues_by_name;
  instruction->destination = title->sort == YARN_STRING ? names_get(dialogues, title->text) : NULL;
  if (!instruction->destination)
    instruction->value = compile_yarn_as(loader, emitter->dialogue, title, &loader->yarn->string);
  if (title->sort != YARN_STRING || instruction->destination)
    return;
  enum { MOST_HINTS = 100 };
  Spelling spelling = {.typed = title->text};
  if (loader->warning_count < MOST_HINTS)
    spelling_offer_names(&spelling, dialogues);
  report_warning(loader, title->place, "there is no node `%.200s`, so the dialogue ends here%s", title->text,
                 spelling_hint(&loader->arena, &spelling));
}

static Effects read_world_effect(Loader *loader, const YarnLine *line) {
  const Node *list = yarn_effect_list(loader, line);
  EACH_CHILD(item, list)
    if (node_is_blank(item)) {
      report_error(loader, item->place, "`troupe` takes an effect, as in `<<troupe other.coins += 1>>`");
      return (Effects){0};
    }
  Effects effects = read_effects(loader, list);
  loader->compiler.fault = (Fault){0};
  return effects;
}

static void check_declaration(Emitter *emitter, const Statement *statement) {
  Loader *loader = emitter->loader;
  YarnVariable *variable = statement->variable;
  loader->compiler.span = statement->span;
  const YarnType *type = compile_yarn_variable(loader, emitter->dialogue, variable, statement->place).type;
  type = variable->is_smart && type && variable->type ? variable->type : type;
  if (type)
    compile_yarn_as(loader, emitter->dialogue, statement->expr, type);
  else if (!variable->is_smart)
    compile_yarn_value(loader, emitter->dialogue, statement->expr);
  variable->read_in = NULL; // so that `why` shows it by its name
}

// The world's functions change nothing, so all that a call can do is fail.
static void emit_call(Emitter *emitter, const Statement *statement, Instruction instruction) {
  Condition call = {compile_yarn_value(emitter->loader, emitter->dialogue, statement->expr).expr,
                    .place = statement->place};
  instruction.opcode = OPCODE_BRANCH;
  instruction.target = emitter->code->count + 1;
  instruction.conditions =
      (Conditions){arena_copy(&emitter->loader->world->arena, &call, sizeof call), call.expr != NULL};
  emit(emitter, instruction);
}

static void emit_statement(Emitter *emitter, const Statement *statement) {
  Loader *loader = emitter->loader;
  Instruction instruction = {OPCODE_EFFECTS, .fingerprint = hash_span(statement->span),
                             .place = statement->place};
  switch (statement->sort) {
  case STATEMENT_LINE:
    emit_line(emitter, statement->text);
    return;
  case STATEMENT_OPTIONS:
  case STATEMENT_GROUP:
    emit_items(emitter, statement);
    return;
  case STATEMENT_IF:
    emit_clauses(emitter, statement);
    return;
  case STATEMENT_ITEM:
  case STATEMENT_DECLARE:
    if (statement->variable)
      check_declaration(emitter, statement);
    return;
  case STATEMENT_CALL:
    emit_call(emitter, statement, instruction);
    return;
  case STATEMENT_RETURN:
    ARRAY_PUSH(emitter->returns, emit_exit(emitter, statement->place, instruction.fingerprint));
    return;
  case STATEMENT_SET:
    instruction.effects = compile_yarn_set(loader, emitter->dialogue, statement);
    instruction.can_fail =
        instruction.effects.count && expr_has(instruction.effects.items[0].value, OP_READS_CHANCE);
    break;
  case STATEMENT_EFFECT:
    instruction.effects = read_world_effect(loader, &statement->text->line);
    break;
  case STATEMENT_COMMAND:
    instruction.opcode = OPCODE_COMMAND;
    instruction.command = compile_yarn_pieces(loader, emitter->dialogue, statement->text->pieces);
    instruction.tags = statement->text->tags;
    break;
  case STATEMENT_WAIT:
    instruction.opcode = OPCODE_WAIT;
    instruction.value = compile_yarn_as(loader, emitter->dialogue, statement->expr, &loader->yarn->number);
    break;
  case STATEMENT_JUMP:
  case STATEMENT_DETOUR:
    instruction.opcode = statement->sort == STATEMENT_JUMP ? OPCODE_JUMP : OPCODE_CALL;
    read_destination_node(emitter, statement->expr, &instruction);
    break;
  case STATEMENT_STOP:
    instruction.opcode = OPCODE_END;
    break;
  }
  emit(emitter, instruction);
}

static void emit_block(Emitter *emitter, const Statement *first, uint32_t block) {
  uint32_t outer = emitter->block;
  emitter->block = block;
  for (const Statement *statement = first; statement && !has_enough_errors(emitter->loader);
       statement = statement->next)
    emit_statement(emitter, statement);
  emitter->block = outer;
}

static void emit_members(Emitter *emitter, const YarnNode *first) {
  Loader *loader = emitter->loader;
  uint32_t count = 0;
  for (const YarnNode *member = first; member; member = member->next)
    count++;
  Choice *choice = emit_choices(emitter, OPCODE_SELECT, count, first->place, &emitter->returns);
  ARRAY(NamedMember) subtitles = {0};
  Names by_subtitle = {0};
  for (const YarnNode *member = first; member && member->when; member = member->next, choice++) {
    const YarnText *line = member->subtitle ? NULL : first_line(member->body);
    uint32_t block = member->subtitle ? (uint32_t)hash_string(member->subtitle)
                     : line           ? hash_line(line)
                                      : hash_span(member->when->span);
    *choice = read_gate(emitter, member->when, UINT32_MAX, member->body);
    choice->name = "";
    choice->seen_key = memory_key(emitter, "member", line, block);
    choice->target = emitter->code->count;
    emit_block(emitter, member->body, block);
    ARRAY_PUSH(emitter->returns, emit_exit(emitter, member->place, block));
    if (!member->subtitle)
      continue;
    const YarnNode *namesake = names_get(&by_subtitle, member->subtitle);
    if (namesake)
      report_twice(loader, arena_format(&loader->arena, "%s.%s", member->title, member->subtitle),
                   namesake->place, member->place);
    names_put(&by_subtitle, member->subtitle, member);
    Value key = texts_add_plain(&loader->world->texts,
                                arena_format(&loader->arena, SUBTITLE_KEY, member->title, member->subtitle));
    ARRAY_PUSH(subtitles, (NamedMember){choice->target, emitter->code->count, key});
  }
  ARENA_KEEP(&loader->world->arena, emitter->dialogue->subtitles, subtitles);
  ARRAY_FREE(subtitles);
  names_free(&by_subtitle);
}

static void keep_lines(Emitter *emitter) {
  Arena *arena = &emitter->loader->world->arena;
  uint32_t language_count = emitter->loader->world->schema->languages.count;
  uint32_t count = emitter->lines.count;
  Lines *by_language = ARENA_ARRAY(arena, Lines, language_count);
  for (uint32_t language = 0; language < language_count; language++) {
    Line *lines = ARENA_ARRAY(arena, Line, count);
    Variant *variants = ARENA_ARRAY(arena, Variant, count);
    for (uint32_t i = 0; i < count; i++) {
      variants[i].text = emitter->lines.items[i].by_language[language];
      lines[i] = (Line){.variants = {&variants[i], 1}, .tags = emitter->lines.items[i].tags};
    }
    by_language[language] = (Lines){lines, count};
  }
  emitter->dialogue->lines = by_language;
  ARRAY_FREE(emitter->lines);
}

void enter_yarn_node(Loader *loader, Dialogue *dialogue) {
  const YarnNode *node = names_get(&loader->yarn->nodes, dialogue->trigger.is.name);
  dialogue->from_yarn = true;
  dialogue->is_group = node->when && !loader->yarn->is_broken;
  dialogue->is_untracked = node->is_untracked;
  const Kind *player = loader->yarn->player_kind;
  bool has_other = parameters_find(dialogue->trigger.is.parameters, "other");
  compiler_declare(&loader->compiler,
                   (Variable){has_other ? "" : "other",
                              .type = player ? ENTITY_TYPE(player) : ANY_ENTITY_TYPE(loader->world->schema)});
}

void read_yarn_code(Loader *loader, Dialogue *dialogue, InstructionArray *code) {
  const YarnNode *node = names_get(&loader->yarn->nodes, dialogue->trigger.is.name);
  Emitter emitter = {loader, dialogue, .code = code};
  loader->compiler.fault = (Fault){0};
  loader->compiler.allows_random = true;
  if (dialogue->is_group)
    emit_members(&emitter, node);
  else if (!loader->yarn->is_broken)
    emit_block(&emitter, node->body, 0);
  loader->compiler.allows_random = false;
  land(&emitter, &emitter.returns);
  keep_lines(&emitter);
}
