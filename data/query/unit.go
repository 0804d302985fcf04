package query

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/store"
)

// openUnit is a home or project that a scan is reading.
type openUnit struct {
	*Scan
	scanUnit
	whole *store.GridReader
	rows  *parquet.Reader // from the first row that matches to the last; nil if none does
	kept  []int32         // those of them that match; nil for all
	// grid has the stamps of those rows if the footer tells them, and else no rows.
	grid data.Grid

	station *Weather
	without error        // why there is no station
	starts  []data.Stamp // of the rows' intervals, for the weather
	length  time.Duration
}

// open finds the rows that match. They stay as they are stored, and are not put on a grid.
func (u *openUnit) open(scratch *store.Column) (err error) {
	if u.whole, err = u.OpenPlaced(data.Placement{Grid: data.Grid{Len: u.Len()}}); err != nil {
		return err
	}
	u.rows = u.whole.Reader
	u.grid = u.gridInFooter()
	if err := u.prepareWeather(); err != nil {
		return err
	}
	u.narrowToTime()
	if u.rows == nil {
		return nil
	}
	return u.selectRows(scratch)
}

// Len is for [expr.Table].
func (u *openUnit) Len() int {
	if u.rows == nil {
		return u.Rows.Len()
	}
	return u.rows.Len()
}

func (u *openUnit) close() {
	if u.whole != nil {
		u.whole.Close()
	}
}

// prepareWeather finds the unit's station, and the stretch of time that each row stands for.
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
	if err := u.whole.Read(store.Field{Name: data.ReadingDate, Kind: store.Time}, &stamps); err != nil {
		return err
	}
	u.starts = stamps.Stamps()
	if interval, resampled := IntervalOf(u.query.Table); resampled {
		u.length = interval.Step()
		u.moveStarts(IntervalOffset(u.length, u.whole.Bins()))
		return nil
	}
	if u.query.Table == Fine {
		u.length = time.Nanosecond // each row gets the hour that its stamp closes
		u.moveStarts(-u.length)
		return nil
	}
	id := idOf(u.query.Table, store.Unit{Project: u.home.Project, Household: u.home.ID})
	selection, err := u.dataset.Select(u.query.Table, id)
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
			span = widen(span, start, start.Add(u.length-1))
		}
	}
	u.joined[u.station] = span
}

func (u *openUnit) selectRows(scratch *store.Column) error {
	mask, err := u.where.Mask(u, scratch)
	if err != nil {
		return err
	}
	if period := u.query.Period; period != (data.Period{}) && u.grid.Len == 0 {
		if err := u.rows.Read(store.Field{Name: data.ReadingDate, Kind: store.Time}, scratch); err != nil {
			return err
		}
		for row, stamp := range scratch.Stamps() {
			mask[row] = mask[row] && stamp != data.NoStamp && period.Holds(stamp)
		}
	}
	u.keep(mask)
	return nil
}

// narrow keeps only a stretch of the rows, so that pages outside it are not decoded.
func (u *openUnit) narrow(from, to int) {
	if from >= to {
		u.rows = nil
		return
	}
	if to-from == u.rows.Len() {
		return
	}
	u.rows = u.rows.Slice(from, to)
	if u.grid.Len > 0 {
		u.grid = data.Grid{Start: u.grid.At(from), Step: u.grid.Step, Len: to - from}
	}
	if u.starts != nil {
		u.starts = u.starts[from:to]
	}
}

// keep narrows the rows to the stretch with matches, and lists those if they are not all.
func (u *openUnit) keep(mask []bool) {
	to := len(mask)
	for to > 0 && !mask[to-1] {
		to--
	}
	from := max(slices.Index(mask[:to], true), 0)
	u.narrow(from, to)
	mask = mask[from:to]

	matches := 0
	for _, holds := range mask {
		matches += data.OneIf(holds)
	}
	if matches == len(mask) {
		return
	}
	kept := make([]int32, matches)
	count := 0
	for row, holds := range mask {
		kept[count] = int32(row) // writing always is quicker than guessing
		count += data.OneIf(holds)
	}
	u.kept = kept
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
func (u *openUnit) Read(name string, into *store.Column) error { return u.read(name, nil, into) }

// readKept is Read for only the rows that match.
func (u *openUnit) readKept(name string, into *store.Column) error { return u.read(name, u.kept, into) }

// read reads some of the rows, or all for nil.
func (u *openUnit) read(name string, rows []int32, into *store.Column) error {
	switch column := u.available[name]; column.origin {
	case fromIndex:
		into.Repeat(column.Kind, Attribute(u.home, name), cmp.Or(len(rows), u.rows.Len()))
	case fromWeather:
		u.station.join(column.Field, u.starts, u.length, into)
		into.Keep(rows)
	default:
		return u.readStored(column.Field, rows, into)
	}
	return nil
}
