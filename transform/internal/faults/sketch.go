package faults

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Home says whose meters a [Sketcher] gets.
type Home struct {
	ID    int64
	Grid  data.Grid
	Clock data.Clock
	// Corrections are in the meters already.
	Corrections []data.Correction
}

// Sketch is what is kept of a home. It is a few kilobytes a year, and never changed.
type Sketch struct {
	Home
	// Print tells whether another home has the same data.
	Print Print

	// findings need no neighbours, and doubts do.
	findings []Finding
	doubts   []doubt

	// start is the midnight from which hours and days count.
	start data.Stamp
	// alive is the time in which any meter has values.
	alive  data.Period
	levels map[channel]*level
	clocks clocks
}

// Bytes is about the memory that it takes.
func (s *Sketch) Bytes() int {
	const (
		perDay     = 8
		perFinding = 400
		besides    = 4 // series per day that are no level
	)
	days := s.Grid.Len*int(s.Grid.Step/time.Minute)/int(data.Day/time.Minute) + 1
	return perDay*days*(len(s.levels)+besides) + perFinding*(len(s.findings)+len(s.doubts)+1)
}

// Repairs returns the corrections of the proven faults that can be mended in one way only.
func (s *Sketch) Repairs() (repairs []data.Correction) {
	for _, f := range s.findings {
		if f.State == Repaired {
			repairs = append(repairs, *f.Fix)
		}
	}
	return repairs
}

// After returns the sketch of the repaired home, with the findings that led to its repairs.
func (s *Sketch) After(repaired *Sketch) *Sketch {
	both := *repaired
	both.findings = slices.DeleteFunc(slices.Clone(s.findings), func(f Finding) bool { return f.State != Repaired })
	both.findings = append(both.findings, repaired.Unrepaired().findings...)
	return &both
}

// Unrepaired returns the sketch for a run that makes no repairs, and so leaves those findings open.
func (s *Sketch) Unrepaired() *Sketch {
	open := *s
	open.findings = slices.Clone(s.findings)
	for i := range open.findings {
		if open.findings[i].State == Repaired {
			open.findings[i].State = Open
		}
	}
	return &open
}

// A Sketcher looks at one home at a time, and reuses its memory for the next.
type Sketcher struct {
	*draft
	hours    int
	meters   [data.NumMeters]meter
	imported hourly
	exported hourly
	sized    [data.NumMeters][]sizedDay // per channel
	// ratios are those of export to PV, per hour.
	ratios []float64
	// falsePV has the hours in which the PV meter counts something else.
	falsePV []span
	// lead is the number of steps from start to the first row.
	lead, perHour int
	// local has each day's offset from the stamps to the Dutch clock, in hours.
	local []int
}

// draft is a sketch in the making.
type draft = Sketch

// meter is one of the home's, at both resolutions.
type meter struct {
	hourly
	*counter.Count
	// events are what the rules for counting and filling deal with.
	events []event
	// known is the rows from the first to the last that have a value, or that a correction is about.
	known impute.Rows
}

// Start begins with a home.
func (s *Sketcher) Start(home Home) {
	start := home.Grid.Start.Floor(data.Day)
	s.draft = &Sketch{Home: home, start: start, levels: map[channel]*level{}}
	s.perHour = int(time.Hour / home.Grid.Step)
	s.lead = int((home.Grid.Start - start) / data.Stamp(home.Grid.Step))
	s.hours = hoursPerDay * (int((home.Grid.Last()-1-start)/data.Stamp(data.Day)) + 1)
	for m := range s.meters {
		s.meters[m].reset(0)
		s.meters[m].Count = nil
		s.meters[m].events = nil
	}
}

// Add takes in what a meter counted, which must stay as it is until the sketch is made.
// Calls for different meters may run at the same time.
func (s *Sketcher) Add(m data.Meter, count *counter.Count) {
	if impute.Absent(count.Readings, count.Diffs) || s.Grid.Len < 2 {
		return
	}
	own := &s.meters[m]
	count.UndoIfFutile()
	own.Count = count
	own.reset(s.hours)
	s.sumHours(own)
	s.surveyRows(m, own)
	own.sumDays()
}

// sumHours leaves an hour null unless it has all its rows.
func (s *Sketcher) sumHours(own *meter) {
	for hour := range own.measured {
		rows := s.rowsOf(span{from: hour, to: hour + 1})
		sum := 0.0
		for _, diff := range own.Diffs[rows.From:rows.To] {
			sum += diff
		}
		if rows.Len() < s.perHour || sum < 0 {
			sum = data.Null()
		}
		own.measured[hour] = sum
	}
	copy(own.counted, own.measured)
}

// Sketch finishes the home.
func (s *Sketcher) Sketch() *Sketch {
	s.imported.unite(s.register(data.ImportHigh), s.register(data.ImportLow), s.register(data.ImportSingle))
	s.exported.unite(s.register(data.ExportHigh), s.register(data.ExportLow), s.register(data.ExportSingle))
	s.findLocalTime()
	s.measureLevels()

	// A fault explains what the later rules would make of it.
	s.findSwappedDirections()
	s.findFalsePV()
	s.findFrozen()
	s.findScales()
	s.findImbalance()
	s.findSwappedTariffs()
	s.readClocks()
	s.findShortMeters()
	s.listMended()
	s.takePrint()
	return s.draft
}

