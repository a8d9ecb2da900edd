"""The engine for an organisation: PostgreSQL with pgvector, shared by any number of servers."""
