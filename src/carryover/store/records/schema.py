"""The tables that every engine has. Times are microseconds since 1970, in UTC.

A `record` or `details` column holds a whole record as JSON; the columns beside it are copies of the
fields that queries filter on. An engine supplies `{key}`, the type of a generated key that is never
reused; `{text}`, a text type that sorts by code point; and `{at}`, that column in an index with
the undated first.

`RECORD_TABLES` is version 1 and never changes. A new store goes through every version.
"""

RECORD_TABLES = """
CREATE TABLE workspaces (
    key {key},
    name {text} NOT NULL UNIQUE,
    epoch {text} NOT NULL,
    salt {text} NOT NULL,
    last_number BIGINT NOT NULL
);

CREATE TABLE log (
    workspace BIGINT NOT NULL,
    number BIGINT NOT NULL,
    at BIGINT NOT NULL,
    subject {text} NOT NULL,
    subject_id {text} NOT NULL,
    action {text} NOT NULL,
    actor {text},
    session {text},
    PRIMARY KEY (workspace, number)
);

CREATE TABLE projects (
    workspace BIGINT NOT NULL,
    id {text} NOT NULL,
    name_key {text} NOT NULL,
    mode {text} NOT NULL,
    record {text} NOT NULL,
    PRIMARY KEY (workspace, id)
);
CREATE INDEX projects_restricted ON projects (workspace) WHERE mode <> 'on';

CREATE TABLE project_aliases (
    workspace BIGINT NOT NULL,
    alias {text} NOT NULL,
    project {text} NOT NULL,
    PRIMARY KEY (workspace, alias)
);

CREATE TABLE folder_modes (
    workspace BIGINT NOT NULL,
    folder {text} NOT NULL,
    mode {text} NOT NULL,
    PRIMARY KEY (workspace, folder)
);

CREATE TABLE sessions (
    workspace BIGINT NOT NULL,
    id {text} NOT NULL,
    project {text},
    started BIGINT,
    record {text} NOT NULL,
    PRIMARY KEY (workspace, id)
);
CREATE INDEX sessions_by_start ON sessions (workspace, project, started);

CREATE TABLE session_aliases (
    workspace BIGINT NOT NULL,
    project {text} NOT NULL,
    alias {text} NOT NULL,
    session {text} NOT NULL,
    PRIMARY KEY (workspace, project, alias)
);
CREATE INDEX session_aliases_by_session ON session_aliases (workspace, session);

CREATE TABLE topics (
    workspace BIGINT NOT NULL,
    id {text} NOT NULL,
    project {text},
    name {text} NOT NULL,
    name_key {text} NOT NULL,
    domain {text},
    touched BIGINT NOT NULL,
    record {text} NOT NULL,
    PRIMARY KEY (workspace, id)
);
CREATE UNIQUE INDEX topics_by_name ON topics (workspace, name_key, COALESCE(project, ''));
CREATE INDEX topics_by_touch ON topics (workspace, touched DESC, id);

CREATE TABLE links (
    workspace BIGINT NOT NULL,
    source {text} NOT NULL,
    target {text} NOT NULL,
    record {text} NOT NULL,
    PRIMARY KEY (workspace, source, target)
);
CREATE INDEX links_by_target ON links (workspace, target);

CREATE TABLE texts (
    key {key},
    workspace BIGINT NOT NULL,
    author {text},
    content {text} NOT NULL
);

CREATE TABLE entries (
    key {key},
    workspace BIGINT NOT NULL,
    id {text} NOT NULL,
    version BIGINT,
    text BIGINT NOT NULL,
    number BIGINT NOT NULL,
    project {text},
    scope {text} NOT NULL,
    topic {text},
    kind {text} NOT NULL,
    status {text} NOT NULL,
    role {text},
    origin {text} NOT NULL,
    origin_family {text} NOT NULL,
    domain {text},
    channel {text},
    session {text},
    branch {text},
    import_run {text},
    external_id {text},
    fingerprint {text} NOT NULL,
    importance INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    -- "rule" or "goal" while it is an active one, which every briefing asks for.
    standing {text},
    withheld INTEGER NOT NULL DEFAULT 0,
    due BIGINT,
    at BIGINT,
    -- For finding what needs a review. Whoever reads these judges each entry afresh.
    expires BIGINT,
    verified INTEGER NOT NULL,
    citing INTEGER NOT NULL,
    disputed INTEGER NOT NULL
);
CREATE UNIQUE INDEX entries_by_id ON entries (id, workspace);
CREATE UNIQUE INDEX entries_by_text ON entries (text);
CREATE INDEX entries_by_fingerprint ON entries (fingerprint);
-- The columns after `key` let these two count and list texts without reading the table.
CREATE INDEX entries_by_kind ON entries (kind, workspace, {at}, key, status, withheld, text);
CREATE INDEX entries_by_project
    ON entries (project, workspace, kind, {at}, key, status, withheld, text);
CREATE INDEX entries_global ON entries (scope, kind, {at}) WHERE scope = 'global';
CREATE INDEX entries_by_number ON entries (number);
CREATE INDEX entries_by_topic ON entries (topic, {at}) WHERE topic IS NOT NULL;
CREATE INDEX entries_by_topic_kind
    ON entries (topic, kind, {at}, key, workspace, status, withheld) WHERE topic IS NOT NULL;
CREATE INDEX entries_by_session ON entries (session, key) WHERE session IS NOT NULL;
CREATE INDEX entries_by_branch ON entries (branch, project, kind, {at}) WHERE branch IS NOT NULL;
CREATE INDEX entries_by_external_id ON entries (external_id) WHERE external_id IS NOT NULL;
CREATE INDEX entries_by_role ON entries (role) WHERE role IS NOT NULL;
CREATE INDEX entries_pinned ON entries (pinned) WHERE pinned = 1;
CREATE INDEX entries_standing ON entries (standing, importance, {at}) WHERE standing IS NOT NULL;
CREATE INDEX entries_expiring ON entries (workspace, expires) WHERE expires IS NOT NULL;
CREATE INDEX entries_citing ON entries (citing, number) WHERE citing = 1;
CREATE INDEX entries_disputed ON entries (disputed, number) WHERE disputed = 1;
CREATE INDEX entries_captured ON entries (origin, verified, number)
    WHERE origin = 'captured' AND kind <> 'turn';

CREATE TABLE versions (
    key {key},
    workspace BIGINT NOT NULL,
    id {text} NOT NULL,
    entry BIGINT NOT NULL,
    text BIGINT NOT NULL,
    parent {text},
    number BIGINT NOT NULL,
    action {text} NOT NULL,
    recorded BIGINT NOT NULL,
    since BIGINT,
    until BIGINT,
    status {text} NOT NULL,
    topic {text},
    actor {text},
    session {text},
    note {text},
    details {text} NOT NULL
);
CREATE INDEX versions_by_entry ON versions (entry);
CREATE INDEX versions_by_text ON versions (text);

CREATE TABLE derivations (
    workspace BIGINT NOT NULL,
    source {text} NOT NULL,
    entry BIGINT NOT NULL,
    -- Whether retiring the source withholds the entry. Forgetting it always erases the entry.
    binding INTEGER NOT NULL,
    PRIMARY KEY (workspace, source, entry)
);
CREATE INDEX derivations_by_entry ON derivations (entry);

CREATE TABLE tombstones (
    workspace BIGINT NOT NULL,
    entry {text} NOT NULL,
    salt {text} NOT NULL,
    digest {text} NOT NULL,
    PRIMARY KEY (workspace, entry, digest)
);
CREATE INDEX tombstones_by_digest ON tombstones (workspace, digest);

CREATE TABLE keys (
    name {text} PRIMARY KEY,
    digest {text} NOT NULL UNIQUE,
    record {text} NOT NULL
);

CREATE TABLE state (
    workspace BIGINT NOT NULL,
    section {text} NOT NULL,
    name {text} NOT NULL,
    value {text} NOT NULL,
    updated BIGINT NOT NULL,
    PRIMARY KEY (workspace, section, name)
);
"""

