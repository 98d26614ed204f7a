-- Format 1 of a recording. A later format is a further file, 002_NAME.sql, that turns this one into it;
-- server/record/CMakeLists.txt embeds it and server/record/file/open.c lists it.
-- A BLOB is zstd. docs/recordings.md says what is inside.

CREATE TABLE sessions (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  title      TEXT NOT NULL,
  seed       INTEGER NOT NULL,
  started_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
  first_tick INTEGER NOT NULL,
  last_tick  INTEGER NOT NULL,
  parent     INTEGER,
  forked_at  INTEGER
);

-- A stretch of a session under one world and one engine. It goes on from `tick`, where it has a keyframe.
CREATE TABLE segments (
  id      INTEGER PRIMARY KEY,
  session INTEGER NOT NULL,
  tick    INTEGER NOT NULL,
  reason  TEXT NOT NULL,
  engine  INTEGER NOT NULL,
  program TEXT NOT NULL,
  losses  TEXT NOT NULL,
  schema  BLOB NOT NULL
);

CREATE TABLE files (
  hash TEXT PRIMARY KEY,
  data BLOB NOT NULL
);

CREATE TABLE sources (
  segment  INTEGER NOT NULL,
  position INTEGER NOT NULL,
  path     TEXT NOT NULL,
  file     TEXT NOT NULL,
  is_sound INTEGER NOT NULL,
  PRIMARY KEY (segment, position)
) WITHOUT ROWID;

CREATE TABLE keyframes (
  id      INTEGER PRIMARY KEY,
  session INTEGER NOT NULL,
  segment INTEGER NOT NULL,
  tick    INTEGER NOT NULL,
  hash    INTEGER NOT NULL,
  state   BLOB NOT NULL,
  parts   BLOB NOT NULL
);
CREATE UNIQUE INDEX keyframes_by_tick ON keyframes (session, tick, segment);

-- Whose fields changed, and who acted, in the ticks after `since` up to `until`.
CREATE TABLE touches (
  segment INTEGER NOT NULL,
  level   INTEGER NOT NULL,
  until   INTEGER NOT NULL,
  since   INTEGER NOT NULL,
  marks   BLOB NOT NULL
);
CREATE UNIQUE INDEX touches_by_tick ON touches (segment, level, until);

-- Ticks in which nothing happened are in no block.
CREATE TABLE blocks (
  session   INTEGER NOT NULL,
  last_tick INTEGER NOT NULL,
  hash      INTEGER NOT NULL,
  events    BLOB NOT NULL,
  deltas    BLOB NOT NULL
);
CREATE UNIQUE INDEX blocks_by_tick ON blocks (session, last_tick);

CREATE TABLE command_log (
  session  INTEGER NOT NULL,
  tick     INTEGER NOT NULL,
  position INTEGER NOT NULL,
  who      TEXT NOT NULL,
  text     TEXT NOT NULL,
  id       INTEGER NOT NULL,
  trusted  INTEGER NOT NULL,
  ack_tick INTEGER,
  error    TEXT,
  PRIMARY KEY (session, tick, position)
) WITHOUT ROWID;
CREATE INDEX commands_unanswered ON command_log (session, who, id) WHERE ack_tick IS NULL;

CREATE TABLE event_log (
  session   INTEGER NOT NULL,
  tick      INTEGER NOT NULL,
  position  INTEGER NOT NULL,
  event     TEXT NOT NULL,
  actor     TEXT,
  details   TEXT NOT NULL,
  texts     TEXT,
  listeners TEXT NOT NULL,
  PRIMARY KEY (session, tick, position)
) WITHOUT ROWID;

-- What a host remembers across restarts. It holds hashes of secrets, never the secrets.
CREATE TABLE memos (
  session INTEGER NOT NULL,
  topic   TEXT NOT NULL,
  name    TEXT NOT NULL,
  value   TEXT NOT NULL,
  PRIMARY KEY (session, topic, name)
) WITHOUT ROWID;

-- The views keep their columns from one format to the next.

CREATE VIEW events AS
SELECT session, tick, position, event, actor, details, listeners FROM event_log;

CREATE VIEW lines AS
SELECT session, tick, position, event, actor AS speaker, json_extract(details, '$.dialogue') AS dialogue,
       spoken.key AS language, spoken.value AS text, listeners
FROM event_log, json_each(texts) AS spoken
WHERE event IN ('say', 'chat');

CREATE VIEW commands AS
SELECT session, tick, position, who, text AS command, ack_tick,
       CASE WHEN ack_tick IS NOT NULL THEN error IS NULL END AS ok, error
FROM command_log;
