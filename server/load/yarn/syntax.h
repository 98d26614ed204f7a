// Yarn files as they were parsed. All of it is in the loader's arena, but for the texts that the world keeps.
#pragma once
#include "server/load/yarn/yarn.h"
#include "server/world/yarn_functions.h"

enum { MAX_YARN_NESTING = 100, MAX_YARN_DEPTH = 150, MAX_YARN_LINE = 64 << 10, MAX_ENUM_CASES = 256 };

typedef struct YarnExpr YarnExpr;

typedef struct YarnCase {
  const char *name;
  const YarnExpr *raw; // or NULL
  Place place;
} YarnCase;

// Bool, number, string, or an enum. An enum's values are words, so that saved games outlive a new order.
typedef struct YarnType {
  const char *name;
  Type type;
  uint32_t slot;
  Place place; // of an enum's declaration; its file is NULL until that is read
  LIST(const YarnCase) cases;
} YarnType;

// Values that must be of one type share a root, as in union-find.
typedef struct TypeSlot {
  uint32_t parent;
  const YarnType *type; // of a root; NULL while it is not known
} TypeSlot;

// A compiled expression. Without a type, its error has been reported.
typedef struct YarnValue {
  const Expr *expr;
  const YarnType *type;
} YarnValue;

typedef struct YarnVariable {
  const char *name; // without the `$`
  Place place;      // of its declaration, or else of its first use
  uint32_t slot;
  const YarnExpr *initial; // or NULL
  bool is_smart;           // it stands for that expression
  bool is_written;         // by `set` or `declare`
  const char *path;        // of the field that holds it
  Node *declaration;       // of that field, if it is one of `story`
  const YarnType *type;
  bool is_being_read;
  YarnValue value; // as it is read in the dialogue `read_in`
  const Dialogue *read_in;
} YarnVariable;

typedef enum YarnSort {
  YARN_CONSTANT,
  YARN_STRING,
  YARN_VARIABLE,
  YARN_CASE,
  YARN_CALL,
  YARN_OPERATOR
} YarnSort;

struct YarnExpr {
  YarnSort sort;
  Operator op; // `xor` is an EXPR_NOT_EQUAL that `is_junction`
  bool is_junction;
  uint32_t depth;
  uint32_t slot;
  Value value;          // of a constant
  const char *text;     // a string, or the name of a case or a function
  const YarnType *type; // of a constant; of a case, its enum if that is written
  YarnVariable *variable;
  const YarnExpr *a; // an operand, or the first argument
  const YarnExpr *b;
  const YarnExpr *next; // argument
  Span span;
  Place place;
};

typedef struct YarnPiece {
  const char *literal; // for markup_read
  const YarnExpr *expr;
} YarnPiece;
typedef LIST(const YarnPiece) YarnPieces;

typedef struct YarnText {
  YarnLine line;
  YarnPieces pieces;
  Tags tags;
  const char *shadowed; // the id that its `#shadow:` tag names
} YarnText;

typedef enum StatementSort {
  STATEMENT_LINE,
  STATEMENT_OPTIONS, // these three have their items, or clauses, as their body
  STATEMENT_GROUP,
  STATEMENT_IF,
  STATEMENT_ITEM,
  STATEMENT_SET,
  STATEMENT_DECLARE,
  STATEMENT_CALL,
  STATEMENT_COMMAND,
  STATEMENT_EFFECT, // `<<troupe …>>`
  STATEMENT_WAIT,
  STATEMENT_JUMP,
  STATEMENT_DETOUR,
  STATEMENT_RETURN,
  STATEMENT_STOP,
} StatementSort;

typedef struct Statement Statement;
struct Statement {
  StatementSort sort;
  bool once;
  Place place;
  Span span;
  const YarnExpr *expr; // a condition or a value
  YarnText *text;
  YarnVariable *variable;
  Statement *body;
  Statement *next;
};

// Each of a node group's members is one.
typedef struct YarnNode YarnNode;
struct YarnNode {
  const char *title;
  const char *subtitle; // or NULL
  Place place;
  bool is_untracked;
  Node *headers;   // those that are a dialogue's keys
  Statement *when; // items with its `when:` headers
  Statement *body;
  YarnNode *next; // of the same title
  YarnNode *last; // likewise, in the first
};

// Its type is found once the world's functions are known.
typedef struct LateCall {
  const YarnExpr *call;
  const YarnNode *node;
} LateCall;

struct Yarn {
  YarnType boolean;
  YarnType number;
  YarnType string;
  ARRAY(TypeSlot) slots;
  Names enums;
  Names variables;
  Names nodes;             // to the first of that title
  Names lines_by_id;       // to their YarnText
  Names unknown_functions; // to their first call
  Map repeats;             // how often each hash has been used in an id
  Map mentions;            // for is_first_mention
  ARRAY(YarnLine *) lines;
  ARRAY(YarnLine *) effects;
  ARRAY(YarnText *) shadows;
  ARRAY(const YarnExpr *) cases; // whose enum is not written
  ARRAY(LateCall) calls;
  Node *story; // the group of fields
  const Kind *player_kind;
  bool is_broken; // a file could not be parsed, so that types and names may be missing
  uint32_t depth; // of the expression that is being compiled

  // Scratch.
  Buffer literal;
  ARRAY(YarnPiece) pieces;
  ARRAY(const char *) tags;
};

typedef struct YarnParser {
  Loader *loader;
  Yarn *yarn;
  YarnNode *node;
  const char *at;
  Place place; // of `placed`, which is in this line and not past `at`
  const char *placed;
  uint32_t indent;       // of this line
  uint32_t blank_indent; // the least among the blank lines just before it; UINT32_MAX if there are none
  uint32_t depth;
  bool has_failed; // in this line
} YarnParser;

