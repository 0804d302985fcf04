package plausible

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
)

// Kind is how much is known of a row. A higher one is less.
type Kind uint8

// The kinds of rows.
const (
	Measured Kind = iota // or null
	Closed               // imputed, in a gap whose total the meter's counter fixes
	Open                 // imputed, in a gap whose total is an estimate
)

// Series is the amounts of a meter, or of a sum of meters, in one home.
type Series struct {
	Grid   data.Grid
	Values []float64 // with the stored fill
	Kinds  []Kind    // of each row; nil if all are measured
	// Seed tells homes apart, so that their fills are independent. The home's number serves.
	Seed int64
}

// AddMethods sets the kinds by the impute types of one of the series' meters, where those say that less is known.
func (s *Series) AddMethods(methods []data.Method) {
	if s.Kinds == nil {
		s.Kinds = make([]Kind, len(s.Values))
	}
	for row, method := range methods {
		switch {
		case method&^data.Reread == 0:
		case method.IsEstimate():
			s.Kinds[row] = Open
		default:
			s.Kinds[row] = max(s.Kinds[row], Closed)
		}
	}
}

// gap is rows of one kind that have values.
type gap struct {
	from, to int
	kind     Kind
}

// piece is rows of a gap, a day at most.
type piece struct {
	from, to int
	stated   amount
	// For each fill: the stretch that it borrows, and the total that it gives.
	borrowed [Count]stretch
	totals   Figures
}

// drawer fills the gaps of one series, and keeps its memory for the next.
type drawer struct {
	history
	source     rand.PCG
	random     *rand.Rand
	pieces     []piece
	candidates []stretch
	bent       []float64
}

var drawers = sync.Pool{New: func() any {
	d := new(drawer)
	d.random = rand.New(&d.source)
	return d
}}

// Draw fills the gaps that touch the rows from from up to to. A gap's fills are the same whatever rows are asked for.
func (s Series) Draw(from, to int) Fills {
	gaps := s.gaps(from, to)
	rows := 0
	for _, g := range gaps {
		rows += g.to - g.from
	}
	f := Fills{rows: make([]int, 0, rows), changes: make([]Changes, 0, rows)}
	s.eachGap(gaps, func(d *drawer, _ gap, unjudged int) {
		f.Unjudged += unjudged
		d.addTo(&f)
	})
	return f
}

// eachGap visits some gaps with a drawer that has their pieces, and the number of rows that had nothing to borrow.
func (s Series) eachGap(gaps []gap, visit func(d *drawer, g gap, unjudged int)) {
	if len(gaps) == 0 {
		return
	}
	d := drawers.Get().(*drawer)
	defer drawers.Put(d)
	d.learn(s)
	for _, g := range gaps {
		d.source.Seed(uint64(s.Seed), uint64(s.Grid.At(g.from)))
		unjudged := d.cut(g)
		d.shareOut(g)
		visit(d, g, unjudged)
	}
	d.Series = Series{} // or the pool would keep its memory
}

// gaps lists those that touch some rows and leave room for doubt.
func (s Series) gaps(from, to int) (gaps []gap) {
	kinds := s.Kinds[:min(len(s.Kinds), max(to, 0))]
	for row := 0; row < len(kinds); row++ {
		if kinds[row] == Measured || data.IsNull(s.Values[row]) {
			continue
		}
		g := gap{from: row, kind: s.Kinds[row]}
		for row+1 < len(s.Kinds) && s.Kinds[row+1] == g.kind && !data.IsNull(s.Values[row+1]) {
			row++
		}
		g.to = row + 1
		hasAmount := slices.ContainsFunc(s.Values[g.from:g.to], func(v float64) bool { return v != 0 })
		hasShape := g.to-g.from > 1 && hasAmount
		if g.to > from && (g.kind == Open || hasShape) {
			gaps = append(gaps, g)
		}
	}
	return gaps
}

// cut sets the pieces of a gap that have stretches to borrow, and counts the rows of the others.
func (d *drawer) cut(g gap) (unjudged int) {
	rows := g.to - g.from
	count := (rows + d.rowsPerDay - 1) / d.rowsPerDay
	d.pieces = slices.Grow(d.pieces[:0], count)
	for i := range count {
		// A piece is large, so it is set in its place.
		next := len(d.pieces)
		p := &d.pieces[:next+1][next]
		p.from = g.from + i*rows/count
		p.to = g.from + (i+1)*rows/count
		p.stated = d.amountOf(p.from, p.to)
		if d.borrow(p, g.kind, count == 1) {
			d.pieces = d.pieces[:next+1]
		} else {
			unjudged += p.to - p.from
		}
	}
	return unjudged
}

// addTo gives f the changes of the pieces' rows.
func (d *drawer) addTo(f *Fills) {
	for i := range d.pieces {
		p := &d.pieces[i]
		first := len(f.rows)
		for row := p.from; row < p.to; row++ {
			f.rows = append(f.rows, row)
		}
		f.changes = slices.Grow(f.changes, p.to-p.from)[:len(f.rows)]
		d.shape(p, f.changes[first:])
	}
}
