package query

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"runtime"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
)

// openUnit is a household or project that a scan is reading.
type openUnit struct {
	*Scan
	scanUnit
	frame *store.GridReader
	rows  *parquet.Reader // from the first row that matches to the last; nil if none does
	kept  []int32         // those of them that match; nil for all

	station *Weather
	without error        // why there is no station
	starts  []data.Stamp // of the rows' intervals, for the weather
	length  time.Duration
}

// Each visits the rows that match, a household or project at a time and in
// stored order, with a column per field. The columns' memory is reused for the next visit.
func (s *Scan) Each(ctx context.Context, visit func(columns []*store.Column) error) error {
	return eachUnit(ctx, s, visit, func(u *openUnit, field store.Field, _, earlier *store.Column) (*store.Column, error) {
		column := cmp.Or(earlier, &store.Column{})
		return column, u.readKept(field.Name, column)
	})
}

// EachEncoded is Each for writing Parquet. Where all of a household's rows match, its chunks are copied.
func (s *Scan) EachEncoded(ctx context.Context, visit func(chunks []*store.Chunk) error) error {
	return eachUnit(ctx, s, func(chunks []*store.Chunk) error { return visit(slices.Clone(chunks)) },
		func(u *openUnit, field store.Field, scratch *store.Column, _ *store.Chunk) (*store.Chunk, error) {
			if u.rows == u.frame.Reader && u.kept == nil && s.available[field.Name].origin == fromTable {
				return u.frame.Carry(field, nil)
			}
			if err := u.readKept(field.Name, scratch); err != nil {
				return nil, err
			}
			return store.EncodeNamed(field.Name, scratch), nil
		})
}

// Homes returns the households that the scan may have rows of or, in a project table, one for each project.
func (s *Scan) Homes() (homes []data.Household) {
	for _, u := range s.units {
		homes = append(homes, u.home)
	}
	return homes
}

// Read returns some fields of the rows that match for one of the Homes, in new memory. It is safe for concurrent use.
func (s *Scan) Read(home int, fields []store.Field) (columns []*store.Column, err error) {
	u := &openUnit{Scan: s, scanUnit: s.units[home]}
	err = u.open(&store.Column{})
	if u.frame != nil {
		defer u.frame.Close()
	}
	for i := 0; i < len(fields) && err == nil; i++ {
		columns = append(columns, &store.Column{Kind: fields[i].Kind})
		if u.rows != nil {
			err = u.readKept(fields[i].Name, columns[i])
		}
	}
	return columns, err
}

// HeldBack names the columns that may be personal, and were not asked for by name.
func (s *Scan) HeldBack() []string { return s.heldBack }

