package store

import (
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
)

// StampChunks encodes grids, and keeps the last of each step, since most homes of a project have the same.
// The zero value is ready, and safe for concurrent use.
type StampChunks struct {
	mu   sync.Mutex
	last map[time.Duration]encodedGrid
}

type encodedGrid struct {
	grid  data.Grid
	chunk *Chunk
}

// Of returns a chunk that other callers may get too.
func (c *StampChunks) Of(grid data.Grid) *Chunk {
	c.mu.Lock()
	last := c.last[grid.Step]
	c.mu.Unlock()
	if last.chunk != nil && last.grid == grid {
		return last.chunk
	}

	chunk := EncodeGrid(grid)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last == nil {
		c.last = map[time.Duration]encodedGrid{}
	}
	c.last[grid.Step] = encodedGrid{grid: grid, chunk: chunk}
	return chunk
}
