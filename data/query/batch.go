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
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
)

// openUnit is a household or project that a scan is reading.
type openUnit struct {
	*Scan
	scanUnit
	frame *store.Frame
	kept  []int32 // the rows that match; nil for all

	station *Weather
	starts  []data.Stamp // of the rows' intervals, for the weather
	length  time.Duration
}

// Each visits the rows that match, a household or project at a time and in
// stored order, with a column per field. The columns' memory is reused for the next visit.
func (s *Scan) Each(ctx context.Context, visit func(columns []*store.Column) error) error {
	columns := make([]*store.Column, len(s.Fields))
	for i := range columns {
		columns[i] = &store.Column{}
	}
	return s.eachUnit(ctx, func(u *openUnit) error {
		if err := parallel.Each(ctx, len(columns), func(i int) error { return u.readKept(s.Fields[i].Name, columns[i]) }); err != nil {
			return err
		}
		return visit(columns)
	})
}

// EachEncoded is Each for writing Parquet. Where all of a household's rows match, its chunks are copied.
func (s *Scan) EachEncoded(ctx context.Context, visit func(chunks []*store.Chunk) error) error {
	scratch := make([]store.Column, runtime.GOMAXPROCS(0))
	return s.eachUnit(ctx, func(u *openUnit) error {
		chunks := make([]*store.Chunk, len(s.Fields))
		err := parallel.ForEach(ctx, len(scratch), len(chunks), func(worker, i int) (err error) {
			if field := s.Fields[i]; u.kept == nil && s.available[field.Name].origin == fromTable {
				chunks[i], err = u.frame.Carry(field, nil)
			} else if err = u.readKept(field.Name, &scratch[worker]); err == nil {
				chunks[i] = store.EncodeNamed(field.Name, &scratch[worker])
			}
			return err
		})
		if err != nil {
			return err
		}
		return visit(chunks)
	})
}

// Notes says where the weather was lacking, after the scan has run.
func (s *Scan) Notes() []string {
	notes := slices.Clone(s.notes)
	for _, w := range slices.SortedFunc(maps.Keys(s.joined), func(a, b *Weather) int { return a.Number - b.Number }) {
		notes = append(notes, w.DescribeLacking(s.joined[w].First, s.joined[w].Last))
	}
	return slices.DeleteFunc(slices.Compact(notes), func(note string) bool { return note == "" })
}

func (s *Scan) eachUnit(ctx context.Context, visit func(*openUnit) error) error {
	var scratch store.Column
	for _, unit := range s.units {
		frame, err := unit.OpenPlaced(data.Placement{Grid: data.Grid{Len: unit.Len()}})
		if err != nil {
			return err
		}
		u := &openUnit{Scan: s, scanUnit: unit, frame: frame}
		if err = cmp.Or(ctx.Err(), u.prepareWeather()); err == nil {
			err = u.selectRows(&scratch)
		}
		if err == nil && (u.kept == nil || len(u.kept) > 0) {
			u.noteJoined()
			err = visit(u)
		}
		if frame.Close(); err != nil {
			return err
		}
	}
	return nil
}

func (u *openUnit) prepareWeather() (err error) {
	if !u.weather {
		return nil
	}
	if u.station, err = u.dataset.WeatherOf(u.home); errors.Is(err, ErrNoStation) {
		u.notes = append(u.notes, err.Error())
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
		return nil
	}
	selection, err := u.dataset.Select(u.query.Table, idOf(u.query.Table, store.Unit{Project: u.home.Project, Household: u.home.ID}))
	if err != nil {
		return err
	}
	u.length = selection.Grid.Step
	for row, stamp := range u.starts {
		if stamp != data.NoStamp {
			u.starts[row] = data.Label(stamp, u.length, u.length)
		}
	}
	return nil
}

// noteJoined widens the period for which the unit's station was needed.
func (u *openUnit) noteJoined() {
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
	mask, err := u.filter.root.mask(u.Len(), func(c *condition, mask []bool) error {
		if u.available[c.name].origin == fromIndex {
			data.Fill(mask, c.holds(attribute(u.home, c.name)))
			return nil
		}
		if err := u.read(c.name, scratch); err != nil {
			return err
		}
		return c.compareColumn(scratch, mask)
	})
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
	if slices.Contains(mask, false) {
		u.kept = make([]int32, 0, len(mask))
		for row, holds := range mask {
			if holds {
				u.kept = append(u.kept, int32(row))
			}
		}
	}
	return nil
}

func (u *openUnit) read(name string, into *store.Column) error {
	switch column := u.available[name]; column.origin {
	case fromIndex:
		into.Repeat(column.Kind, attribute(u.home, name), u.Len())
	case fromWeather:
		u.station.join(column.Field, u.starts, u.length, into)
	default:
		return u.frame.Read(column.Field, into)
	}
	return nil
}

func (u *openUnit) readKept(name string, into *store.Column) error {
	err := u.read(name, into)
	if err == nil && u.kept != nil {
		into.Keep(u.kept)
	}
	return err
}
