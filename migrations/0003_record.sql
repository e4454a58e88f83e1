-- The DSSE envelope, as it is exported. `record` repeats what it says, for queries.
ALTER TABLE releases ADD COLUMN envelope text NOT NULL;

-- The public halves of the keys that have signed releases. The last one signs now.
CREATE TABLE signing_keys (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_key text NOT NULL UNIQUE,
    endorsement json, -- null for the first
    since timestamptz NOT NULL DEFAULT clock_timestamp()
);

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON signing_keys
    EXECUTE FUNCTION append_only();
