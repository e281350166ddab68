-- +goose Up

-- The stamps that servers compare, beside those that the rows of datasets and models give.
CREATE TABLE signals (
    topic bytea,
    name  bytea,
    stamp uuid NOT NULL DEFAULT gen_random_uuid(),
    PRIMARY KEY (topic, name)
);

-- What servers leave for each other, such as a job's progress. A crash or a failover empties it.
CREATE UNLOGGED TABLE notes (
    name  bytea PRIMARY KEY,
    value bytea NOT NULL
);

-- +goose StatementBegin
CREATE FUNCTION send_notice() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_notify(TG_TABLE_SCHEMA, '');
    RETURN NULL;
END $$;

-- A transaction that changes many keys, as a restore does, stamps them once.
CREATE FUNCTION stamp_keys() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    INSERT INTO signals (topic, name) VALUES ('keys', '')
    ON CONFLICT (topic, name) DO UPDATE SET stamp = excluded.stamp WHERE NOT signals.xmin = pg_current_xact_id()::xid;
    RETURN NULL;
END $$;
-- +goose StatementEnd

-- An edit of a dataset sends no notice, since transactions that send one commit one at a time.
CREATE TRIGGER stamp AFTER INSERT OR UPDATE OR DELETE ON keys EXECUTE FUNCTION stamp_keys();
CREATE TRIGGER notice AFTER INSERT OR UPDATE OR DELETE ON models EXECUTE FUNCTION send_notice();
CREATE TRIGGER notice AFTER INSERT OR UPDATE OR DELETE ON deleted_datasets EXECUTE FUNCTION send_notice();
CREATE TRIGGER notice AFTER INSERT OR UPDATE OR DELETE ON signals EXECUTE FUNCTION send_notice();
