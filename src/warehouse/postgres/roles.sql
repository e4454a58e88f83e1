-- The roles that Assent needs. Run this in the warehouse's database as a superuser, give the
-- three logins passwords, and grant `assent_reader` USAGE and SELECT on your sources.
DO $$
DECLARE
    role record;
BEGIN
    FOR role IN VALUES
        ('assent_publisher', 'LOGIN'), -- owns tables and views; never evaluates submitted SQL
        ('assent_builder', 'LOGIN'),   -- runs unreviewed SQL
        ('assent_runner', 'LOGIN'),    -- runs released SQL
        ('assent_views', 'NOLOGIN'),   -- owns the queries of VIEW models
        ('assent_reader', 'NOLOGIN')   -- what the last three may read
    LOOP
        IF to_regrole(role.column1) IS NULL THEN
            EXECUTE format('CREATE ROLE %I %s', role.column1, role.column2);
        END IF;
    END LOOP;

    GRANT assent_reader TO assent_builder, assent_runner, assent_views;
    GRANT assent_views TO assent_publisher;
    EXECUTE format(
        'GRANT CONNECT, TEMPORARY ON DATABASE %I TO assent_publisher, assent_builder, assent_runner',
        current_database());
    EXECUTE format('GRANT CREATE ON DATABASE %I TO assent_publisher', current_database());
END $$;
