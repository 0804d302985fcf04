package parquet

import (
	"math/bits"
	"sync"
)

// A run encodes several megabytes for each home. Memory that is new to the process takes
// ten times as long to fill as memory that it has used before, so chunks can hand theirs on.

// spareBytes has a pool for each power of two of capacity.
var spareBytes [bits.UintSize]sync.Pool

// leastRecycled is the size under which the allocator does as well.
const leastRecycled = 4 << 10

// roomFor returns no bytes, with a capacity of at least n.
func roomFor(n int) []byte {
	if n < leastRecycled {
		return make([]byte, 0, n)
	}
	class := bits.Len(uint(n - 1))
	if spare, found := spareBytes[class].Get().(*[]byte); found {
		return (*spare)[:0]
	}
	return make([]byte, 0, 1<<class)
}

// Recycle gives the chunk's memory to later ones. The chunk then fits no file, and recycling it again does nothing.
func (c *Chunk) Recycle() {
	if cap(c.bytes) >= leastRecycled {
		spareBytes[bits.Len(uint(cap(c.bytes)))-1].Put(new(c.bytes))
	}
	*c = Chunk{isRecycled: true}
}
