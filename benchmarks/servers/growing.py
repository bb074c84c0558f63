"""Grows a PostgreSQL project to any size, by copying its items and all that hangs on them."""

import psycopg

# Each table, with its columns that hold ids of copied rows.
COPIED = {
    "corpus_item": {},
    "labels_suggestion": {"item_id": "corpus_item"},
    "labels_finallabel": {"item_id": "corpus_item"},
    "labels_assignment": {"item_id": "corpus_item"},
    "labels_annotation": {"item_id": "corpus_item", "assignment_id": "labels_assignment"},
}
VARIED = {"key": "key || '-' || copy", "lottery": "abs(hashtext(key || '-' || copy) / 2) * 2"}


def grow(database_url: str, items: int) -> None:
    with psycopg.connect(database_url, autocommit=True) as database:

        def values(sql: str) -> list:
            return [row[0] for row in database.execute(sql)]

        if values("SHOW is_superuser") == ["on"]:
            database.execute("SET session_replication_role = replica")  # Skips foreign-key checks.
        database.execute("SET maintenance_work_mem = '512MB'")
        last = {table: values(f"SELECT coalesce(max(id), 0) FROM {table}")[0] for table in COPIED}
        for table, references in COPIED.items():
            shifted = {"id": table, **references}
            changed = {name: f"{name} + copy * {last[of]}" for name, of in shifted.items()}
            columns = values(
                f"SELECT column_name FROM information_schema.columns WHERE table_name = '{table}'"
            )
            sources = [(VARIED | changed).get(name, f'"{name}"') for name in columns]
            quoted = ", ".join(f'"{name}"' for name in columns)
            # Building an index anew takes a fraction of the time of adding to it row by row.
            indexes = database.execute(
                "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = %s "
                "AND indexname NOT IN (SELECT conname FROM pg_constraint)",
                [table],
            ).fetchall()
            for name, _definition in indexes:
                database.execute(f'DROP INDEX "{name}"')
            for copy in range(1, -(-items // last["corpus_item"])):
                database.execute(
                    f"INSERT INTO {table} ({quoted}) SELECT {', '.join(sources)} "
                    f"FROM {table}, (SELECT {copy}::bigint AS copy) AS copies "
                    f"WHERE id <= {last[table]} "
                    f"AND {changed.get('item_id', changed['id'])} <= {items} ORDER BY id"
                )
            for _name, definition in indexes:
                database.execute(definition)
            values(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")
        database.execute("VACUUM ANALYZE")
