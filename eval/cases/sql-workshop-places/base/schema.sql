-- SQLite. Days are written YYYY-MM-DD.
CREATE TABLE workshops (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    day TEXT NOT NULL,
    capacity INTEGER NOT NULL CHECK (capacity > 0)
);

CREATE TABLE bookings (
    id INTEGER PRIMARY KEY,
    workshop_id INTEGER NOT NULL REFERENCES workshops (id),
    places INTEGER NOT NULL CHECK (places > 0),
    cancelled_at TEXT
);

-- One row is one person who waits for one place.
CREATE TABLE waiting (
    workshop_id INTEGER NOT NULL REFERENCES workshops (id),
    person_id INTEGER NOT NULL,
    PRIMARY KEY (workshop_id, person_id)
);
