package cache_test

import (
	"errors"
	"io"
	"testing"

	"github.com/etd-explorer/etd/data/cache"
)

func TestTheLeastRecentlyUsedValueGoes(t *testing.T) {
	c := cache.New(2500)
	loads := ""
	for _, key := range []string{"a", "b", "a", "c", "a", "b"} {
		value, err := cache.Get(c, key, func() (string, int, error) {
			loads += key
			return key, 1000, nil
		})
		if value != key || err != nil {
			t.Errorf("%s gives %q: %v", key, value, err)
		}
	}
	if loads != "abcb" {
		t.Errorf("it loaded %s, want abcb", loads)
	}
}

func TestAnErrorIsNotKept(t *testing.T) {
	c := cache.New(1000)
	_, err := cache.Get(c, "key", func() (int, int, error) { return 0, 0, io.EOF })
	if _, found := cache.Peek[int](c, "key"); found || !errors.Is(err, io.EOF) {
		t.Errorf("it is kept (%v), or the error is lost: %v", found, err)
	}
}