func (s *Sketcher) register(m data.Meter) *hourly { return &s.meters[m].hourly }

func (s *Sketcher) channel(c channel) *hourly {
	switch c {
	case imports:
		return &s.imported
	case exports:
		return &s.exported
	}
	return s.register(data.Meter(c))
}

// channels lists those that the home has.
func (s *Sketcher) channels() (present []channel) {
	for _, m := range data.Meters() {
		if c := channel(m); channelOf(m) == c && s.channel(c).isPresent() {
			present = append(present, c)
		}
	}
	return present
}

// metersOf lists the home's meters in some channels.
func (s *Sketcher) metersOf(channels ...channel) []data.Meter {
	return slices.DeleteFunc(data.Meters(), func(m data.Meter) bool {
		return !s.meters[m].isPresent() || !slices.Contains(channels, channelOf(m))
	})
}

func (s *Sketcher) allHours() span { return span{to: s.hours} }

// rowsOf returns those whose steps lie in some hours. The first row holds no step.
func (s *Sketcher) rowsOf(hours span) impute.Rows {
	from := min(max(hours.from*s.perHour+1-s.lead, 1), s.Grid.Len)
	return impute.Rows{From: from, To: min(max(hours.to*s.perHour+1-s.lead, from), s.Grid.Len)}
}

// hoursOf returns those that some rows touch.
func (s *Sketcher) hoursOf(rows impute.Rows) span {
	return span{from: max(s.lead+rows.From-1, 0) / s.perHour, to: (s.lead + rows.To - 2 + s.perHour) / s.perHour}
}

func (s *Sketch) periodOf(rows impute.Rows) data.Period {
	return data.Period{First: s.Grid.At(rows.From), Last: s.Grid.At(rows.To - 1)}
}

func (s *Sketch) rowsIn(p data.Period) impute.Rows {
	from, to := p.Rows(s.Grid)
	return impute.Rows{From: from, To: to}
}

// dayNumber counts the days from 1970 to the sketch's first.
func (s *Sketch) dayNumber() int { return int(s.start / data.Stamp(data.Day)) }

// daysIn returns those that a period touches.
func (s *Sketch) daysIn(p data.Period) span {
	day := data.Stamp(data.Day)
	return span{from: int((p.First - 1 - s.start) / day), to: int((p.Last-1-s.start)/day) + 1}
}

// newFinding is an open one, with an amount of a channel at stake.
func (s *Sketch) newFinding(kind data.Fault, p data.Period, c channel, amount float64) Finding {
	f := Finding{Homes: []int64{s.ID}, Kind: kind, Period: p, State: Open, KWh: amount * c.kWhPerUnit()}
	if own := s.levels[c]; own != nil && amount > 0 {
		f.Share = amount / max(own.total, amount)
	}
	return f
}

// suggest gives a finding its correction. Unless that makes a gap, it is open at an end that the
// data has too, since the next delivery is likely to have the same fault. A gap that stayed open
// would hide that delivery's sound values, and nothing would tell.
func (s *Sketch) suggest(f *Finding, fix data.Correction) {
	fix.Household = s.ID
	fix.Period = f.Period
	if fix.Verb != data.Blank && fix.Verb != data.LeaveOut {
		if f.Period.First <= s.alive.First {
			fix.Period.First = 0
		}
		if f.Period.Last >= s.alive.Last {
			fix.Period.Last = 0
		}
	}
	f.Fix = new(correct.AsDelivered(fix, s.Corrections))
}

// repair makes a run apply a finding's correction, unless the user trusts the data.
func (s *Sketch) repair(f *Finding) {
	f.Proven = true
	if !f.IsClosedBy(s.Corrections) {
		f.State = Repaired
		f.Fix.IsRepair = true
	}
}

// isExplained reports whether most of some hours lie in a finding or a doubt of one of some kinds.
func (s *Sketcher) isExplained(hours span, kinds ...data.Fault) bool {
	covers := func(f Finding) bool {
		return slices.Contains(kinds, f.Kind) && 2*s.hoursOf(s.rowsIn(f.Period)).within(hours).len() >= hours.len()
	}
	isHeld := func(d doubt) bool { return d.holdsAlone && covers(d.Finding) }
	return slices.ContainsFunc(s.findings, covers) || slices.ContainsFunc(s.doubts, isHeld)
}

func (s *Sketcher) findLocalTime() {
	s.local = data.Resize(s.local, s.hours/hoursPerDay)
	for day := range s.local {
		noon := s.start.Add(time.Duration(day)*data.Day + data.Day/2)
		s.local[day] = int(time.Duration(s.Clock.UTC(noon).Wall(data.Dutch())-noon) / time.Hour)
	}
}

// onDutchClock returns the hour of the day at which an hour starts, and whether that is in a weekend.
func (s *Sketcher) onDutchClock(hour int) (ofDay int, isWeekend bool) {
	const week = 7 * hoursPerDay
	// The first day of 1970 was a Thursday.
	sinceMonday := ((s.dayNumber()+3)*hoursPerDay + hour + s.local[hour/hoursPerDay]) % week
	sinceMonday = (sinceMonday + week) % week
	return sinceMonday % hoursPerDay, sinceMonday >= 5*hoursPerDay
}