// Notes says which columns were held back and, after the scan has run, where the weather was lacking.
func (s *Scan) Notes() []string {
	notes := slices.Clone(s.notes)
	if len(s.heldBack) > 0 {
		notes = append(notes, "these columns may be personal, and come only if they are named in full: "+data.List(s.heldBack))
	}
	for _, w := range slices.SortedFunc(maps.Keys(s.joined), func(a, b *Weather) int { return a.Number - b.Number }) {
		notes = append(notes, w.DescribeLacking(s.joined[w].First, s.joined[w].Last))
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

// batchCells bounds what is read side by side, unless one household has more: 16 MB.
const batchCells = 2 << 20

// eachUnit makes something of each field of a few units at a time, on all cores, and visits them in order.
// Produce gets scratch memory, and what it made for the same place in the batch before.
func eachUnit[T any](ctx context.Context, s *Scan, visit func([]T) error, produce func(u *openUnit, field store.Field, scratch *store.Column, earlier T) (T, error)) error {
	scratch := make([]store.Column, runtime.GOMAXPROCS(0))
	fields := len(s.Fields)
	made := make([]T, 4*len(scratch)*fields)
	for units := s.units; len(units) > 0; {
		var batch []*openUnit
		for cells := 0; len(units) > 0 && len(batch) < len(made)/fields && cells < batchCells; units = units[1:] {
			batch = append(batch, &openUnit{Scan: s, scanUnit: units[0]})
			cells = cells + units[0].Len()*fields
		}
		err := parallel.ForEach(ctx, len(scratch), len(batch), func(worker, i int) error { return batch[i].open(&scratch[worker]) })
		if err == nil {
			err = parallel.ForEach(ctx, len(scratch), len(batch)*fields, func(worker, i int) (err error) {
				if u := batch[i/fields]; u.rows != nil {
					made[i], err = produce(u, s.Fields[i%fields], &scratch[worker], made[i])
				}
				return err
			})
		}
		for i, u := range batch {
			if u.frame != nil {
				u.frame.Close()
			}
			if err == nil && u.rows != nil {
				u.noteJoined()
				err = visit(made[i*fields:][:fields])
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *openUnit) open(scratch *store.Column) (err error) {
	if u.frame, err = u.OpenPlaced(data.Placement{Grid: data.Grid{Len: u.Len()}}); err != nil {
		return err
	}
	u.rows = u.frame.Reader
	if err := u.prepareWeather(); err != nil {
		return err
	}
	return u.selectRows(scratch)
}

func (u *openUnit) prepareWeather() (err error) {
	if !u.weather {
		return nil
	}
	if u.station, err = u.dataset.WeatherOf(u.home); errors.Is(err, ErrNoStation) {
		u.without = err
	} else if err != nil {
		return err
	}
	var stamps store.Column
	if err := u.frame.Read(store.Field{Name: data.ReadingDate, Kind: store.Time}, &stamps); err != nil {
		return err
	}
	u.starts = stamps.Stamps()
	if interval, resampled := IntervalOf(u.query.Table); resampled {
		u.length = interval.Step()
		u.moveStarts(IntervalOffset(u.length, u.frame.Bins()))
		return nil
	}
	selection, err := u.dataset.Select(u.query.Table, idOf(u.query.Table, store.Unit{Project: u.home.Project, Household: u.home.ID}))
	if err != nil {
		return err
	}
	u.length = selection.Grid.Step
	u.moveStarts(-u.length)
	return nil
}

func (u *openUnit) moveStarts(by time.Duration) {
	for row, stamp := range u.starts {
		if stamp != data.NoStamp {
			u.starts[row] = stamp.Add(by)
		}
	}
}

// noteJoined widens the period for which the unit's station was needed.
func (u *openUnit) noteJoined() {
	if u.without != nil && !slices.Contains(u.notes, u.without.Error()) {
		u.notes = append(u.notes, u.without.Error())
	}
	if u.station == nil {
		return
	}
	span := u.joined[u.station]
	for i := range cmp.Or(len(u.kept), len(u.starts)) {
		if u.kept != nil {
			i = int(u.kept[i])
		}
		if start := u.starts[i]; start != data.NoStamp {
			span = data.Period{First: min(cmp.Or(span.First, start), start), Last: max(span.Last, start.Add(u.length-1))}
		}
	}
	u.joined[u.station] = span
}

func (u *openUnit) selectRows(scratch *store.Column) error {
	mask, err := u.where.Mask(u, scratch)
	if err != nil {
		return err
	}
	if period := u.query.Period; period != (data.Period{}) {
		if err := u.frame.Read(store.Field{Name: data.ReadingDate, Kind: store.Time}, scratch); err != nil {
			return err
		}
		for row, stamp := range scratch.Stamps() {
			mask[row] = mask[row] && stamp != data.NoStamp && period.Holds(stamp)
		}
	}
	u.keep(mask)
	return nil
}

func (u *openUnit) keep(mask []bool) {
	from := slices.Index(mask, true)
	to := len(mask)
	if from < 0 {
		u.rows = nil
		return
	}
	for !mask[to-1] {
		to--
	}
	if to-from < len(mask) {
		u.rows = u.rows.Slice(from, to)
		mask = mask[from:to]
		if u.starts != nil {
			u.starts = u.starts[from:to]
		}
	}
	if slices.Contains(mask, false) {
		for row, holds := range mask {
			if holds {
				u.kept = append(u.kept, int32(row))
			}
		}
	}
}

// Constant is for [expr.Table]. What the index says of a home holds for all its rows.
func (u *openUnit) Constant(name string) (string, bool) {
	if u.available[name].origin != fromIndex {
		return "", false
	}
	return Attribute(u.home, name), true
}

// Bounds is for [expr.Table].
func (u *openUnit) Bounds(name string) *store.Column {
	if u.available[name].origin != fromTable {
		return nil
	}
	return u.Rows.Bounds(name)
}

// Read reads a column of the table, the index or the weather, for the rows from the first that matches to the last.
func (u *openUnit) Read(name string, into *store.Column) error {
	switch column := u.available[name]; column.origin {
	case fromIndex:
		into.Repeat(column.Kind, Attribute(u.home, name), u.rows.Len())
	case fromWeather:
		u.station.join(column.Field, u.starts, u.length, into)
	default:
		return u.rows.Read(column.Field, into)
	}
	return nil
}

func (u *openUnit) readKept(name string, into *store.Column) error {
	err := u.Read(name, into)
	if err == nil && u.kept != nil {
		into.Keep(u.kept)
	}
	return err
}
