-- Format 3 is smaller. Its blobs may be shredded, which docs/recordings.md describes, and a run of plain `spawn`
-- and `remove` events shares one row of `event_log`. The rows and blobs of earlier formats stay as they are.

-- Such a row's `event` is 'population', and its `details` are {"POSITION": "+NAME" or "-NAME", …}. Each name is
-- the entity's kind, `_` and a number.
DROP VIEW events;
CREATE VIEW events AS
SELECT session, tick,
       coalesce(CAST(one.key AS INTEGER), position) AS position,
       CASE substr(one.value, 1, 1) WHEN '+' THEN 'spawn' WHEN '-' THEN 'remove' ELSE event END AS event,
       actor,
       CASE WHEN event = 'population' THEN
              json_object('entity', substr(one.value, 2),
                          'kind', substr(one.value, 2, length(rtrim(one.value, '0123456789')) - 2))
            WHEN details LIKE '{%' THEN details
            ELSE (SELECT json_patch('{}', json_object('command', text, 'ok', json(iif(error IS NULL, 'true', 'false')),
                                                      'id', id, 'error', error))
                  FROM command_log
                  WHERE (session, tick, position) = (logged.session, logged.tick, CAST(logged.details AS INTEGER)))
       END AS details,
       listeners
FROM event_log AS logged LEFT JOIN json_each(iif(event = 'population', details, NULL)) AS one;
