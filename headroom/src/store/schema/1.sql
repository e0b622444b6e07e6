CREATE TABLE originals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL,
    project TEXT NOT NULL,
    label TEXT NOT NULL,
    weight INTEGER NOT NULL, -- bytes that count against the cap: the text and its share of the index
    used INTEGER NOT NULL, -- seconds since 1970
    UNIQUE (hash, project)
) STRICT;
CREATE INDEX originals_by_use ON originals (used);

-- Apart from `originals`, so that noting a use does not write the text again.
CREATE TABLE bodies (id INTEGER PRIMARY KEY, text TEXT NOT NULL) STRICT;
CREATE VIRTUAL TABLE words USING fts5(text, content = '', contentless_delete = 1, tokenize = 'ascii');

CREATE TABLE total (weight INTEGER NOT NULL) STRICT;
INSERT INTO total VALUES (0);
CREATE TRIGGER original_added AFTER INSERT ON originals BEGIN
    UPDATE total SET weight = weight + new.weight;
END;
CREATE TRIGGER original_dropped AFTER DELETE ON originals BEGIN
    UPDATE total SET weight = weight - old.weight;
    DELETE FROM bodies WHERE id = old.id;
    DELETE FROM words WHERE rowid = old.id;
END;

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    used INTEGER NOT NULL,
    state TEXT NOT NULL, -- JSON: the ledger, and what is known of the cache
    deleted INTEGER NOT NULL DEFAULT 0, -- the row then stays a while, for forks that have made no request yet
    folds TEXT -- a deleted session's file of folds
) STRICT;
CREATE INDEX sessions_by_use ON sessions (deleted, used);

-- A reference outlives its original, which is how a miss can tell eviction from a wrong hash.
CREATE TABLE refs (session TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (session, hash)) STRICT, WITHOUT ROWID;
CREATE INDEX refs_by_hash ON refs (hash);
CREATE TRIGGER ref_dropped AFTER DELETE ON refs BEGIN
    DELETE FROM originals WHERE hash = old.hash AND NOT EXISTS (SELECT 1 FROM refs WHERE hash = old.hash);
END;

-- What only deleted sessions refer to can be neither retrieved nor found.
CREATE VIEW live_refs AS SELECT hash FROM refs JOIN sessions ON sessions.id = session WHERE NOT deleted;
CREATE VIEW live_originals AS
SELECT * FROM originals WHERE EXISTS (SELECT 1 FROM live_refs WHERE hash = originals.hash);

-- Short forms exactly as they were sent.
CREATE TABLE forms (
    session TEXT NOT NULL,
    key TEXT NOT NULL,
    trimmed INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (session, key)
) STRICT;

-- Keys of requests, finished turns and shortened results, by which a fork finds its source.
CREATE TABLE landmarks (key TEXT NOT NULL, session TEXT NOT NULL, PRIMARY KEY (key, session)) STRICT, WITHOUT ROWID;
CREATE INDEX landmarks_by_session ON landmarks (session);

CREATE TRIGGER session_dropped AFTER DELETE ON sessions BEGIN
    DELETE FROM refs WHERE session = old.id;
    DELETE FROM forms WHERE session = old.id;
    DELETE FROM landmarks WHERE session = old.id;
END;
