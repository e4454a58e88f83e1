-- For a warehouse that exists only to try Assent: it may read every source, and may put models
-- into any schema that this superuser creates.
GRANT pg_read_all_data TO assent_reader;
GRANT USAGE, CREATE ON SCHEMA public TO assent_publisher;
ALTER DEFAULT PRIVILEGES GRANT USAGE, CREATE ON SCHEMAS TO assent_publisher;
