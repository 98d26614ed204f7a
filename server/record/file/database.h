// A recording's SQLite file. The first failure sticks: later statements do nothing and give no rows, so
// that a caller checks once, with database_ok.
#pragma once
#include "proto/base/arena.h"
#include "proto/base/array.h"
#include "proto/base/buffer.h"
#include "proto/base/error.h"

typedef struct Database Database;
typedef enum Access { ACCESS_READ, ACCESS_WRITE, ACCESS_CREATE, ACCESS_RECOVER } Access;

// The first that has the tables rule_counts, refusal_counts and successors.
enum { FORMAT_WITH_COUNTS = 2 };

// Refuses, untouched, a file that is not a whole recording in this format or an older one. An older format
// stays as it is until a transaction writes to the file. ACCESS_RECOVER also admits a part of a recording.
Database *database_open(const char *path, Access access, Error *error);
// With ACCESS_WRITE, a finished file is left untouched until the first transaction or claim, so that a
// command that is refused changes no byte of it. This is false until then.
bool database_is_writing(const Database *database);
// The last connection to close makes the recording a single file again.
void database_close(Database *database);
// Makes a file that is refused as only a part of a recording open with what it holds.
bool database_recover(const char *path, bool *was_partial, Error *error);
const char *database_path(const Database *database);
// Absolute, and without symbolic links.
const char *database_real_path(const Database *database);
int64_t database_format(Database *database);
bool database_ok(const Database *database, Error *error);
// Fails the database. Returns false.
bool database_refuse(Database *database, Status status, const char *format, ...) PRINTF_LIKE(3, 4);
// Fails the database because of what was read from it. Returns false.
bool database_damaged(Database *database, const char *format, ...) PRINTF_LIKE(2, 3);

void database_wait_for_locks(Database *database, int seconds);

typedef enum SqlValueType { SQL_VALUE_NULL, SQL_VALUE_NUMBER, SQL_VALUE_TEXT, SQL_VALUE_BLOB } SqlValueType;

// An argument or a result. A result's `data` is never NULL, and is followed by a NUL.
typedef struct SqlValue {
  SqlValueType type;
  int64_t number;
  const char *data;
  size_t size;
} SqlValue;
typedef const SqlValue *SqlRow;
typedef LIST(const SqlRow) SqlRows;

static inline SqlValue sql_number(int64_t number) {
  return (SqlValue){SQL_VALUE_NUMBER, .number = number};
}

static inline SqlValue sql_text(const char *text) {
  return text ? (SqlValue){SQL_VALUE_TEXT, .data = text, .size = strlen(text)}
              : (SqlValue){.type = SQL_VALUE_NULL};
}

static inline SqlValue sql_blob(const Buffer *bytes) {
  return (SqlValue){SQL_VALUE_BLOB, .data = buffer_string(bytes), .size = bytes->size};
}

// The statement is a literal, as it is prepared once and found again by its address. Rows are valid until
// the next statement.
SqlRows database_query(Database *database, const char *sql, const SqlValue *arguments, size_t count);
#define SQL(database, sql, ...) \
  database_query(database, "" sql, (SqlValue[]){__VA_ARGS__}, LENGTH_OF(((SqlValue[]){__VA_ARGS__})))

static inline SqlRow first_row(SqlRows rows) {
  return rows.count ? rows.items[0] : NULL;
}

// The first column of the first row, if it is a number.
static inline int64_t first_number(SqlRows rows, int64_t fallback) {
  return rows.count && rows.items[0][0].type == SQL_VALUE_NUMBER ? rows.items[0][0].number : fallback;
}

// Any number of statements, without arguments.
void database_execute(Database *database, const char *sql);
void database_begin(Database *database);
// Rolls back instead if anything has failed.
bool database_commit(Database *database, Error *error);
// Between these two, which may nest, all reads see the same history, whatever a server prunes. Only if a
// finished recording is pruned meanwhile does the database fail.
void database_begin_read(Database *database);
void database_end_read(Database *database);
