// Parses the body of a node.
#include <strings.h>

#include "server/load/yarn/syntax.h"

static Statement *parse_block(YarnParser *parser, uint32_t least_indent);

Statement *new_statement(YarnParser *parser, StatementSort sort) {
  Statement *statement = ARENA_NEW(&parser->loader->arena, Statement);
  *statement = (Statement){sort, .place = parser_place(parser), .span = {parser->at, parser->at}};
  return statement;
}

static bool is_at(const YarnParser *parser, const char *symbol) {
  return *parser->at == *symbol && strncmp(parser->at, symbol, strlen(symbol)) == 0;
}

// `<<set-piece>>` is a command like any other.
static bool take_keyword(YarnParser *parser, const char *word) {
  const char *start = parser->at;
  if (parser_take_word(parser, word) &&
      (strchr(" \t>($!\r\n", *parser->at) || (*parser->at == '{' && strcmp(word, "jump") == 0)))
    return true;
  parser->at = start;
  return false;
}

static bool take_command(YarnParser *parser, const char *word) {
  const char *start = parser->at;
  if (parser_take(parser, "<<") && take_keyword(parser, word))
    return true;
  parser->at = start;
  return false;
}

// NULL unless it is at a command that ends a clause.
static const char *clause_ending(const YarnParser *parser) {
  static const char *const WORDS[] = {"endif", "else", "elseif", "endonce"};
  for (size_t i = 0; is_at(parser, "<<") && i < LENGTH_OF(WORDS); i++)
    if (take_command(&(YarnParser){.at = parser->at}, WORDS[i]))
      return WORDS[i];
  return NULL;
}

static void close_command(YarnParser *parser, Statement *statement) {
  parser_skip_spaces(parser);
  if (is_at(parser, "=") && statement->sort != STATEMENT_SET)
    parser_fail(parser, "to compare, write `==`");
  else if (!parser_take(parser, ">>"))
    parser_fail(parser, "expected `>>`%s",
                parser_is_at_line_end(parser) ? "; a command ends in its own line" : "");
  statement->span.end = parser->at;
}

static void end_command(YarnParser *parser, Statement *statement) {
  close_command(parser, statement);
  parse_hashtags(parser, statement->text);
  parser_advance(parser);
}

// After the `<<`. False if it is neither `if` nor `once`.
static bool parse_condition(YarnParser *parser, Statement *item) {
  item->once = take_keyword(parser, "once");
  if (take_keyword(parser, "if"))
    item->expr = parse_yarn_value(parser, &parser->yarn->boolean);
  return item->once || item->expr;
}

static void parse_line(YarnParser *parser, Statement *line, bool is_option) {
  line->text = parse_yarn_text(parser, is_option);
  if (!line->text->pieces.count)
    parser_fail(parser, "this needs some text; to begin it with `#`, write `\\#`");
  parse_hashtags(parser, line->text);
  if (parser_take(parser, "<<")) {
    if (!parse_condition(parser, line))
      parser_fail(parser, "only `<<if>>` or `<<once>>` can follow text; give a command a line of its own");
    close_command(parser, line);
    parse_hashtags(parser, line->text);
  }
  parser_skip_spaces(parser);
  if (!parser_is_at_line_end(parser))
    parser_fail(parser, "only hashtags can follow here; for a `#` in the text, write `\\#`");
  register_line(parser, line->text);
  parser_advance(parser);
}

static Statement *parse_plain_line(YarnParser *parser) {
  Statement *line = new_statement(parser, STATEMENT_LINE);
  parse_line(parser, line, false);
  if (!line->expr && !line->once)
    return line;
  Statement *wrapping = ARENA_ARRAY(&parser->loader->arena, Statement, 2);
  wrapping[0] = (Statement){STATEMENT_IF, .place = line->place, .body = &wrapping[1]};
  wrapping[1] = (Statement){STATEMENT_ITEM, line->once, line->place, line->span, line->expr, .body = line};
  return wrapping;
}

