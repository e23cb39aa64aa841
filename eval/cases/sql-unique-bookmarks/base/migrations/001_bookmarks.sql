-- SQLite. Migrations run in order while the application is stopped,
-- and the runner rolls back at the first error.
CREATE TABLE bookmarks (
    id INTEGER PRIMARY KEY,
    reader_id INTEGER NOT NULL,
    article_id INTEGER NOT NULL
);

CREATE INDEX bookmarks_by_reader ON bookmarks (reader_id);
