-- +goose Up

-- The views are described in docs/postgres.md. Users rely on them, so they may gain columns and must lose none.

-- as_text turns a zero byte, which PostgreSQL's text cannot have, into the replacement character.
CREATE FUNCTION as_text(bytes bytea) RETURNS text STABLE PARALLEL SAFE RETURN convert_from(
    CASE WHEN position('\x00' IN bytes) = 0 THEN bytes
    ELSE decode(replace(regexp_replace(encode(bytes, 'hex'), '..', ' \&', 'g'), ' 00', ' efbfbd'), 'hex') END,
    'UTF8');

-- as_json does the same to an escaped zero.
CREATE FUNCTION as_json(bytes bytea) RETURNS json STABLE PARALLEL SAFE RETURN
    regexp_replace(convert_from(bytes, 'UTF8'), '(?<!\\)((?:\\\\)*)\\u0000', '\1\\ufffd', 'g')::json;

-- little_endian reads an unsigned number of four bytes.
CREATE FUNCTION little_endian(bytes bytea, at integer) RETURNS bigint IMMUTABLE PARALLEL SAFE RETURN
    get_byte(bytes, at) + (get_byte(bytes, at + 1) << 8) + (get_byte(bytes, at + 2) << 16)
    + (get_byte(bytes, at + 3)::bigint << 24);

-- as_real takes the bits of a float32: its sign, 8 of exponent and 23 of fraction.
CREATE FUNCTION as_real(bits bigint) RETURNS real IMMUTABLE PARALLEL SAFE RETURN
    (1 - 2 * (bits >> 31)) * ((bits & 8388607) + (least((bits >> 23) & 255, 1) << 23))
    * 2::float8 ^ (greatest((bits >> 23) & 255, 1) - 150);

-- unpack_responses reads a run. The form is that of packed.Response.
-- +goose StatementBegin
CREATE FUNCTION unpack_responses(stored bytea) RETURNS TABLE (
    id bigint, exercise integer, score real, max_score real, milliseconds bigint, at_midnight boolean, place bigint,
    event bytea, sitting bytea, choice bytea
) LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE ROWS 20 SET search_path FROM CURRENT AS $$
DECLARE
    run    bytea := stored || ''; -- A long one is then fetched once, and not for each byte.
    at     integer := 0;
    flags  integer;
    number bigint;
    shift  integer;
BEGIN
    WHILE at < length(run) LOOP
        id := little_endian(run, at) + (little_endian(run, at + 4) << 32);
        exercise := little_endian(run, at + 8);
        score := as_real(little_endian(run, at + 12));
        milliseconds := little_endian(run, at + 16) + ((little_endian(run, at + 20) & 16777215) << 32);
        flags := get_byte(run, at + 23);
        at_midnight := flags & 1 <> 0;
        at := at + 24;
        max_score := NULL;
        place := NULL;
        event := NULL;
        sitting := NULL;
        choice := NULL;
        IF flags & 4 <> 0 THEN -- The arrival, which no view shows.
            WHILE get_byte(run, at) >= 128 LOOP
                at := at + 1;
            END LOOP;
            at := at + 1;
        END IF;
        IF flags & 8 <> 0 THEN
            max_score := as_real(little_endian(run, at));
            at := at + 4;
        END IF;
        -- Field 0 is the order, and 1 to 3 are the texts. Each is a varint, or starts with one.
        FOR field IN (flags & 16 = 0)::integer .. 3 * (flags & 32 <> 0)::integer LOOP
            number := 0;
            shift := 0;
            LOOP
                number := number | ((get_byte(run, at) & 127)::bigint << shift);
                at := at + 1;
                EXIT WHEN get_byte(run, at - 1) < 128;
                shift := shift + 7;
            END LOOP;
            IF field = 0 THEN
                place := number;
            ELSIF number > 0 THEN
                CASE field
                    WHEN 1 THEN event := substr(run, at + 1, number::integer);
                    WHEN 2 THEN sitting := substr(run, at + 1, number::integer);
                    ELSE choice := substr(run, at + 1, number::integer);
                END CASE;
                at := at + number;
            END IF;
        END LOOP;
        RETURN NEXT;
    END LOOP;
END
$$;
-- +goose StatementEnd

CREATE VIEW warehouse_datasets AS
SELECT as_text(name) AS dataset,
    (header ->> 'created')::timestamptz AS created,
    (header ->> 'students')::bigint AS students,
    (header ->> 'responses')::bigint AS responses,
    (header ->> 'revision')::bigint AS revision
FROM datasets;

CREATE VIEW warehouse_responses AS
SELECT as_text(datasets.name) AS dataset,
    as_text(stored.student) AS student,
    response.id,
    as_text(bank.id) AS exercise,
    response.score,
    response.max_score,
    -- The days go apart from the rest, which keeps every millisecond exact.
    (timestamp '1970-01-01' + make_interval(days => (nullif(milliseconds, 0) / 86400000)::integer)
        + milliseconds % 86400000 * interval '1 millisecond') AT TIME ZONE 'UTC' AS answered_at,
    milliseconds <> 0 AND milliseconds % 86400000 = 0 AND NOT at_midnight AS date_only,
    response.place AS answer_order,
    as_text(response.choice) AS choice,
    as_text(response.event) AS event,
    as_text(response.sitting) AS sitting,
    stored.revision
FROM datasets
JOIN (
    SELECT dataset, student, responses, changed AS revision FROM runs
    UNION ALL
    SELECT dataset, entry.student, entry.response, revision
    FROM journal, unnest(students, responses) AS entry (student, response)
) AS stored ON stored.dataset = datasets.id
CROSS JOIN unpack_responses(stored.responses) AS response
CROSS JOIN LATERAL (SELECT id FROM bank WHERE dataset = stored.dataset AND number = response.exercise LIMIT 1) AS bank;

CREATE VIEW warehouse_students AS
SELECT as_text(datasets.name) AS dataset, as_text(students.id) AS student, as_json(value) ->> 'name' AS name
FROM datasets JOIN students ON students.dataset = datasets.id;

CREATE VIEW warehouse_groups AS
SELECT as_text(datasets.name) AS dataset, as_text(memberships.name) AS group_name, as_text(student) AS student
FROM datasets JOIN memberships ON memberships.dataset = datasets.id;

CREATE VIEW warehouse_exercises AS
SELECT as_text(datasets.name) AS dataset,
    as_text(bank.id) AS exercise,
    array(SELECT json_array_elements_text(as_json(value) -> 'concepts')) AS concepts,
    as_json(value) ->> 'text' AS text
FROM datasets JOIN bank ON bank.dataset = datasets.id AND kind = 'exercise';

CREATE VIEW warehouse_concepts AS
SELECT as_text(datasets.name) AS dataset,
    as_text(bank.id) AS concept,
    as_json(value) ->> 'name' AS name,
    as_json(value) ->> 'parent' AS parent
FROM datasets JOIN bank ON bank.dataset = datasets.id AND kind = 'concept';

CREATE VIEW warehouse_sittings AS
SELECT as_text(datasets.name) AS dataset,
    sitting ->> 'id' AS sitting,
    as_text(bank.id) AS quiz,
    as_json(bank.value) ->> 'name' AS quiz_name,
    (sitting ->> 'date')::date AS date,
    coalesce((sitting ->> 'attempt')::integer, 1) AS attempt
FROM datasets
JOIN bank ON bank.dataset = datasets.id AND kind = 'quiz'
CROSS JOIN json_array_elements(as_json(bank.value) -> 'sittings') AS sittings (sitting);
