-- +goose Up

-- Users' text is bytea: it sorts as it does in Go whatever the database's locale, and it may have a zero byte.
-- A column named value is JSON in UTF-8, unless it says otherwise.

-- Each edit takes a revision from here. A dataset's id is the revision that made or last replaced it.
CREATE SEQUENCE revisions;

CREATE TABLE datasets (
    name   bytea PRIMARY KEY,
    id     bigint NOT NULL,
    -- Its size and revisions, and how full its journal is.
    header jsonb NOT NULL
) WITH (fillfactor = 30);

CREATE TABLE deleted_datasets (
    name    bytea PRIMARY KEY,
    deleted timestamptz NOT NULL
);

CREATE TABLE bank (
    dataset bigint,
    -- exercise, concept, quiz or settings
    kind    text,
    id      bytea,
    value   bytea NOT NULL,
    -- What responses know an exercise by.
    number  integer,
    PRIMARY KEY (dataset, kind, id)
);
CREATE INDEX ON bank (number, dataset) WHERE number IS NOT NULL;

CREATE TABLE students (
    dataset bigint,
    id      bytea,
    -- NULL for a student who has nothing but an id.
    value   bytea,
    -- The revision that last changed the value.
    changed bigint NOT NULL,
    PRIMARY KEY (dataset, id)
);
CREATE INDEX ON students (changed);

CREATE TABLE memberships (
    dataset bigint,
    name    bytea,
    student bytea,
    PRIMARY KEY (dataset, name, student)
);

-- A student's last run has the highest number that there is. It takes one from run_numbers when it is full.
CREATE SEQUENCE run_numbers;

CREATE TABLE runs (
    dataset   bigint,
    student   bytea,
    number    bigint,
    -- Packed, and end to end.
    responses bytea NOT NULL,
    -- The revision that last changed the run.
    changed   bigint NOT NULL,
    PRIMARY KEY (dataset, student, number)
) WITH (toast_tuple_target = 8160);
CREATE INDEX ON runs (changed);
ALTER TABLE runs ALTER responses SET STORAGE EXTERNAL;

-- The batches that have yet to be moved to runs. The two arrays are in step.
CREATE TABLE journal (
    dataset   bigint,
    -- The revision that last emptied the journal, which keeps a reader clear of the dead rows of earlier ones.
    emptied   bigint,
    number    integer,
    revision  bigint NOT NULL,
    students  bytea[] NOT NULL,
    responses bytea[] NOT NULL,
    PRIMARY KEY (dataset, emptied, number)
) WITH (toast_tuple_target = 8160);
ALTER TABLE journal ALTER students SET STORAGE EXTERNAL, ALTER responses SET STORAGE EXTERNAL;

-- Whose response has a sender's event, for the responses in runs.
CREATE TABLE events (
    dataset bigint,
    event   bytea,
    student bytea NOT NULL,
    PRIMARY KEY (dataset, event)
);

CREATE TABLE records (
    dataset bigint,
    kind    bytea,
    key     bytea,
    -- Empty if it is about no student.
    student bytea NOT NULL,
    -- Any bytes.
    value   bytea NOT NULL,
    PRIMARY KEY (dataset, kind, key)
);
CREATE INDEX ON records (student, dataset) WHERE student <> '';

CREATE TABLE receipts (
    day   integer,
    key   bytea,
    value bytea NOT NULL,
    PRIMARY KEY (day, key)
);

CREATE TABLE models (
    name  bytea PRIMARY KEY,
    value bytea NOT NULL,
    -- The checksums of its versions' files.
    files bytea[] NOT NULL
);

CREATE TABLE files (
    checksum bytea,
    part     integer,
    bytes    bytea NOT NULL,
    PRIMARY KEY (checksum, part)
);
ALTER TABLE files ALTER bytes SET STORAGE EXTERNAL;

CREATE SEQUENCE audit_ids;

CREATE TABLE audit (
    id    bigint PRIMARY KEY,
    value bytea NOT NULL
);

CREATE TABLE keys (
    hash  bytea PRIMARY KEY,
    value bytea NOT NULL
);

CREATE TABLE jobs (
    id      bigint PRIMARY KEY,
    -- Whether it has yet to end.
    waiting boolean NOT NULL,
    value   bytea NOT NULL
);
CREATE INDEX ON jobs (id) WHERE waiting;

CREATE TABLE items (
    kind    bytea,
    key     bytea,
    -- Any bytes.
    value   bytea NOT NULL,
    -- NULL for never.
    expires timestamptz,
    PRIMARY KEY (kind, key)
);
CREATE INDEX ON items (expires) WHERE expires IS NOT NULL;

-- A row for each recent write, by which a server that has lost its connection finds out whether it was committed.
CREATE TABLE commits (
    token     bytea PRIMARY KEY,
    committed boolean NOT NULL,
    made      timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- A row for each deletion whose dead rows may still be on disk.
CREATE TABLE residue (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);

-- The planner's statistics are samples of values, which would outlive an erasure. No query here needs them.
ALTER TABLE students ALTER id SET STATISTICS 0, ALTER value SET STATISTICS 0;
ALTER TABLE memberships ALTER name SET STATISTICS 0, ALTER student SET STATISTICS 0;
ALTER TABLE runs ALTER student SET STATISTICS 0, ALTER responses SET STATISTICS 0;
ALTER TABLE journal ALTER students SET STATISTICS 0, ALTER responses SET STATISTICS 0;
ALTER TABLE events ALTER event SET STATISTICS 0, ALTER student SET STATISTICS 0;
ALTER TABLE records ALTER key SET STATISTICS 0, ALTER student SET STATISTICS 0, ALTER value SET STATISTICS 0;
ALTER TABLE bank ALTER id SET STATISTICS 0, ALTER value SET STATISTICS 0;
ALTER TABLE files ALTER bytes SET STATISTICS 0;
ALTER TABLE keys ALTER hash SET STATISTICS 0, ALTER value SET STATISTICS 0;
ALTER TABLE jobs ALTER value SET STATISTICS 0;
ALTER TABLE items ALTER key SET STATISTICS 0, ALTER value SET STATISTICS 0;