// cursor.c
Place parser_place(YarnParser *parser);
// At the cursor, unless the line has an error already.
void parser_fail(YarnParser *parser, const char *format, ...) PRINTF_LIKE(2, 3);
void parser_skip_spaces(YarnParser *parser);
// Also at a comment.
bool parser_is_at_line_end(const YarnParser *parser);
// To the next thing that is neither space nor a comment. After an error, in the next line.
void parser_advance(YarnParser *parser);
// These move past it, and any spaces before it.
bool parser_take(YarnParser *parser, const char *symbol);
bool parser_take_word(YarnParser *parser, const char *word);
// NULL if there is none.
const char *parser_take_name(YarnParser *parser);
// Where the name at `text` ends.
const char *yarn_name_end(const char *text);

// expressions.c. After an error these give a stand-in.
const YarnExpr *parse_yarn_expression(YarnParser *parser);
// One that must be of that type.
const YarnExpr *parse_yarn_value(YarnParser *parser, const YarnType *type);
YarnVariable *parse_yarn_variable(YarnParser *parser);
// For `+=` and the like.
const YarnExpr *yarn_update(YarnParser *parser, YarnVariable *variable, Operator op, const YarnExpr *operand);

// texts.c
// Up to a condition, a hashtag, a comment or the end of the line.
YarnText *parse_yarn_text(YarnParser *parser, bool is_option);
// As in `10:30` and `http:\/\/`, which name no speaker. The colon is not the first of its text.
bool is_time_or_link(const char *colon, const char *after);
// Up to the `>>`.
YarnText *parse_yarn_command(YarnParser *parser);
void parse_hashtags(YarnParser *parser, YarnText *text);
// Gives a line or an option its id.
void register_line(YarnParser *parser, YarnText *text);
// A name that depends on the node and the hash, and on how many like it came before.
const char *name_by_content(Loader *loader, const char *node, uint64_t hash);
void check_shadows(Loader *loader);
// Empty after an error.
YarnPieces parse_translation(Loader *loader, const YarnLine *line, const Node *translation);

// statements.c: up to the node's `===`.
Statement *parse_body(YarnParser *parser);
Statement *new_statement(YarnParser *parser, StatementSort sort);

// types.c
Yarn *yarn_new(void);
uint32_t slot_new(Yarn *yarn, const YarnType *type);
// Does nothing if both types are known, since compiling reports that better.
void slots_join(Yarn *yarn, uint32_t a, uint32_t b);
// NULL if it is not known.
const YarnType *slot_type(Yarn *yarn, uint32_t slot);
// Makes it if this is its first mention.
YarnType *enum_named(Loader *loader, const char *name);
// -1 if it has none of that name.
int case_named(const YarnType *type, const char *name);
// What a value of the world is in Yarn.
const YarnType *yarn_type_of(const Yarn *yarn, Type type);
const YarnType *raw_type_of(const Yarn *yarn, const YarnType *enumeration);
void settle_enums(Loader *loader);
void settle_cases(Loader *loader);

// values.c
YarnValue compile_yarn_value(Loader *loader, const Dialogue *dialogue, const YarnExpr *expr);
// NULL after an error.
const Expr *compile_yarn_as(Loader *loader, const Dialogue *dialogue, const YarnExpr *expr,
                            const YarnType *type);
// An enum's raw value; anything else as it is.
YarnValue yarn_raw(Loader *loader, YarnValue value);
// As the world wants it: an int for a number, or a word for a string. NULL after an error.
const Expr *yarn_to_world(Loader *loader, YarnValue value, Type type, Place place);
YarnValue yarn_from_world(Loader *loader, const Expr *expr);
const Expr *make_yarn_call(Loader *loader, YarnFunction function, Type type, const Expr *a, const Expr *b);
const Expr *make_yarn_string(Loader *loader, const char *text);
// The player whose story it is, and the same or else the world.
const Expr *make_story_player(Loader *loader, const Dialogue *dialogue);
const Expr *make_story_holder(Loader *loader, const Dialogue *dialogue);
// Reports and clears the compiler's fault, if there is one, and tells whether there was.
bool report_yarn_fault(Loader *loader, Place place);

// speech.c
Template compile_yarn_pieces(Loader *loader, const Dialogue *dialogue, YarnPieces pieces);
// One for each language.
const Template *compile_yarn_text(Loader *loader, const Dialogue *dialogue, const YarnText *text);

// functions.c
YarnValue compile_yarn_call(Loader *loader, const Dialogue *dialogue, const YarnExpr *call);
// Joins the types of its result, and of those of its arguments that have none yet.
void settle_call(Loader *loader, LateCall late);

// variables.c
YarnValue compile_yarn_variable(Loader *loader, const Dialogue *dialogue, YarnVariable *variable,
                                Place place);
Effects compile_yarn_set(Loader *loader, const Dialogue *dialogue, const Statement *statement);
// Whether it is a story variable that no YAML file restates.
bool is_only_in_yarn(const Loader *loader, const YarnVariable *variable);

// slips.c
// Whether what was typed is the nearest name but for letter case or one letter.
bool is_slip(const Spelling *spelling);
// True once for each name of a sort, so that a game's habit gets one warning.
bool is_first_mention(Yarn *yarn, const char *sort, const char *name);

// command_advice.c
void advise_on_command(Loader *loader, const Statement *command);

// variable_advice.c
void advise_on_variables(Loader *loader);
// Whether the player or the world has a field of that name.
bool is_reachable_field(const Loader *loader, const char *name);
// In the world's language.
bool names_an_entity(const Loader *loader, const char *name);
