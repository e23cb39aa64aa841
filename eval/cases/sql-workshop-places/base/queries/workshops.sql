-- name: coming_workshops
SELECT id, title, day
FROM workshops
WHERE day >= :today
ORDER BY day, id;
