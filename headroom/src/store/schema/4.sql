-- The hosts' databases that have a session. V2 copies V1's, so there can be two, and it is erased only when both are gone.
CREATE TABLE claims (
    session TEXT NOT NULL,
    host TEXT NOT NULL,
    gone INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (session, host)
) STRICT, WITHOUT ROWID;
INSERT INTO claims (session, host)
SELECT id, iif(host LIKE 'v_ of %', substr(host, 1, 2), host) FROM sessions WHERE host IS NOT NULL;
ALTER TABLE sessions DROP COLUMN host;

-- A label can hold a secret that the text does not, so it goes with the session that gave it.
ALTER TABLE originals ADD COLUMN labelled_by TEXT;

-- Milliseconds since 1970. `refs.compacted` is now such a time too, so a fork has no use for what was compacted later.
ALTER TABLE forks ADD COLUMN made INTEGER NOT NULL DEFAULT 9223372036854775807;

-- Whether the index and the unused parts of pages may still hold what a deleted session stored.
ALTER TABLE total ADD COLUMN has_scraps INTEGER NOT NULL DEFAULT 0;
CREATE TRIGGER session_retired AFTER UPDATE OF deleted ON sessions WHEN new.deleted BEGIN
    UPDATE total SET has_scraps = 1;
END;
CREATE TRIGGER claims_dropped AFTER DELETE ON sessions BEGIN
    DELETE FROM claims WHERE session = old.id;
    UPDATE total SET has_scraps = 1;
END;
