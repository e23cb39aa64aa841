CREATE TABLE squad_layout (version integer NOT NULL);
INSERT INTO squad_layout VALUES (1);

-- A name is bytes, since it may hold a zero byte and must sort the same in every locale.
CREATE TABLE squad_records (
    tenant text COLLATE "C" NOT NULL,
    collection text COLLATE "C" NOT NULL,
    name bytea NOT NULL,
    version text NOT NULL,
    value bytea NOT NULL,
    PRIMARY KEY (tenant, collection, name)
);

-- A whole commit in one statement: it takes one trip, and no client that stalls can hold a lock.
-- It returns false, having changed nothing, if a record is not at the version that its write expects.
CREATE FUNCTION squad_commit(
    of_tenant text, new_version text,
    collections text[], names bytea[], ops text[], expected_versions text[], new_values bytea[]
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    lock_id bigint;
    found_version text;
BEGIN
    -- A row lock would not cover a record that is not there yet. One order for all rules out deadlocks.
    FOR lock_id IN
        SELECT hashtextextended(of_tenant || '/' || key.collection || '/' || encode(key.name, 'hex'), 0)
        FROM unnest(collections, names) AS key (collection, name) ORDER BY 1
    LOOP
        PERFORM pg_advisory_xact_lock(lock_id);
    END LOOP;

    FOR i IN 1 .. cardinality(names) LOOP
        CONTINUE WHEN ops[i] = 'clear';
        SELECT version INTO found_version FROM squad_records
        WHERE tenant = of_tenant AND collection = collections[i] AND name = names[i] FOR SHARE;
        IF found_version IS DISTINCT FROM expected_versions[i] THEN
            RETURN false;
        END IF;
    END LOOP;

    FOR i IN 1 .. cardinality(names) LOOP
        IF ops[i] = 'put' THEN
            INSERT INTO squad_records VALUES (of_tenant, collections[i], names[i], new_version, new_values[i])
            ON CONFLICT (tenant, collection, name) DO UPDATE SET version = excluded.version, value = excluded.value;
        ELSIF ops[i] IN ('delete', 'clear') THEN
            DELETE FROM squad_records WHERE tenant = of_tenant AND collection = collections[i] AND name = names[i];
        END IF;
    END LOOP;

    -- Money is spent on the strength of a commit, so it must be on disk when it returns.
    IF current_setting('synchronous_commit') = 'off' THEN
        PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
    RETURN true;
END
$$;