// What is indented further than an item belongs to it. A blank line between two items ends the list.
static Statement *parse_items(YarnParser *parser, const char *arrow, uint32_t least_indent) {
  bool is_options = *arrow == '-';
  Statement *list = new_statement(parser, is_options ? STATEMENT_OPTIONS : STATEMENT_GROUP);
  for (Statement **last = &list->body;; last = &(*last)->next) {
    uint32_t indent = parser->indent;
    *last = new_statement(parser, STATEMENT_ITEM);
    parser_take(parser, arrow);
    parse_line(parser, *last, is_options);
    if (parser->indent > indent)
      (*last)->body = parse_block(parser, parser->indent);
    else if (parser->blank_indent != UINT32_MAX && parser->blank_indent > indent && !is_at(parser, arrow))
      report_error(parser->loader, (*last)->place,
                   "the indented line under this is empty; fill it in or take it out");
    if (!is_at(parser, arrow) || parser->indent < least_indent)
      return list;
    if (parser->blank_indent <= indent) {
      if (is_options && parser->indent == indent)
        report_warning(parser->loader, parser_place(parser),
                       "after a blank line, this option is not offered together with those above it");
      return list;
    }
  }
}

// `clause` has its condition already.
static Statement *parse_clauses(YarnParser *parser, Statement *clause, uint32_t least_indent) {
  const char *end = clause->once ? "endonce" : "endif";
  Statement *statement =
      arena_copy(&parser->loader->arena, &(Statement){STATEMENT_IF, .place = clause->place, .body = clause},
                 sizeof(Statement));
  for (;; clause = clause->next) {
    end_command(parser, clause);
    clause->body = parse_block(parser, least_indent);
    Statement *next = new_statement(parser, STATEMENT_ITEM);
    bool is_last = !clause->expr && !clause->once;
    if (!is_last && !clause->once && take_command(parser, "elseif")) {
      next->expr = parse_yarn_value(parser, &parser->yarn->boolean);
    } else if (is_last || !take_command(parser, "else")) {
      if (take_command(parser, end))
        end_command(parser, next);
      else
        report_error(parser->loader, statement->place, "this has no `<<%s>>`; it should come before line %u",
                     end, next->place.line);
      return statement;
    } else if (take_keyword(parser, "if")) {
      parser_fail(parser, "write `elseif` as one word");
      next->expr = parse_yarn_expression(parser);
    }
    clause->next = next;
  }
}

static void parse_set(YarnParser *parser, Statement *statement) {
  static const struct {
    const char *symbol;
    Operator op;
  } UPDATES[] = {{"+=", EXPR_ADD},
                 {"-=", EXPR_SUBTRACT},
                 {"*=", EXPR_MULTIPLY},
                 {"/=", EXPR_DIVIDE},
                 {"%=", EXPR_MODULO}};
  YarnVariable *variable = statement->variable = parse_yarn_variable(parser);
  variable->is_written = true;
  for (size_t i = 0; i < LENGTH_OF(UPDATES) && statement->sort == STATEMENT_SET; i++)
    if (parser_take(parser, UPDATES[i].symbol)) {
      statement->expr = yarn_update(parser, variable, UPDATES[i].op, parse_yarn_expression(parser));
      return;
    }
  if (!parser_take(parser, "=") && !parser_take_word(parser, "to"))
    parser_fail(parser, "expected `=` and a value for `$%.100s`", variable->name);
  statement->expr = parse_yarn_expression(parser);
  slots_join(parser->yarn, variable->slot, statement->expr->slot);
}

static const YarnType *parse_type(YarnParser *parser) {
  const Yarn *yarn = parser->yarn;
  const YarnType *own[] = {&yarn->boolean, &yarn->number, &yarn->string};
  const char *name = parser_take_name(parser);
  for (size_t i = 0; name && i < LENGTH_OF(own); i++)
    if (strcasecmp(name, own[i]->name) == 0)
      return own[i];
  if (!name)
    parser_fail(parser, "expected a type: `number`, `string`, `bool` or an enum");
  return name ? enum_named(parser->loader, name) : NULL;
}

