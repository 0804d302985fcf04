package importer

import (
	"bufio"
	"errors"
	"os"
	"unsafe"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
)

// spoolBytes of rows stay in memory.
var spoolBytes = 48 << 20

// spool keeps the rows that have been read until all files have, in memory up to a budget and beyond that on disk.
type spool struct {
	path string
	file *os.File
	size int64
	// held are the tracks with rows in memory, which take inUse of the budget's bytes.
	held          []*track
	inUse, budget int
	picked        chunk
}

// track is one feed's rows for one home, as they were in the file.
type track struct {
	home *home
	from *input
	feed *feed
	// zoned says that the stamps named their offset, and so are in UTC.
	zoned bool
	rows  int
	// The earlier rows are spilled, and the later ones in the buffer.
	spilled []extent
	buffer  buffer
}

// buffer is some rows of a track.
type buffer struct {
	stamps, lines ramps
	pieces        [][]float64
	rows          int
}

// extent is a buffer on disk: its ramps of stamps, its ramps of lines, and its values.
type extent struct {
	offset                int64
	stamps, lines, values int
}

// chunk is some rows of one feed in a batch.
type chunk struct {
	stamps []data.Stamp
	lines  []int32
	values []float64
}

// pick returns those of some rows that are wanted, where nil wants all. The result holds until the next call.
func (s *spool) pick(all chunk, rows []int32, wanted []bool) chunk {
	if len(rows) == len(all.values) && wanted == nil {
		return all
	}
	p := &s.picked
	p.stamps = p.stamps[:0]
	p.lines = p.lines[:0]
	p.values = p.values[:0]
	for _, row := range rows {
		if wanted == nil || wanted[row] {
			p.stamps = append(p.stamps, all.stamps[row])
			p.lines = append(p.lines, all.lines[row])
			p.values = append(p.values, all.values[row])
		}
	}
	return *p
}

// add copies a chunk that is not empty to the end of a track.
func (s *spool) add(t *track, c chunk) {
	b := &t.buffer
	if b.rows == 0 {
		s.held = append(s.held, t)
	}
	// Pieces of a few pages each are never copied to grow.
	const pieceValues = 2048
	if n := len(b.pieces); n == 0 || len(b.pieces[n-1])+len(c.values) > pieceValues {
		b.pieces = append(b.pieces, nil)
	}
	last := &b.pieces[len(b.pieces)-1]
	*last = append(*last, c.values...)
	b.rows += len(c.values)
	t.rows += len(c.values)

	rampBytes := len(bytesOf(b.stamps)) + len(bytesOf(b.lines))
	b.stamps = extend(b.stamps, c.stamps)
	b.lines = extend(b.lines, c.lines)
	s.inUse += len(bytesOf(c.values)) + len(bytesOf(b.stamps)) + len(bytesOf(b.lines)) - rampBytes
}

// spill writes all rows to disk if there are too many in memory.
func (s *spool) spill() (err error) {
	if s.inUse < s.budget {
		return nil
	}
	if s.file == nil {
		if s.file, err = os.Create(s.path); err != nil {
			return err
		}
	}
	const writeBytes = 256 << 10
	out := bufio.NewWriterSize(s.file, writeBytes)
	write := func(part []byte) {
		n, _ := out.Write(part) // Flush reports it
		s.size += int64(n)
	}
	for _, t := range s.held {
		b := t.buffer
		t.spilled = append(t.spilled, extent{offset: s.size, stamps: len(b.stamps), lines: len(b.lines), values: b.rows})
		write(bytesOf(b.stamps))
		write(bytesOf(b.lines))
		for _, piece := range b.pieces {
			write(bytesOf(piece))
		}
		t.buffer = buffer{}
	}
	s.held = nil
	s.inUse = 0
	return out.Flush()
}

// take returns all of a track's rows, once. Calls for different tracks may run at the same time.
func (s *spool) take(t *track) (ingest.Series, error) {
	stamps := make([]data.Stamp, 0, t.rows)
	origins := make([]ingest.Origin, 0, t.rows)
	values := make([]float64, 0, t.rows)
	expand := func(ofStamps, ofLines ramps) {
		for stamp := range ofStamps.all {
			stamps = append(stamps, data.Stamp(stamp))
		}
		for line := range ofLines.all {
			origins = append(origins, ingest.Origin{Line: int32(line)})
		}
	}

	for _, e := range t.spilled {
		both := make(ramps, e.stamps+e.lines)
		if _, err := s.file.ReadAt(bytesOf(both), e.offset); err != nil {
			return ingest.Series{}, err
		}
		expand(both[:e.stamps], both[e.stamps:])
		before := len(values)
		values = values[:before+e.values]
		if _, err := s.file.ReadAt(bytesOf(values[before:]), e.offset+int64(len(bytesOf(both)))); err != nil {
			return ingest.Series{}, err
		}
	}
	expand(t.buffer.stamps, t.buffer.lines)
	for _, piece := range t.buffer.pieces {
		values = append(values, piece...)
	}
	t.buffer = buffer{}
	column := frame.Numbers(t.feed.name, nil, values, 0)
	return ingest.Series{Stamps: stamps, Origins: origins, Columns: []*frame.Column{column}}, nil
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	file := s.file
	s.file = nil
	return errors.Join(file.Close(), os.Remove(s.path))
}

// bytesOf is the memory of some values. Only this process reads the spool, so their layout is no concern.
func bytesOf[T ramp | float64](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

// ramp is n numbers in equal steps. Stamps and line numbers are mostly a few of these.
type ramp struct{ start, step, n int64 }

type ramps []ramp

func extend[T ~int32 | ~int64](r ramps, numbers []T) ramps {
	if len(r) == 0 {
		r = append(r, ramp{start: int64(numbers[0]), n: 1})
		numbers = numbers[1:]
	}
	for _, number := range numbers {
		last := &r[len(r)-1]
		switch v := int64(number); {
		case last.n == 1:
			last.step = v - last.start
			last.n++
		case v == last.start+last.step*last.n:
			last.n++
		default:
			r = append(r, ramp{start: v, n: 1})
		}
	}
	return r
}

// all yields the numbers.
func (r ramps) all(yield func(int64) bool) {
	for _, part := range r {
		for i := range part.n {
			if !yield(part.start + i*part.step) {
				return
			}
		}
	}
}
