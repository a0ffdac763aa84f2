CREATE EXTENSION IF NOT EXISTS vector;

-- The log, in the layout that `eventsourcing` reads and writes.
CREATE TYPE stored_event_uuid AS (
    originator_id uuid, originator_version bigint, topic text, state bytea
);
CREATE TABLE stored_events (
    originator_id uuid NOT NULL,
    originator_version bigint NOT NULL,
    topic text NOT NULL,
    state bytea NOT NULL,
    notification_id bigserial,
    PRIMARY KEY (originator_id, originator_version)
);
ALTER TABLE stored_events ALTER COLUMN state SET STORAGE EXTERNAL;  -- ciphertext does not compress
CREATE UNIQUE INDEX stored_events_notification_id_idx ON stored_events (notification_id);
CREATE INDEX stored_events_tombstones ON stored_events (notification_id)
    WHERE topic IN ('message.forgotten', 'user.erased');

CREATE FUNCTION refuse_to_change_the_log() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'The event log is append-only: % is refused.', TG_OP
        USING HINT = 'To remove content, forget the message or erase the user through the API.';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON stored_events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_to_change_the_log();
-- ALWAYS: it also holds in a session that has switched ordinary triggers off.
ALTER TABLE stored_events ENABLE ALWAYS TRIGGER append_only;

-- The key store. It has to be kept with the log.
CREATE TABLE users (
    ref uuid PRIMARY KEY,
    user_id text COLLATE "C" NOT NULL UNIQUE,
    key bytea NOT NULL,
    id_key bytea NOT NULL  -- derives ids and decrypts nothing, so an export can take it along
);
CREATE TABLE pairs (
    ref uuid PRIMARY KEY,
    user_ref uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    character_id text COLLATE "C" NOT NULL,
    UNIQUE (user_ref, character_id)
);
CREATE TABLE data_keys (
    id uuid PRIMARY KEY,
    user_ref uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    wrapped bytea NOT NULL,
    sources uuid[]
);
CREATE INDEX ON data_keys (user_ref);
CREATE INDEX ON data_keys USING gin (sources) WHERE sources IS NOT NULL;
-- Imported users. Until one is finished they have no pairs, so no worker looks at them.
CREATE TABLE arrivals (
    user_ref uuid PRIMARY KEY REFERENCES users ON DELETE CASCADE,
    export_id uuid NOT NULL,
    pair_refs uuid[] NOT NULL,
    lines bigint NOT NULL DEFAULT 0,
    finished bool NOT NULL DEFAULT false
);

-- Exact prompts and raw model output, encrypted.
CREATE TABLE traces (
    hash text PRIMARY KEY,
    user_ref uuid NOT NULL REFERENCES users ON DELETE CASCADE,
    sources uuid[] NOT NULL,
    written_at timestamptz NOT NULL,
    content bytea NOT NULL
);
CREATE INDEX ON traces (user_ref);
CREATE INDEX ON traces (written_at);
