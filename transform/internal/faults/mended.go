package faults

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const (
	// A gap is listed from shortestGap on, and is a finding of its own from longGap on.
	shortestGap = time.Hour
	longGap     = data.Day
	// coarseShare is the part of a meter's rows or its total from which it counts as coarse.
	coarseShare = 0.1
)

// event is some rows of a meter that the rules for counting and filling deal with.
type event struct {
	impute.Rows
	kind data.Fault
	// amount is at stake. It is null where only the meter's usual pace can tell.
	amount float64
}

// surveyRows lists a meter's events, and enters its gaps in the hours.
func (s *Sketcher) surveyRows(m data.Meter, own *meter) {
	marks := slices.DeleteFunc(correct.Marks(s.Corrections, m, s.Grid), func(mark correct.Mark) bool {
		return !mark.IsGap()
	})
	own.known = impute.Rows{From: 1, To: s.Grid.Len}
	between := event{kind: data.Coarse} // rows between the readings of a meter that reports seldom
	betweenRows := 0
	next := func(from int) int { return impute.NextImplausible(own.Diffs, from, own.OwnLimit) }
	for row := next(1); row < s.Grid.Len; row = next(row + 1) {
		diff := own.Diffs[row]
		rows := impute.Rows{From: row, To: row + 1}
		if !data.IsNull(diff) {
			own.addJump(rows, diff)
			continue
		}
		rows.To = impute.EndOfGap(own.Readings, own.Diffs, row)
		row = rows.To - 1
		isMarked := func(mark correct.Mark) bool { return mark.From < rows.To && mark.To > rows.From }
		if slices.ContainsFunc(marks, isMarked) {
			continue
		}
		if jump := s.addGap(own, rows); jump >= 0 && s.lengthOf(rows) <= shortestGap {
			between.Rows = impute.Rows{From: cmp.Or(between.From, rows.From), To: rows.To}
			between.amount += jump
			betweenRows += rows.Len()
		}
	}
	if 2*betweenRows > s.Grid.Len {
		own.events = slices.DeleteFunc(own.events, func(e event) bool {
			return e.kind == data.Gap && s.lengthOf(e.Rows) <= shortestGap
		})
		own.events = append(own.events, between)
	}
	s.addRepairs(own)
}

func (s *Sketch) lengthOf(rows impute.Rows) time.Duration {
	return time.Duration(rows.Len()) * s.Grid.Step
}

// addJump takes a fall, or a rise over the limit.
func (own *meter) addJump(rows impute.Rows, jump float64) {
	if jump < 0 {
		own.events = append(own.events, event{Rows: rows, kind: data.Reset, amount: data.Null()})
	} else {
		own.events = append(own.events, event{Rows: rows, kind: data.Spike, amount: jump})
	}
}

// addGap returns the gap's jump if that can be true, and else null.
func (s *Sketcher) addGap(own *meter, rows impute.Rows) (jump float64) {
	jump = own.Readings[rows.To-1] - own.Readings[rows.From-1]
	switch {
	case jump < 0 || jump > own.OwnLimit*float64(rows.Len())+data.Epsilon:
		own.addJump(rows, jump)
		return data.Null()
	case data.IsNull(jump) && rows.From == 1:
		own.known.From = rows.To
	case data.IsNull(jump) && rows.To == s.Grid.Len:
		own.known.To = rows.From
	}
	if s.lengthOf(rows) >= shortestGap {
		own.events = append(own.events, event{Rows: rows, kind: data.Gap, amount: jump})
	}
	if !data.IsNull(jump) {
		s.spreadGap(own, rows, jump)
	}
	return jump
}

// spreadGap counts a jump in the hours of its gap. Readings at both ends of an hour measure that hour,
// unless the gap lacks no reading. That is how an estimate is stored, such as a day's amount shared among its steps.
func (s *Sketcher) spreadGap(own *meter, gap impute.Rows, jump float64) {
	hours := s.hoursOf(gap)
	for hour := hours.from; hour < hours.to; hour++ {
		rows := s.rowsOf(span{from: hour, to: hour + 1})
		if rows.Len() < s.perHour {
			continue
		}
		if rise := own.Readings[rows.To-1] - own.Readings[rows.From-1]; rise >= 0 && rise <= own.OwnLimit*float64(s.perHour) {
			own.counted[hour] = data.Round10(rise)
			if gap.Len() > 1 {
				own.measured[hour] = own.counted[hour]
			}
			continue
		}
		if data.IsNull(own.counted[hour]) {
			own.counted[hour], _ = data.Sum(own.Diffs[rows.From:rows.To])
		}
		inGap := min(rows.To, gap.To) - max(rows.From, gap.From)
		own.counted[hour] += jump * float64(inGap) / float64(gap.Len())
	}
}

