-- A form was a short form (0) or a trimmed one (1). There are now more kinds, which `FormKind` numbers.
ALTER TABLE forms RENAME COLUMN trimmed TO kind;
