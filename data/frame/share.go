package frame

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
)

// rowsID stands for some stamps by where they are in memory.
type rowsID struct {
	first *data.Stamp
	count int
}

// Once computes something that depends only on a key and on some stamps, which other frames may have too.
func Once[V any](f *Frame, key any, stamps []data.Stamp, compute func() (value V, bytes int)) V {
	id := rowsID{count: len(stamps)}
	if len(stamps) > 0 {
		id.first = &stamps[0]
	}
	value, _ := cache.Get(f.Cache, [2]any{key, id}, func() (V, int, error) {
		value, bytes := compute()
		return value, bytes + 8*len(stamps), nil // the entry keeps the stamps alive
	})
	return value
}

// Derive makes columns of one column and some stamps. For a shared column that is done once per key.
func (f *Frame) Derive(key any, c *Column, stamps []data.Stamp, compute func() []*Column) []*Column {
	if !c.Shared {
		return compute()
	}
	return Once(f, [2]any{key, c}, stamps, func() (columns []*Column, bytes int) {
		columns = compute()
		for _, made := range columns {
			made.Shared = true
			bytes += 8 * len(made.Values)
		}
		return columns, bytes + 8*len(c.Values)
	})
}