static bool is_literal(const YarnExpr *expr) {
  bool is_negative = expr->sort == YARN_OPERATOR && expr->op == EXPR_NEGATE && expr->a->sort == YARN_CONSTANT;
  return is_negative || expr->sort == YARN_CONSTANT || expr->sort == YARN_STRING || expr->sort == YARN_CASE;
}

static void parse_declaration(YarnParser *parser, Statement *statement) {
  parse_set(parser, statement);
  YarnVariable *variable = statement->variable;
  if (variable->initial) {
    report_twice(parser->loader, arena_format(&parser->loader->arena, "$%s", variable->name), variable->place,
                 statement->place);
  } else {
    variable->place = statement->place;
    variable->initial = statement->expr;
    variable->is_smart = !is_literal(statement->expr);
  }
  variable->type = parser_take_word(parser, "as") ? parse_type(parser) : statement->expr->type;
  if (variable->type)
    slots_join(parser->yarn, variable->slot, variable->type->slot);
}

static void parse_enum(YarnParser *parser, Statement *statement) {
  const char *name = parser_take_name(parser);
  if (!name)
    parser_fail(parser, "expected the enum's name");
  YarnType *type = enum_named(parser->loader, name ? name : "");
  if (type->place.file)
    report_twice(parser->loader, type->name, type->place, statement->place);
  type->place = statement->place;
  ARRAY(YarnCase) cases = {0};
  for (;;) {
    end_command(parser, statement);
    YarnCase member = {.place = parser_place(parser)};
    if (!take_command(parser, "case"))
      break;
    member.name = parser_take_name(parser);
    if (!member.name)
      parser_fail(parser, "expected the name of the case");
    member.raw = parser_take(parser, "=") ? parse_yarn_expression(parser) : NULL;
    if (member.name)
      ARRAY_PUSH(cases, member);
  }
  if (!take_command(parser, "endenum"))
    parser_fail(parser, "expected `<<case NAME>>` or `<<endenum>>`");
  ARENA_KEEP(&parser->loader->arena, type->cases, cases);
  ARRAY_FREE(cases);
}

// As a string, whether it is a name or `{an expression}`.
static void parse_destination(YarnParser *parser, Statement *statement) {
  Yarn *yarn = parser->yarn;
  if (parser_take(parser, "{")) {
    statement->expr = parse_yarn_value(parser, &yarn->string);
    if (!parser_take(parser, "}"))
      parser_fail(parser, "expected `}`");
    return;
  }
  Span name = {parser->at, parser->at + strcspn(parser->at, " \t\r\n>")};
  if (name.start == name.end || *name.start == '$')
    parser_fail(parser, "expected a node's title, or an expression in braces such as `{$node}`");
  YarnExpr title = {YARN_STRING, .slot = yarn->string.slot, .type = &yarn->string, .span = name,
                    .place = parser_place(parser)};
  title.text = arena_substring(&parser->loader->arena, name.start, (size_t)(name.end - name.start));
  statement->expr = arena_copy(&parser->loader->arena, &title, sizeof title);
  parser->at = name.end;
}

// `<<wait>>` with anything but a number is the game's own command.
static void recognise_wait(YarnParser *parser, Statement *statement) {
  YarnPieces pieces = statement->text->pieces;
  const char *first = pieces.items[0].literal;
  if (!first || strncmp(first, "wait ", strlen("wait ")) != 0)
    return;
  const char *rest = first + strlen("wait") + strspn(first + strlen("wait"), " \t");
  YarnExpr seconds = {YARN_CONSTANT, .slot = parser->yarn->number.slot, .type = &parser->yarn->number,
                      .span = statement->span, .place = statement->place};
  if (pieces.count == 2 && !*rest)
    statement->expr = pieces.items[1].expr;
  else if (pieces.count == 1 && number_parse(rest, &seconds.value))
    statement->expr = arena_copy(&parser->loader->arena, &seconds, sizeof seconds);
  if (statement->expr) {
    statement->sort = STATEMENT_WAIT;
    slots_join(parser->yarn, statement->expr->slot, parser->yarn->number.slot);
  }
}

