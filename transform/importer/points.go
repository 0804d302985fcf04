package importer

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/transform/check"
)

// points is one variable of one home from all files of one import. Its stamps
// are on the dataset's clock, and close their step.
type points struct {
	*feed
	from    *Import
	stamps  []data.Stamp
	values  []float64
	origins []origin
	parts   []part
}

// origin is where a point came from.
type origin struct{ part, line int32 }

// part is what one file showed of a series.
type part struct {
	*delivery
	spacing time.Duration // 0 for a single row
	ordered bool          // nearly all its rows follow each other in time
}

func (p *points) where(o origin) string {
	return fmt.Sprintf("%s, line %d", p.parts[o.part].name, o.line)
}

// keep leaves the points for which a test holds.
func (p *points) keep(holds func(i int) bool) {
	n := 0
	for i := range p.stamps {
		if holds(i) {
			p.stamps[n], p.values[n], p.origins[n] = p.stamps[i], p.values[i], p.origins[i]
			n++
		}
	}
	p.stamps, p.values, p.origins = p.stamps[:n], p.values[:n], p.origins[:n]
}

func (j *job) adjustPoint(why reason, p *points, i int) {
	if !data.IsNull(p.values[i]) {
		j.report.adjustRow(why, p.parts[p.origins[i].part].delivery, p.origins[i].line, p.feed, p.values[i])
	}
}

// loadPoints returns a home's variables in order of time, without repeats, nulls and strays.
func (j *job) loadPoints(h *home) (all []*points, err error) {
	for _, s := range h.series {
		at := slices.IndexFunc(all, func(p *points) bool { return p.Variable == s.feed.Variable })
		if at < 0 {
			at, all = len(all), append(all, &points{feed: s.feed, from: s.from.Import})
		}
		if err := j.appendSeries(all[at], s); err != nil {
			return nil, err
		}
	}
	for _, p := range all {
		p.sort()
	}
	j.dropStrays(all)
	for _, p := range all {
		if err := j.dropRepeats(p); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(all, func(p *points) bool { return len(p.stamps) == 0 }), nil
}

func (j *job) appendSeries(all *points, s *series) error {
	stamps, lines, values, err := j.spool.take(s)
	if err != nil {
		return err
	}
	all.parts = append(all.parts, part{delivery: s.from})
	p := &points{feed: s.feed, stamps: stamps, values: values, origins: make([]origin, len(lines)), parts: all.parts}
	for i, line := range lines {
		p.origins[i] = origin{int32(len(all.parts) - 1), line}
	}
	j.dropUnstamped(p, untimed)
	opens := s.from.Time.Marks == Start && p.kind != Readings
	for _, i := range s.from.Time.toClock(p.stamps, s.zoned, !opens, j.Clock) {
		j.adjustPoint(guessedHour, p, i)
	}
	j.dropUnstamped(p, skippedHour)
	if err := j.checkTime(p, s.from.Quality.Managers); err != nil {
		return fmt.Errorf("%s: %w", s.from.name, err)
	}
	own := &all.parts[len(all.parts)-1]
	if own.spacing, own.ordered = spacingOf(p.stamps); own.spacing == 0 {
		own.spacing = time.Duration(s.from.Step)
	}
	if own.spacing == 0 && len(p.stamps) > 0 && (opens || p.isAmounts()) {
		return fmt.Errorf("%s: one row does not show how long a step of %s is; give the import a step", s.from.name, p.Name)
	}
	if p.splitByPace(opens); opens {
		p.closeSteps()
	}
	all.parts = p.parts
	cells := len(p.stamps)
	p.keep(func(i int) bool { return !data.IsNull(p.values[i]) })
	if j.report.count(&j.report.Empty, cells-len(p.stamps)); all.stamps == nil {
		all.stamps, all.values, all.origins = p.stamps, p.values, p.origins
	} else {
		all.stamps, all.values, all.origins = append(all.stamps, p.stamps...), append(all.values, p.values...), append(all.origins, p.origins...)
	}
	return nil
}

// toClock is ingest.ToUTC for stamps as a file has them, and goes on to a dataset's clock.
func (t Time) toClock(stamps []data.Stamp, zoned, ends bool, clock data.Clock) (guessed []int) {
	if !zoned && t.Zone.IsZero() {
		return nil
	} else if !zoned {
		guessed = ingest.ToUTC(stamps, t.Zone, ends)
	}
	for i := 0; i < len(stamps) && clock != 0; i++ {
		if stamps[i] != data.NoStamp {
			stamps[i] = stamps[i].Add(time.Duration(clock))
		}
	}
	return guessed
}

func (j *job) dropUnstamped(p *points, why reason) {
	if slices.Contains(p.stamps, data.NoStamp) {
		p.keep(func(i int) bool {
			if p.stamps[i] == data.NoStamp {
				j.adjustPoint(why, p, i)
			}
			return p.stamps[i] != data.NoStamp
		})
	}
}

// checkTime runs the managers of the time, on the rows in the file's order.
func (j *job) checkTime(p *points, managers []check.Manager) error {
	if !check.AppliesToTime(managers) {
		return nil
	}
	values := &check.Variable{Name: p.name, Values: p.values}
	table := &check.Table{Stamps: p.stamps, Variables: []*check.Variable{values}, Rows: count(len(p.stamps)),
		Describe: func(row int32) string { return fmt.Sprintf("line %d", p.origins[row].line) }}
	if err := table.Run(managers, table.Time()); err != nil {
		return err
	}
	for _, finding := range table.Findings {
		for _, row := range finding.Dropped {
			j.adjustPoint(reason{Dropped, "failed " + finding.Manager}, p, int(row))
		}
	}
	origins := make([]origin, len(table.Rows))
	for i, row := range table.Rows {
		origins[i] = p.origins[row]
	}
	p.stamps, p.values, p.origins = table.Stamps, values.Values, origins
	return nil
}

// count returns the numbers from 0 up to n.
func count(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

func (p *points) sort() {
	if slices.IsSorted(p.stamps) {
		return
	}
	order := count(len(p.stamps))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(p.stamps[a], p.stamps[b]), cmp.Compare(a, b)) })
	old := *p
	p.stamps, p.values, p.origins = slices.Clone(p.stamps), slices.Clone(p.values), slices.Clone(p.origins)
	for i, from := range order {
		p.stamps[i], p.values[i], p.origins[i] = old.stamps[from], old.values[from], old.origins[from]
	}
}

func differ(a, b float64) bool { return math.Abs(a-b) > data.Epsilon+1e-12*math.Abs(a) }

// dropRepeats keeps one point for each stamp. Two that disagree are a conflict.
func (j *job) dropRepeats(p *points) error {
	var clash conflicts
	var kept origin
	stamp, value, at := data.NoStamp, 0.0, -1
	p.keep(func(i int) bool {
		if p.stamps[i] != stamp {
			stamp, value, kept, at = p.stamps[i], p.values[i], p.origins[i], at+1
			return true
		}
		if !differ(p.values[i], value) {
			j.adjustPoint(repeated, p, i)
			return false
		}
		clash.add(func() string {
			return fmt.Sprintf("%v is %s in %s, and %s in %s", stamp, data.Exact(value), p.where(kept), data.Exact(p.values[i]), p.where(p.origins[i]))
		})
		if j.OnConflict == Replace {
			value, kept = p.values[i], p.origins[i]
			p.values[i], p.origins[i], p.values[at], p.origins[at] = p.values[at], p.origins[at], value, kept
		}
		j.adjustPoint(outvoted, p, i)
		return false
	})
	return j.settle(p.name+" has repeated stamps", clash)
}
