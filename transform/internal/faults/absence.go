package faults

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/analog"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const (
	// An absence at either end is a finding from this long, and from this share of the time.
	shortestAbsence = 12 * time.Hour
	absentShare     = 0.015
	// Beyond this share of a home's time, a fill rests on too little, and leaving it out is suggested.
	unfillableShare = 0.25
)

func isLongAbsence(absent, whole time.Duration) bool {
	return absent >= shortestAbsence && float64(absent) >= absentShare*float64(whole)
}

func (s *Sketch) isLongAbsence(rows impute.Rows) bool {
	return isLongAbsence(s.lengthOf(rows), time.Duration(s.Grid.Last()-s.Grid.Start))
}

// knownRows spans the rows in which any of some meters has values.
func (s *Sketcher) knownRows(meters []data.Meter) impute.Rows {
	rows := impute.Rows{From: s.Grid.Len}
	for _, m := range meters {
		if known := s.meters[m].known; known.Len() > 0 {
			rows = impute.Rows{From: min(rows.From, known.From), To: max(rows.To, known.To)}
		}
	}
	return rows
}

// findShortMeters finds those that start after their home, or end before it.
func (s *Sketcher) findShortMeters() {
	home := s.rowsIn(s.alive)
	for _, c := range s.channels() {
		own := s.knownRows(s.metersOf(c))
		if own.Len() > 0 && s.channel(c).total > 0 {
			s.addShortMeter(data.Late, c, impute.Rows{From: home.From, To: own.From}, "starts %s after")
			s.addShortMeter(data.Stopped, c, impute.Rows{From: own.To, To: home.To}, "ends %s before")
		}
	}
}

func (s *Sketcher) addShortMeter(kind data.Fault, c channel, rows impute.Rows, format string) {
	if !s.isLongAbsence(rows) {
		return
	}
	madeNothing := (c == pv || c == exports) && analog.HadNoPanels(s.Grid, rows, s.connection())
	f := s.newFinding(kind, s.periodOf(rows), c, s.usualAmount(s.channel(c), rows))
	f.Meters = s.metersOf(c)
	f.Proven = true
	f.isOfNewPanels = madeNothing && kind == data.Late
	outcome := "so that time is estimated, or missing if no neighbour has it"
	if madeNothing {
		outcome = "and the home imports all through that time, so it made nothing then"
	}
	isFilledWell := madeNothing && kind == data.Stopped
	if !isFilledWell && float64(rows.Len()) > unfillableShare*float64(s.Grid.Len) {
		s.suggest(&f, data.Correction{Verb: data.LeaveOut, Meters: f.Meters})
	}
	f.Why = fmt.Sprintf("The %v meter "+format+" the home's others, %s.", c, describeLength(s.lengthOf(rows)), outcome)
	s.findings = append(s.findings, f)
}

// DropNewPanels is for a method that gives zeros to the time before they were laid, which is then no fault.
func (s *Sketch) DropNewPanels() {
	s.findings = slices.DeleteFunc(s.findings, func(f Finding) bool { return f.isOfNewPanels })
}

// connection gives what the grid's meter measured.
func (s *Sketcher) connection() analog.Connection {
	through := func(meters []data.Meter, row int) (sum float64) {
		if len(meters) == 0 {
			return data.Null()
		}
		for _, m := range meters {
			sum += s.meters[m].Diffs[row]
		}
		return sum
	}
	importing := s.metersOf(imports)
	exporting := s.metersOf(exports)
	return func(row int) (imported, exported float64) {
		if data.IsNull(s.imported.at(s.hoursOf(impute.Rows{From: row, To: row + 1}).from)) {
			return data.Null(), through(exporting, row) // a rise that was spread shows no halt
		}
		return through(importing, row), through(exporting, row)
	}
}

// usualPeriod is that of most of a project's homes, with how far they stray from it at either end.
type usualPeriod struct {
	data.Period
	startsWithin, endsWithin time.Duration
}

func usualPeriodOf(homes []*Sketch) (usual usualPeriod) {
	var firsts, lasts []float64
	for _, s := range homes {
		if s.alive.Last != 0 {
			firsts = append(firsts, time.Duration(s.alive.First).Minutes())
			lasts = append(lasts, -time.Duration(s.alive.Last).Minutes())
		}
	}
	if len(firsts) == 0 {
		return usual
	}
	first, startsWithin := middleAndSpread(firsts)
	last, endsWithin := middleAndSpread(lasts)
	period := data.Period{First: data.Stamp(first), Last: data.Stamp(-last)}
	return usualPeriod{Period: period, startsWithin: startsWithin, endsWithin: endsWithin}
}

// middleAndSpread takes minutes. Homes that join over months have a wide spread, and none of them is late.
func middleAndSpread(minutes []float64) (middle, spread time.Duration) {
	const deviations = 4
	lowerMedian := func(values []float64) float64 { return data.Sorted(values)[(len(values)-1)/2] }
	centre := lowerMedian(minutes)
	distances := make([]float64, len(minutes))
	for i, v := range minutes {
		distances[i] = math.Abs(v - centre)
	}
	spread = time.Duration(deviations*lowerMedian(distances)) * time.Minute

	// Most homes can stop on one day. Then the project lasts as long as a fair part of the others does.
	const fairShare = 0.25
	fair := max(2, int(math.Ceil(fairShare*float64(len(minutes)))))
	if spread < shortestAbsence && len(minutes) > fair {
		centre = min(centre, data.Sorted(minutes)[fair-1])
	}
	return time.Duration(centre) * time.Minute, spread
}

// absences returns the findings of a home that starts after its project or its own table, or ends before.
func (s *Sketch) absences(usual usualPeriod) (findings []Finding) {
	if s.alive.Last == 0 {
		return nil
	}
	step := s.Grid.Step
	first := s.Grid.At(1)
	if s.alive.First > usual.First.Add(usual.startsWithin) && !s.isCutAt(usual.First) {
		first = min(first, usual.First)
	}
	last := s.Grid.Last()
	if s.alive.Last < usual.Last.Add(-usual.endsWithin) && !s.isCutAt(usual.Last) {
		last = max(last, usual.Last)
	}

	add := func(kind data.Fault, p data.Period, format string) {
		length := time.Duration(p.Last-p.First) + step
		if !isLongAbsence(length, time.Duration(last-first)) {
			return
		}
		c, own := s.mainLevel()
		f := s.newFinding(kind, p, c, own.perDay*length.Hours()/hoursPerDay)
		f.Share = float64(length) / float64(last-first)
		f.Proven = true
		f.Why = fmt.Sprintf(format, describeLength(length))
		if inTable := s.rowsIn(p); float64(inTable.Len()) > unfillableShare*float64(s.Grid.Len) {
			s.suggest(&f, data.Correction{Verb: data.LeaveOut})
		}
		findings = append(findings, f)
	}
	add(data.Late, data.Period{First: first, Last: s.alive.First.Add(-step)},
		"The home has no readings in the first %s of its project, so its totals are not of the whole period.")
	add(data.Stopped, data.Period{First: s.alive.Last.Add(step), Last: last},
		"The home has no readings in the last %s of its project, so its totals are not of the whole period.")
	return findings
}

// isCutAt reports whether the user has left a moment out of the home.
func (s *Sketch) isCutAt(moment data.Stamp) bool {
	for _, c := range s.Corrections {
		if c.Verb == data.LeaveOut && len(c.Meters) == 0 && c.Period.Holds(moment) {
			return true
		}
	}
	return false
}
