package source

import (
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
)

// rowSet is the rows of one key, and what a source does about those that need a decision.
type rowSet struct {
	*rowReader
	ingest.Series
	key frame.Key
	// files has the name of each part that the rows came from.
	files []string
}

func (r *rowReader) newSet(key frame.Key) *rowSet {
	set := &rowSet{rowReader: r, key: key}
	for _, field := range r.fields {
		column := *field
		set.Columns = append(set.Columns, &column)
	}
	return set
}

func (s *rowSet) where(row int) string {
	origin := s.Origins[row]
	return fmt.Sprintf("%s, line %d", s.files[origin.Part], origin.Line)
}

// toUTC converts the rows from one on, which are those of the last file. Zoned tells for each time that it needs none.
func (s *rowSet) toUTC(first int, zoned []bool) {
	if s.Timezone.IsZero() {
		return
	}
	if !zoned[0] {
		s.stampsToUTC(first)
	}
	if s.Issues == nil || zoned[1] {
		return
	}
	for row := first; row < len(s.Issues); row++ {
		if wall := s.Issues[row]; wall != data.NoStamp {
			s.Issues[row] = lastAtWall(wall, s.Timezone.Location)
		}
	}
}

// stampsToUTC takes each issue by itself, since only its own hours follow each other.
func (s *rowSet) stampsToUTC(from int) {
	for from < len(s.Stamps) {
		to := from + 1
		for to < len(s.Stamps) && (s.Issues == nil || s.Issues[to] == s.Issues[from]) {
			to++
		}
		if guessed := ingest.ToUTC(s.Stamps[from:to], s.Timezone, s.closesPeriods()); guessed != nil {
			s.note(s.files[len(s.files)-1] + ": the hour that autumn repeats is there once, and counts as its first pass")
		}
		from = to
	}
}

// lastAtWall takes the second pass of the hour that autumn repeats. An issue that counts as later can leak nothing.
func lastAtWall(wall data.Stamp, zone *time.Location) data.Stamp {
	moment := wall.FromWall(zone)
	if later := moment.Add(time.Hour); later.Wall(zone) == wall {
		return later
	}
	return moment
}

// settle leaves one row for each moment, in order. Values that disagree are an error, unless Duplicates settles them.
func (s *rowSet) settle() error {
	rows := len(s.Stamps)
	s.Keep(func(row int) bool {
		return s.Stamps[row] != data.NoStamp && (s.Issues == nil || s.Issues[row] != data.NoStamp)
	})
	if left := rows - len(s.Stamps); left > 0 {
		s.note(fmt.Sprintf("%s: left out %s in the hour that spring skips, or without an issue time",
			s.files[0], data.Count(left, "row")))
	}
	return s.Settle(func(from, to int) error {
		for field := range s.Columns {
			if err := s.unite(field, from, to); err != nil {
				return err
			}
		}
		return nil
	})
}

// unite gives the first of some rows the value that they have together in a field. A null gives way to any value.
func (s *rowSet) unite(field, from, to int) error {
	c := s.Columns[field]
	var rows []int
	var values []float64
	for row := from; row < to; row++ {
		if !data.IsNull(c.Values[row]) {
			rows = append(rows, row)
			values = append(values, c.Values[row])
		}
	}
	if values == nil {
		return nil
	}
	other := slices.IndexFunc(values, func(v float64) bool { return v != values[0] })
	switch {
	case other < 0:
		c.Values[from] = values[0]
	case s.Duplicates == "":
		return fmt.Errorf("%s has two values at %v UTC, in %s and %s; by tells series apart, "+
			"timezone names a local clock, and duplicates: mean, first or last settles it",
			s.own[field].Name, s.Stamps[from], s.where(rows[0]), s.where(rows[other]))
	default:
		c.Values[from] = statOf(*s.fields[field], values, s.Duplicates)
	}
	return nil
}

// statOf puts values side by side in one bin, so that angles and texts combine as they do anywhere else.
func statOf(field frame.Column, values []float64, stat frame.Stat) float64 {
	field.Stamps = data.Grid{Step: 1, Len: len(values)}.Stamps()
	field.Values = values
	field.Step = 1
	bin := frame.Binning{Edges: []data.Stamp{0, data.Stamp(len(values))}}
	return bin.Bin(&field, field.Fitting(stat))[0][0]
}
