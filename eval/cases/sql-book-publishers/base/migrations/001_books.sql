-- SQLite. Migrations run in order while the application is stopped.
CREATE TABLE books (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    shelf TEXT NOT NULL,
    publisher TEXT
);

CREATE INDEX books_by_shelf ON books (shelf);

-- The application reads books only through this view.
CREATE VIEW catalogue AS SELECT id, title, shelf, publisher FROM books;
