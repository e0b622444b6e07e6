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
    state TEXT NOT NULL -- JSON: the ledger, and what is known of the cache
) STRICT;

-- A reference outlives its original, which is how a miss can tell eviction from a wrong hash.
CREATE TABLE refs (session TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (session, hash)) STRICT, WITHOUT ROWID;
CREATE INDEX refs_by_hash ON refs (hash);

-- Short forms exactly as they were sent.
CREATE TABLE forms (
    session TEXT NOT NULL,
    key TEXT NOT NULL,
    trimmed INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (session, key)
) STRICT;

-- Keys of finished turns and shortened results, by which a fork finds its source.
CREATE TABLE landmarks (key TEXT NOT NULL, session TEXT NOT NULL, PRIMARY KEY (key, session)) STRICT, WITHOUT ROWID;
CREATE INDEX landmarks_by_session ON landmarks (session);

CREATE TRIGGER session_dropped AFTER DELETE ON sessions BEGIN
    DELETE FROM originals
    WHERE hash IN (SELECT hash FROM refs WHERE session = old.id)
        AND NOT EXISTS (SELECT 1 FROM refs WHERE hash = originals.hash AND session != old.id);
    DELETE FROM refs WHERE session = old.id;
    DELETE FROM forms WHERE session = old.id;
    DELETE FROM landmarks WHERE session = old.id;
END;
