-- What must commit together with the rows and views that it describes.

-- The latest attempt at each job. An earlier one can write nothing.
CREATE TABLE fences (
    job uuid PRIMARY KEY,
    attempt integer NOT NULL,
    raised_at timestamptz NOT NULL DEFAULT now()
);

-- The plan that each environment's views show.
CREATE TABLE markers (
    environment uuid PRIMARY KEY,
    project uuid NOT NULL,
    plan uuid NOT NULL,
    swapped_at timestamptz NOT NULL DEFAULT now()
);

-- The views that Assent made, and for whom. It replaces or drops no other.
CREATE TABLE names (
    schema text NOT NULL,
    name text NOT NULL,
    project uuid NOT NULL,
    environment uuid NOT NULL,
    PRIMARY KEY (schema, name)
);

-- What is published in the schema of snapshots. `Contents` in the code says what each column means.
CREATE TABLE snapshots (
    name text PRIMARY KEY,
    intervals jsonb NOT NULL,
    computed_at timestamptz,
    restated_at timestamptz,
    generation bigint NOT NULL,
    writes bigint NOT NULL,
    copied_at bigint
);