// addRepairs lists what the counter has mended. Within a long coarse rise, no hour is measured.
func (s *Sketcher) addRepairs(own *meter) {
	coarse := event{kind: data.Coarse}
	for _, rows := range own.Spread {
		coarse.Rows = impute.Rows{From: cmp.Or(coarse.From, rows.From), To: rows.To}
		amount, _ := data.Sum(own.Diffs[rows.From:rows.To])
		coarse.amount += amount
		if s.lengthOf(rows) > time.Hour {
			data.Fill(s.hoursOf(rows).of(own.measured), data.Null())
		}
	}
	if total, _ := data.Sum(own.counted); coarse.amount > coarseShare*total {
		own.events = append(own.events, coarse)
	}

	for _, blanked := range own.Untrue {
		rows := impute.Rows{From: max(blanked.From, 1), To: min(blanked.To+1, s.Grid.Len)}
		if isSpike(blanked) {
			own.events = append(own.events, event{Rows: rows, kind: data.Spike, amount: data.Null()})
		}
	}
	for _, repair := range own.Repairs {
		if repair.Method == data.Converted && s.lengthOf(repair.Rows) > time.Hour {
			amount, _ := data.Sum(own.Diffs[repair.From:repair.To])
			own.events = append(own.events, event{Rows: repair.Rows, kind: data.WrongScale, amount: amount})
		}
	}
}

// isSpike leaves out the blanked readings that end in a reset or a stop, which are findings of their own.
func isSpike(b impute.Blanked) bool { return b.Fault != impute.Replaced && b.Fault != impute.Dead }

// incident is the events of one kind that several meters have at the same time.
type incident struct {
	impute.Rows
	meters []data.Meter
	kWh    float64
	share  float64
}

func (i *incident) add(other incident) {
	i.Rows = impute.Rows{From: min(cmp.Or(i.From, other.From), other.From), To: max(i.To, other.To)}
	for _, m := range other.meters {
		if at, found := slices.BinarySearch(i.meters, m); !found {
			i.meters = slices.Insert(i.meters, at, m)
		}
	}
	i.kWh += other.kWh
	i.share = max(i.share, other.share)
}

// incidents returns those of a kind in order of time, less those that another finding explains.
func (s *Sketcher) incidents(kind data.Fault) (joined []incident) {
	var single []incident
	for m := range s.meters {
		own := &s.meters[m]
		for _, e := range own.events {
			if e.kind == kind && !s.isExplainedEvent(own, e) {
				single = append(single, s.incidentOf(data.Meter(m), e))
			}
		}
	}
	slices.SortStableFunc(single, func(a, b incident) int { return cmp.Compare(a.From, b.From) })
	for _, next := range single {
		if len(joined) == 0 || next.From > joined[len(joined)-1].To {
			joined = append(joined, incident{})
		}
		joined[len(joined)-1].add(next)
	}
	return joined
}

func (s *Sketcher) isExplainedEvent(own *meter, e event) bool {
	switch e.kind {
	case data.Gap:
		isAtAnEnd := e.To <= own.known.From || e.From >= own.known.To
		isBlanked := func(b impute.Blanked) bool { return isSpike(b) && b.From == e.From && b.To+1 == e.To }
		return isAtAnEnd && s.isLongAbsence(e.Rows) || slices.ContainsFunc(own.Untrue, isBlanked)
	case data.Spike, data.Coarse:
		return s.isExplained(s.hoursOf(e.Rows), data.WrongScale)
	}
	return false
}

