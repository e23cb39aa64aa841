-- Every statement that the application runs on bookmarks.

-- name: add_bookmark
INSERT INTO bookmarks (reader_id, article_id)
VALUES (:reader_id, :article_id);

-- name: remove_bookmark
DELETE FROM bookmarks
WHERE reader_id = :reader_id AND article_id = :article_id;

-- name: list_bookmarks
SELECT article_id
FROM bookmarks
WHERE reader_id = :reader_id
GROUP BY article_id
ORDER BY MIN(id) DESC;
