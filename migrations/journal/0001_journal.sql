-- For a warehouse without transactions, beside its other books in the state database.

-- Changes that were begun, and are not yet known to be over. `Entry` in the code says what each is.
CREATE TABLE journal (
    id uuid PRIMARY KEY,
    job uuid NOT NULL,
    tables text[] NOT NULL, -- nothing else may write these meanwhile
    environment uuid,
    is_swap boolean NOT NULL,
    entry jsonb NOT NULL,
    steps_done integer NOT NULL DEFAULT 0,
    holder uuid NOT NULL,
    held_until timestamptz NOT NULL
);

-- Tables and views that are of use to one attempt only, or for a moment and to no job.
CREATE TABLE scratch (
    name text PRIMARY KEY,
    is_view boolean NOT NULL,
    job uuid,
    attempt integer,
    noted_at timestamptz NOT NULL DEFAULT now()
);