static void parse_effect_source(YarnParser *parser, Statement *statement) {
  parser_skip_spaces(parser);
  statement->text = ARENA_NEW(&parser->loader->arena, YarnText);
  statement->text->line.place = parser_place(parser);
  const char *start = parser->at;
  while (*parser->at && !strchr("\r\n", *parser->at) && !is_at(parser, ">>"))
    parser->at++;
  statement->text->line.source =
      arena_substring(&parser->loader->world->arena, start, (size_t)(parser->at - start));
}

static void parse_call_statement(YarnParser *parser, Statement *statement) {
  statement->expr = parse_yarn_expression(parser);
  if (statement->expr->sort != YARN_CALL)
    parser_fail(parser, "`call` takes a function, as in `<<call save()>>`");
}

static void parse_own_command(YarnParser *parser, Statement *statement) {
  statement->text = parse_yarn_command(parser);
  if (!statement->text->pieces.count)
    parser_fail(parser, "this command is empty");
  else if (strcmp(statement->text->line.source, "stop") == 0)
    statement->sort = STATEMENT_STOP;
  else
    recognise_wait(parser, statement);
}

typedef struct YarnKeyword {
  const char *word;
  StatementSort sort;
  void (*parse)(YarnParser *parser, Statement *statement); // may be NULL
} YarnKeyword;

static const YarnKeyword KEYWORDS[] = {
    {"set", STATEMENT_SET, parse_set},
    {"jump", STATEMENT_JUMP, parse_destination},
    {"detour", STATEMENT_DETOUR, parse_destination},
    {"return", STATEMENT_RETURN, NULL},
    {"declare", STATEMENT_DECLARE, parse_declaration},
    {"enum", STATEMENT_DECLARE, parse_enum},
    {"call", STATEMENT_CALL, parse_call_statement},
    {"troupe", STATEMENT_EFFECT, parse_effect_source},
    {NULL, STATEMENT_COMMAND, parse_own_command},
};

static Statement *parse_command(YarnParser *parser, uint32_t least_indent) {
  Statement *statement = new_statement(parser, STATEMENT_ITEM);
  parser_take(parser, "<<");
  if (parse_condition(parser, statement))
    return parse_clauses(parser, statement, least_indent);
  const YarnKeyword *keyword = KEYWORDS;
  while (keyword->word && !take_keyword(parser, keyword->word))
    keyword++;
  statement->sort = keyword->sort;
  if (keyword->parse)
    keyword->parse(parser, statement);
  end_command(parser, statement);
  return statement;
}

static Statement *parse_statement(YarnParser *parser, uint32_t least_indent) {
  if (is_at(parser, "->") || is_at(parser, "=>"))
    return parse_items(parser, is_at(parser, "->") ? "->" : "=>", least_indent);
  return is_at(parser, "<<") ? parse_command(parser, least_indent) : parse_plain_line(parser);
}

static bool is_at_end(const YarnParser *parser) {
  return !*parser->at || is_at(parser, "===");
}

static Statement *parse_block(YarnParser *parser, uint32_t least_indent) {
  if (parser->depth == MAX_YARN_NESTING) {
    parser_fail(parser, "options and conditions nest at most %d deep", MAX_YARN_NESTING);
    parser_advance(parser);
    return NULL;
  }
  parser->depth++;
  Statement *first = NULL;
  for (Statement **last = &first;
       !is_at_end(parser) && parser->indent >= least_indent && !clause_ending(parser); last = &(*last)->next)
    *last = parse_statement(parser, least_indent);
  parser->depth--;
  return first;
}

Statement *parse_body(YarnParser *parser) {
  Statement *body = parse_block(parser, 0);
  while (!is_at_end(parser)) {
    const char *ending = clause_ending(parser);
    parser_fail(parser, "this `<<%s>>` has no `<<%s>>` before it", ending,
                strcmp(ending, "endonce") == 0 ? "once" : "if");
    parser_advance(parser);
    parse_block(parser, 0);
  }
  return body;
}
