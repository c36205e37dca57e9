"""All SQL: the connection, the log, its guards, the snapshots and the schema."""
