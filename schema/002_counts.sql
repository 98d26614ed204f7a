-- Format 2 counts what is too frequent to have a row each, and knows when a file is not the whole recording.
-- The rows that format 1 wrote stay as they are, those of `rule` events too.

-- The `rule` events of each second, which is tick / 20. The events themselves are in `blocks`.
CREATE TABLE rule_counts (
  session    INTEGER NOT NULL,
  second     INTEGER NOT NULL,
  first_tick INTEGER NOT NULL,
  count      INTEGER NOT NULL,
  PRIMARY KEY (session, second)
) WITHOUT ROWID;

-- The refused commands of each hour, which is tick / 72000, that are in no other table.
CREATE TABLE refusal_counts (
  session    INTEGER NOT NULL,
  hour       INTEGER NOT NULL,
  who        TEXT NOT NULL,
  first_tick INTEGER NOT NULL,
  count      INTEGER NOT NULL,
  PRIMARY KEY (session, hour, who)
) WITHOUT ROWID;

-- Empty, unless this file was moved from under a server, which went on in the file that a row names.
CREATE TABLE successors (
  path TEXT NOT NULL
);

CREATE VIEW unstored_refusals AS
SELECT session, first_tick AS tick, who, count FROM refusal_counts;

-- An ack in the tick of its command would only repeat that row, so its `details` are the command's position.
DROP VIEW events;
CREATE VIEW events AS
SELECT session, tick, position, event, actor,
       CASE WHEN details LIKE '{%' THEN details ELSE
         (SELECT json_patch('{}', json_object('command', text, 'ok', json(iif(error IS NULL, 'true', 'false')),
                                              'id', id, 'error', error))
          FROM command_log
          WHERE (session, tick, position) = (logged.session, logged.tick, CAST(logged.details AS INTEGER)))
       END AS details,
       listeners
FROM event_log AS logged;
