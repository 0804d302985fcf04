package transform

import (
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// chunkSet is the encoded columns of one row group, by name. It is safe for concurrent use.
type chunkSet struct {
	mu     sync.Mutex
	chunks map[string]*store.Chunk
	// under supplies the columns that the set lacks.
	under *chunkSet
}

func (s *chunkSet) put(name string, chunk *store.Chunk) {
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

// stampChunks has the last grid of each step, encoded. Most homes of a project share theirs.
type stampChunks map[time.Duration]encodedGrid

type encodedGrid struct {
	grid  data.Grid
	chunk *store.Chunk
}

func (c stampChunks) of(grid data.Grid) *store.Chunk {
	if c[grid.Step].grid != grid {
		c[grid.Step] = encodedGrid{grid, store.EncodeGrid(grid)}
	}
	return c[grid.Step].chunk
}

func (s *chunkSet) putKeys(project, household int64, stamps *store.Chunk) {
	s.put(data.ProjectID, store.EncodeConstant(store.Int, project, stamps.Rows()))
	s.put(data.HouseholdID, store.EncodeConstant(store.Int, household, stamps.Rows()))
	s.put(data.ReadingDate, stamps)
}

// outputs is the files of a pass. Each is written behind the computation, one row group at a time.
type outputs struct {
	files   map[data.Table]*output
	order   []data.Table
	quality *sideWriter[*coverage.Household]
}

type output struct {
	fields  []store.Field
	writer  *store.Writer
	writing errgroup.Group
}

// add appends a row group, if the pass writes the table.
func (o *outputs) add(table data.Table, set *chunkSet) error {
	file := o.files[table]
	if file == nil {
		return nil
	}
	chunks := make([]*store.Chunk, len(file.fields))
	for i, field := range file.fields {
		chunks[i] = set.get(field.Name)
	}
	return file.append(chunks)
}

func (file *output) append(chunks []*store.Chunk) error {
	if err := file.writing.Wait(); err != nil {
		return err
	}
	file.writing.Go(func() error { return file.writer.Append(chunks) })
	return nil
}

func (o *outputs) close() error {
	var closing errgroup.Group
	for _, file := range o.files {
		closing.Go(func() error {
			if err := file.writing.Wait(); err != nil {
				return err
			}
			return file.writer.Close()
		})
	}
	if o.quality != nil {
		closing.Go(o.quality.Close)
	}
	return closing.Wait()
}

func (o *outputs) abandon() {
	for _, file := range o.files {
		_ = file.writing.Wait()
		file.writer.Abandon()
	}
	if o.quality != nil {
		o.quality.Abandon()
	}
}

func (p *pass) createOutputs() (err error) {
	p.outputs.files = map[data.Table]*output{}
	schemas := p.schemas()
	for stage := p.first; stage <= p.last; stage++ {
		// An interval that no project fits gets tables without rows: etdtransform's loaders need all five.
		for _, table := range stage.Tables(p.intervals) {
			file := &output{fields: schemas[table]}
			if file.writer, err = store.Create(p.staging.TablePath(table), file.fields); err != nil {
				return err
			}
			p.outputs.files[table] = file
			p.outputs.order = append(p.outputs.order, table)
			if err := file.writer.SetNotes(p.notesFor(stage)); err != nil {
				return err
			}
		}
	}
	if p.has(Impute) {
		p.outputs.quality, err = createSide[*coverage.Household](p.staging, qualityFile, p.manifest.Run)
	}
	return err
}
