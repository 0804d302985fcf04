package importer

import (
	"bufio"
	"errors"
	"os"
	"unsafe"

	"github.com/etd-explorer/etd/data"
)

// ramp is n numbers in equal steps. Stamps and line numbers are mostly a few of these.
type ramp struct{ start, step, n int64 }

type ramps []ramp

// extend returns how many ramps that added.
func extend[T ~int32 | ~int64](r *ramps, values []T) int {
	before := len(*r)
	if before == 0 && len(values) > 0 {
		*r = append(*r, ramp{int64(values[0]), 0, 1})
		values = values[1:]
	}
	for _, value := range values {
		switch last, v := &(*r)[len(*r)-1], int64(value); {
		case last.n == 1:
			last.step = v - last.start
			last.n = 2
		case v == last.start+last.step*last.n:
			last.n++
		default:
			*r = append(*r, ramp{v, 0, 1})
		}
	}
	return len(*r) - before
}

func expand[T ~int32 | ~int64](values []T, r ramps) []T {
	for _, part := range r {
		for i := range part.n {
			values = append(values, T(part.start+i*part.step))
		}
	}
	return values
}

// buffer is some rows of a series.
type buffer struct {
	stamps, lines ramps
	values        [][]float64
	count         int
}

// extent is a buffer on disk.
type extent struct {
	offset                int64
	stamps, lines, values int
}

// spool keeps the rows that have been read until all files have, in memory up to a limit and beyond that on disk.
type spool struct {
	path   string
	file   *os.File
	size   int64
	held   []*series // those with rows in memory
	inUse  int       // bytes
	budget int
}

func bytesOf[T ramp | float64](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}

func (p *spool) add(s *series, stamps []data.Stamp, lines []int32, values []float64) {
	if s.count == 0 && len(values) > 0 {
		p.held = append(p.held, s)
	}
	// Pieces of a few pages each are never copied to grow.
	const pieceValues = 2048
	if n := len(s.values); n == 0 || len(s.values[n-1])+len(values) > pieceValues {
		s.values = append(s.values, nil)
	}
	last := &s.values[len(s.values)-1]
	*last = append(*last, values...)
	s.count = s.count + len(values)
	s.rows = s.rows + len(values)
	p.inUse += 8*len(values) + int(unsafe.Sizeof(ramp{}))*(extend(&s.stamps, stamps)+extend(&s.lines, lines))
}

// spill writes all rows to disk if there are too many in memory.
func (p *spool) spill() (err error) {
	if p.inUse < p.budget {
		return nil
	}
	if p.file == nil {
		if p.file, err = os.Create(p.path); err != nil {
			return err
		}
	}
	out := bufio.NewWriterSize(p.file, 1<<18)
	write := func(part []byte) {
		n, _ := out.Write(part) // Flush reports it
		p.size += int64(n)
	}
	for _, s := range p.held {
		s.spilled = append(s.spilled, extent{p.size, len(s.stamps), len(s.lines), s.count})
		write(bytesOf(s.stamps))
		write(bytesOf(s.lines))
		for _, piece := range s.values {
			write(bytesOf(piece))
		}
		s.buffer = buffer{}
	}
	p.held = nil
	p.inUse = 0
	return out.Flush()
}

// take returns all of a series' rows, once. Calls for different series may run at the same time.
func (p *spool) take(s *series) (stamps []data.Stamp, lines []int32, values []float64, err error) {
	stamps = make([]data.Stamp, 0, s.rows)
	lines = make([]int32, 0, s.rows)
	values = make([]float64, 0, s.rows)
	for _, e := range s.spilled {
		both := make(ramps, e.stamps+e.lines)
		values = values[:len(values)+e.values]
		_, errRamps := p.file.ReadAt(bytesOf(both), e.offset)
		_, errValues := p.file.ReadAt(bytesOf(values[len(values)-e.values:]), e.offset+int64(len(bytesOf(both))))
		if err := errors.Join(errRamps, errValues); err != nil {
			return nil, nil, nil, err
		}
		stamps = expand(stamps, both[:e.stamps])
		lines = expand(lines, both[e.stamps:])
	}
	stamps = expand(stamps, s.stamps)
	lines = expand(lines, s.lines)
	for _, piece := range s.values {
		values = append(values, piece...)
	}
	s.buffer = buffer{}
	return stamps, lines, values, nil
}

func (p *spool) close() error {
	if p.file == nil {
		return nil
	}
	file := p.file
	p.file = nil
	return errors.Join(file.Close(), os.Remove(p.path))
}