# Each table whose rows have a checksum, with the columns that tell one row from another.
IDENTITIES = {
    "workspaces": ("key",),
    "log": ("workspace", "number"),
    "projects": ("workspace", "id"),
    "project_aliases": ("workspace", "alias"),
    "folder_modes": ("workspace", "folder"),
    "sessions": ("workspace", "id"),
    "session_aliases": ("workspace", "project", "alias"),
    "topics": ("workspace", "id"),
    "links": ("workspace", "source", "target"),
    "texts": ("key",),
    "entries": ("key",),
    "versions": ("key",),
    "derivations": ("workspace", "source", "entry"),
    "tombstones": ("workspace", "entry", "digest"),
    "keys": ("name",),
    "state": ("workspace", "section", "name"),
}

VERSION_2 = """
ALTER TABLE entries ADD COLUMN about_files INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN guarding INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN unjudged INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN is_clients INTEGER NOT NULL DEFAULT 1;
-- A row with an `owner` is seen by that person alone.
ALTER TABLE entries ADD COLUMN owner TEXT;
ALTER TABLE versions ADD COLUMN owner TEXT;
ALTER TABLE sessions ADD COLUMN owner TEXT;
ALTER TABLE entries ADD COLUMN author TEXT;
ALTER TABLE topics ADD COLUMN author TEXT;
-- Each name between line breaks. NULL on a pinned entry that is pinned for everyone.
ALTER TABLE entries ADD COLUMN pinned_by TEXT;
CREATE INDEX entries_of_others ON entries (workspace, author) WHERE author <> 'local';
CREATE INDEX entries_unjudged ON entries (unjudged, number) WHERE unjudged = 1;
CREATE INDEX entries_about_files ON entries (about_files, number) WHERE about_files = 1;
CREATE INDEX entries_guarding ON entries (guarding, number) WHERE guarding = 1;
DROP INDEX entries_captured;
CREATE INDEX entries_captured ON entries (origin, verified, number)
    WHERE origin IN ('captured', 'distilled') AND kind <> 'turn';
CREATE INDEX entries_told ON entries (workspace, importance)
    WHERE origin IN ('captured', 'distilled', 'import:client-history')
    AND kind NOT IN ('turn', 'episode');
""" + "".join(f"ALTER TABLE {table} ADD COLUMN checksum BIGINT;" for table in IDENTITIES)
