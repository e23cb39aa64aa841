// Package links maps short codes to their targets.
package links

import "sync"

// Table is shared by all request handlers.
type Table struct {
	mu      sync.RWMutex
	targets map[string]string
}

func NewTable() *Table {
	return &Table{targets: map[string]string{}}
}

func (t *Table) Set(code, target string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.targets[code] = target
}

func (t *Table) Resolve(code string) (string, bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	target, ok := t.targets[code]
	return target, ok
}
