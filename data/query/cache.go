package query

import (
	"github.com/etd-explorer/etd/data/cache"
)

// SHIM for package cache.

type Cache = cache.Cache

func NewCache(bytes int) *Cache { return cache.New(bytes) }

func Peek[V any, K comparable](c *Cache, key K) (V, bool) { return cache.Peek[V](c, key) }

func Cached[K comparable, V any](c *Cache, key K, load func() (V, int, error)) (V, error) {
	return cache.Get(c, key, load)
}
