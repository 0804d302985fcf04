package importer

import (
	"slices"
	"time"
)

// Stream says that a file has the latest rows of a meter that goes on sending, after some that were imported before.
// Those give the new rows their spacing and the readings to go on from. The tables thus come out
// as one import of all rows would make them, wherever the stream was cut.
type Stream struct {
	// Home is the supplier's id, in which letter case and spaces count.
	Home string
	// CompleteFrom is the moment from which the file has every row that the stream ever had. It is zero at first.
	CompleteFrom time.Time
	// IsBelgian settles the low tariff, which a few minutes of rows cannot show.
	IsBelgian bool
}

// imports returns those that may take the stream's file, each for its home. No trigger is meant for that file's name.
func (s *Stream) imports(own []Import) (imports []*Import) {
	for _, i := range slices.Concat(own, builtIn()) {
		if i.Triggers == nil && i.Table == "" {
			i.Home = idSource{Name: s.Home, Exact: true}
			imports = append(imports, &i)
		}
	}
	return imports
}

// lowTariff returns the register for a new home, given the one that its rows show, if any.
func (s *Stream) lowTariff(shown string) string {
	switch {
	case s == nil:
		return shown
	case s.IsBelgian:
		return register2
	case shown == "":
		return register1
	}
	return shown
}

// streamOf returns nil for a home that comes from ordinary files.
func (j *job) streamOf(h *home) *Stream {
	if len(h.tracks) == 0 {
		return nil
	}
	return j.Streams[h.tracks[0].from.file.Path]
}

// settlesCell reports whether a delivery knows a reading better than the table does. The last reading of
// an import stands in for the end of its step, until later rows tell what the meter showed then.
func (j *job) settlesCell(g *placed, before []float64, i int) bool {
	if g.kind != kindReadings {
		return false
	}
	s := j.streamOf(g.home)
	if s == nil {
		return endsRun(before, i) && g.cells[i] > before[i] && g.hasReadingBefore(i, before[i])
	}
	if !s.CompleteFrom.IsZero() && !j.Clock.UTC(g.grid.At(i)).Time().Before(s.CompleteFrom) {
		return true
	}
	// Late rows that fill a hole also settle its edges.
	return endsRun(before, i) && !endsRun(g.cells, i)
}

// hasReadingBefore reports whether the step that ends at a row has a reading inside it, as in a log that has grown.
func (g *placed) hasReadingBefore(row int, reading float64) bool {
	from, _ := slices.BinarySearch(g.Stamps, g.grid.At(row-1)+1)
	to, _ := slices.BinarySearch(g.Stamps, g.grid.At(row))
	return slices.Contains(g.values()[from:to], reading)
}
