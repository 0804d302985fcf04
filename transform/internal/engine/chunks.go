package engine

import (
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// chunkSet is the encoded columns of one row group, by name. It is safe for concurrent use.
type chunkSet struct {
	mu     sync.Mutex
	chunks map[string]*store.Chunk
	// own are those that no other home has.
	own []*store.Chunk
	// under supplies the columns that the set lacks.
	under *chunkSet
}

func (s *chunkSet) put(name string, chunk *store.Chunk) {
	s.share(name, chunk)
	s.mu.Lock()
	defer s.mu.Unlock()
	if chunk != nil {
		s.own = append(s.own, chunk)
	}
}

// share is put for a chunk that outlasts the row group.
func (s *chunkSet) share(name string, chunk *store.Chunk) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.chunks == nil {
		s.chunks = map[string]*store.Chunk{}
	}
	s.chunks[name] = chunk
}

func (s *chunkSet) get(name string) *store.Chunk {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if chunk, ok := s.chunks[name]; ok {
		return chunk
	}
	return s.under.get(name)
}

func (s *chunkSet) putKeys(project, home int64, stamps *store.Chunk) {
	s.put(data.ProjectID, store.EncodeConstant(store.Int, project, stamps.Rows()))
	s.put(data.HouseholdID, store.EncodeConstant(store.Int, home, stamps.Rows()))
	s.share(data.ReadingDate, stamps)
}
