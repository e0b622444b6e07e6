-- The host's database that has the session; only a host that uses it can say that the session is gone.
ALTER TABLE sessions ADD COLUMN host TEXT;
ALTER TABLE sessions ADD COLUMN looked_up INTEGER NOT NULL DEFAULT 0; -- seconds since 1970

-- Whether a compaction has taken the original out of the session's history, so that a fork cannot restore it.
ALTER TABLE refs ADD COLUMN compacted INTEGER NOT NULL DEFAULT 0;
UPDATE refs SET compacted = 1 WHERE session IN
    (SELECT id FROM sessions WHERE json_valid(state) AND state ->> 'is_compacted');

-- Forks that have made no request yet, each with the sessions that it may be a copy of.
CREATE TABLE forks (fork TEXT NOT NULL, source TEXT NOT NULL, PRIMARY KEY (source, fork)) STRICT, WITHOUT ROWID;
CREATE TRIGGER fork_dropped AFTER DELETE ON sessions BEGIN
    DELETE FROM forks WHERE fork = old.id OR source = old.id;
END;
-- Earlier formats knew no forks, and kept every deleted session's record for a week in case it had one.
INSERT INTO forks SELECT '', id FROM sessions WHERE deleted;

-- Where each project was last seen. Projects that were last in the same place are one.
CREATE TABLE projects (key TEXT PRIMARY KEY, place TEXT NOT NULL) STRICT;
