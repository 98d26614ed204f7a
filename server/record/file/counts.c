#include "server/record/file/counts.h"

enum { TICKS_PER_HOUR = 3600 * TICKS_PER_SECOND };

void count_rules(Database *database, int64_t session, Tick tick, uint32_t count) {
  SQL(database,
      "INSERT INTO rule_counts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET count = count + ?4",
      sql_number(session), sql_number(tick / TICKS_PER_SECOND), sql_number(tick), sql_number(count));
}

void count_refusal(Database *database, int64_t session, Tick tick, const char *who) {
  SQL(database,
      "INSERT INTO refusal_counts VALUES (?, ?, ?, ?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
      sql_number(session), sql_number(tick / TICKS_PER_HOUR), sql_text(who), sql_number(tick));
}

void counts_delete_up_to(const Recording *recording, int64_t tick) {
  int64_t first_kept = LESSER(tick, INT32_MAX) + 1;
  SQL(recording->database, "DELETE FROM rule_counts WHERE session = ? AND second < ?",
      sql_number(recording->number), sql_number(first_kept / TICKS_PER_SECOND));
  SQL(recording->database, "DELETE FROM refusal_counts WHERE session = ? AND hour < ?",
      sql_number(recording->number), sql_number(first_kept / TICKS_PER_HOUR));
}

int64_t next_counted_rule(const Recording *recording, Tick from) {
  if (database_format(recording->database) < FORMAT_WITH_COUNTS)
    return INT32_MAX;
  SqlRows rows =
      SQL(recording->database,
          "SELECT first_tick FROM rule_counts WHERE session = ? AND second >= ? ORDER BY second LIMIT 1",
          sql_number(recording->number), sql_number(from / TICKS_PER_SECOND));
  int64_t tick = first_number(rows, INT32_MAX);
  return GREATER(tick, from);
}

RuleCount rules_counted(const Recording *recording, Tick from, Tick to) {
  if (database_format(recording->database) < FORMAT_WITH_COUNTS)
    return (RuleCount){0};
  SqlRow row = first_row(SQL(recording->database,
                             "SELECT min(first_tick), sum(count) FROM rule_counts WHERE session = ?1 "
                             "AND second BETWEEN ?2 / ?4 AND ?3 / ?4 AND first_tick BETWEEN ?2 AND ?3",
                             sql_number(recording->number), sql_number(from), sql_number(to),
                             sql_number(TICKS_PER_SECOND)));
  return row ? (RuleCount){value_saturate(row[0].number), row[1].number} : (RuleCount){0};
}