func (s *Sketcher) incidentOf(m data.Meter, e event) incident {
	own := &s.meters[m]
	amount := e.amount
	if data.IsNull(amount) {
		amount = s.usualAmount(&own.hourly, e.Rows)
	}
	c := channelOf(m)
	share := amount / max(s.channel(c).total, amount, data.Epsilon)
	return incident{Rows: e.Rows, meters: []data.Meter{m}, kWh: amount * c.kWhPerUnit(), share: share}
}

// usualAmount is what a meter would count in some rows, at the pace of the weeks around them.
func (s *Sketcher) usualAmount(own *hourly, rows impute.Rows) float64 {
	hours := s.hoursOf(rows)
	before, known := data.Sum(span{from: hours.from - aroundHours, to: hours.from}.of(own.counted))
	after, more := data.Sum(span{from: hours.to, to: hours.to + aroundHours}.of(own.counted))
	perHour := (before + after) / float64(known+more)
	if data.IsNull(perHour) {
		return 0
	}
	return perHour * s.lengthOf(rows).Hours()
}

func (s *Sketcher) addMended(kind data.Fault, i incident, format string, args ...any) *Finding {
	f := Finding{
		Homes:  []int64{s.ID},
		Kind:   kind,
		Meters: i.meters,
		Period: s.periodOf(i.Rows),
		Proven: true,
		KWh:    i.kWh,
		Share:  i.share,
		State:  Mended,
		Why:    fmt.Sprintf(format, args...),
	}
	s.findings = append(s.findings, f)
	return &s.findings[len(s.findings)-1]
}

// sumUp makes one finding of many incidents. The format gets their number in words.
func (s *Sketcher) sumUp(kind data.Fault, many []incident, noun, format string) {
	if len(many) == 0 {
		return
	}
	var all incident
	var parts []Part
	share := 0.0
	for _, i := range many {
		all.add(i)
		share += i.share
		parts = append(parts, Part{Period: s.periodOf(i.Rows), Meters: i.meters, KWh: i.kWh})
	}
	all.share = min(share, 1)
	s.addMended(kind, all, format, data.Count(len(many), noun)).Parts = parts
}

// listMended makes findings of the meters' events.
func (s *Sketcher) listMended() {
	const mostResets = 3 // that are told apart; more are a habit

	for _, i := range s.incidents(data.Coarse) {
		s.addMended(data.Coarse, i, "It updates seldom or counts in large units; each rise is spread over its time.")
	}
	s.sumUp(data.Spike, s.incidents(data.Spike), "time",
		"The reading leaps, dips or rises by more than a home's meter can (%s); those steps are filled in.")
	if resets := s.incidents(data.Reset); len(resets) > mostResets {
		s.sumUp(data.Reset, resets, "time", "The reading falls and counts on (%s); what was used then is estimated.")
	} else {
		for _, i := range resets {
			s.addMended(data.Reset, i, "The reading falls and counts on, as a new meter's does; "+
				"the use in those %s is estimated.", describeLength(s.lengthOf(i.Rows)))
		}
	}

	var short []incident
	for _, i := range s.incidents(data.Gap) {
		if s.lengthOf(i.Rows) >= longGap {
			s.addLongGap(i)
		} else {
			short = append(short, i)
		}
	}
	s.sumUp(data.Gap, short, "gap",
		"It has %s of an hour to a day. A run fills in what the readings or the neighbours allow.")

	for _, i := range s.incidents(data.WrongScale) {
		s.addMended(data.WrongScale, i, "The readings are in another unit for %s, and are converted.",
			describeLength(s.lengthOf(i.Rows)))
	}
}

// addLongGap tells a silence from a meter that is read seldom, whose gaps follow each other.
func (s *Sketcher) addLongGap(i incident) {
	length := describeLength(s.lengthOf(i.Rows))
	own := &s.meters[i.meters[0]]
	_, readings := data.Sum(own.Readings[i.From : i.To-1])
	switch {
	case readings > 1:
		s.addMended(data.Gap, i, "It has only %s in %s; what it counted in between is spread over that time.",
			data.Count(readings, "reading"), length)
	case data.IsNull(own.Readings[i.To-1] - own.Readings[i.From-1]):
		s.addMended(data.Gap, i, "There are no readings for %s; a run estimates that time if the home has neighbours.",
			length)
	default:
		s.addMended(data.Gap, i, "There are no readings for %s; the gap is filled in.", length)
	}
}
