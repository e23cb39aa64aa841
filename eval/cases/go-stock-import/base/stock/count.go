// Package stock keeps a shop's stock levels in SQLite.
package stock

import (
	"context"
	"database/sql"
	"fmt"
)

type Line struct {
	SKU      string
	Quantity int
}

const upsert = `INSERT INTO levels (sku, quantity) VALUES (?, ?)
ON CONFLICT (sku) DO UPDATE SET quantity = excluded.quantity`

// SaveCount records the counted quantity of each line.
func SaveCount(ctx context.Context, db *sql.DB, lines []Line) error {
	for _, line := range lines {
		if _, err := db.ExecContext(ctx, upsert, line.SKU, line.Quantity); err != nil {
			return fmt.Errorf("save %s: %w", line.SKU, err)
		}
	}
	return nil
}
