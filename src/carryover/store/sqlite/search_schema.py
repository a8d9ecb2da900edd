"""The tables of SQLite's two search indexes."""

SEARCH_TABLES = """
CREATE VIRTUAL TABLE keywords USING fts5(terms, tokenize = 'porter unicode61');

CREATE TABLE vectors (
    workspace INTEGER NOT NULL,
    model TEXT NOT NULL,
    text INTEGER NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (workspace, model, text)
);
CREATE INDEX vectors_by_text ON vectors (text);
"""
