// Package cache keeps values that are dear to compute, within a budget of memory.
package cache

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Cache keeps the most recently used values that fit in a number of bytes. It is safe for concurrent use.
type Cache struct {
	mu           sync.Mutex
	entries      *simplelru.LRU[any, entry]
	used, budget int
}

type entry struct {
	value any
	bytes int
}

// New returns an empty cache of a size.
func New(bytes int) *Cache {
	c := &Cache{budget: bytes}
	// The only error is a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ any, e entry) { c.used -= e.bytes })
	return c
}

// Reserve raises the cache's size to at least a number of bytes.
func (c *Cache) Reserve(bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.budget = max(c.budget, bytes)
}

// Peek returns the value for a key, if the cache has it.
func Peek[V any, K comparable](c *Cache, key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept, _ := c.entries.Get(key)
	value, found := kept.value.(V)
	return value, found
}

// Get returns the value for a key, from load if the cache lacks it. Load
// also gives the value's size in bytes. Errors are not kept.
func Get[K comparable, V any](c *Cache, key K, load func() (V, int, error)) (V, error) {
	if value, found := Peek[V](c, key); found {
		return value, nil
	}
	value, bytes, err := load()
	if err != nil {
		return value, err
	}
	Put(c, key, value, bytes)
	return value, nil
}

// Put keeps a value of a size in bytes.
func Put[K comparable, V any](c *Cache, key K, value V, bytes int) {
	const overhead = 200 // of an entry itself
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	c.entries.Add(key, entry{value: value, bytes: bytes + overhead})
	c.used += bytes + overhead
	for c.used > c.budget && c.entries.Len() > 1 {
		c.entries.RemoveOldest()
	}
}
