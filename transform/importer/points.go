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
	home    *home
	stamps  []data.Stamp
	values  []float64
	origins []origin
	parts   []part
	// held says that each value lasts from one row to the next. Starts has where those times begin, once they are known.
	held   bool
	starts []data.Stamp
	// dropped are the rows that went before their spacing was known.
	dropped []droppedRow
}

// droppedRow is a row that lies some steps after a stamp.
type droppedRow struct {
	why   reason
	line  int32
	value float64
	after data.Stamp
	steps int
}

// origin is where a point came from.
type origin struct{ part, line int32 }

// part is what one file showed of a series.
type part struct {
	*delivery
	series  *series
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
			p.stamps[n] = p.stamps[i]
			p.values[n] = p.values[i]
			p.origins[n] = p.origins[i]
			n++
		}
	}
	p.stamps = p.stamps[:n]
	p.values = p.values[:n]
	p.origins = p.origins[:n]
}

// startOf returns when the time of an amount begins.
func (p *points) startOf(i int) data.Stamp {
	if p.starts != nil {
		return p.starts[i]
	}
	return p.stamps[i].Add(-p.parts[p.origins[i].part].spacing)
}

// amountIn is what a value adds to its meter in some time. It is 0 for a reading.
func (f *feed) amountIn(value float64, length time.Duration) float64 {
	const gigajoulesPerKWh = 0.0036
	switch {
	case f.kind == Energy:
		return value
	case f.kind != Power:
		return 0
	case f.meter == data.HeatDelivered:
		return value * length.Hours() * gigajoulesPerKWh
	}
	return value * length.Hours()
}

func (p *points) amountOf(i int) float64 {
	return p.amountIn(p.values[i], time.Duration(p.stamps[i]-p.startOf(i)))
}

func (j *job) adjustPoint(why reason, p *points, i int) {
	if !data.IsNull(p.values[i]) {
		j.report.adjustRow(why, p.parts[p.origins[i].part].delivery, p.origins[i].line, p.feed, p.amountOf(i))
	}
}

// loadPoints returns a home's variables in order of time, without strays.
func (j *job) loadPoints(h *home) (all []*points, err error) {
	var groups [][]*points
	for _, s := range h.series {
		p, err := j.readSeries(h, s)
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(groups, func(files []*points) bool { return files[0].Variable == p.Variable })
		if at < 0 {
			at = len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], p)
	}
	for i, files := range groups {
		p, err := j.joinFiles(files)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
		groups[i] = nil
	}
	j.dropStrays(all)
	return withValues(all), nil
}

func withValues(all []*points) []*points {
	return slices.DeleteFunc(all, func(p *points) bool { return len(data.SkipNulls(p.values)) == 0 })
}

// tidy leaves one point for each stamp, and no nulls.
func (j *job) tidy(all []*points) ([]*points, error) {
	for _, p := range all {
		j.dropCovered(p)
		if err := j.dropRepeats(p); err != nil {
			return nil, err
		}
		if p.held {
			j.hold(p)
		}
	}
	return withValues(all), nil
}

func (p *points) opensSteps() bool { return p.from.Time.Marks == Start && p.kind != Readings }

// readSeries returns one file's rows of a variable on the dataset's clock, in order of time.
func (j *job) readSeries(h *home, s *series) (*points, error) {
	stamps, lines, values, err := j.spool.take(s)
	if err != nil {
		return nil, err
	}
	p := &points{feed: s.feed, from: s.from.Import, home: h, stamps: stamps, values: values, origins: make([]origin, len(lines))}
	p.parts = []part{{delivery: s.from, series: s}}
	for i, line := range lines {
		p.origins[i].line = line
	}
	j.dropUnstamped(p, untimed)
	before := len(p.dropped)
	j.placeSinglePasses(p, s.from.Time.toClock(p.stamps, s.zoned, !p.opensSteps(), j.Clock))
	for i := range p.dropped[:before] {
		near := []data.Stamp{p.dropped[i].after}
		s.from.Time.toClock(near, s.zoned, !p.opensSteps(), j.Clock)
		p.dropped[i].after = near[0]
	}
	j.dropUnstamped(p, skippedHour)
	if err := j.checkTime(p, s.from.Quality.Managers); err != nil {
		return nil, fmt.Errorf("%s: %w", s.from.name, err)
	}
	own := &p.parts[0]
	own.spacing, own.ordered = spacingOf(p.stamps)
	own.spacing = cmp.Or(own.spacing, time.Duration(s.from.Step))
	j.countDropped(p)
	p.sort()
	return p, nil
}

// countDropped reports the rows that went early, now that a power can be given as an amount.
func (j *job) countDropped(p *points) {
	own := p.parts[0]
	isNewestFirst := len(p.stamps) > 1 && p.stamps[0] > p.stamps[len(p.stamps)-1]
	for _, row := range p.dropped {
		amount := p.amountIn(row.value, own.spacing)
		j.report.adjustRow(row.why, own.delivery, row.line, p.feed, amount)
		if isNewestFirst {
			row.steps = -row.steps
		}
		if p.opensSteps() {
			row.steps++
		}
		entry := leftOut{At: row.after, Amount: amount, Lasting: row.why == skippedHour || row.after == data.NoStamp}
		if !entry.Lasting {
			entry.At = row.after.Add(time.Duration(row.steps) * own.spacing)
		}
		p.home.leaveOut(p.meter, entry)
	}
	p.dropped = nil
}

// joinFiles makes one series of a variable's files.
func (j *job) joinFiles(files []*points) (*points, error) {
	held := isHeld(files)
	for _, p := range files {
		if err := j.findSteps(p, held); err != nil {
			return nil, err
		}
	}
	all := files[0]
	for _, p := range files[1:] {
		for _, o := range p.origins {
			all.origins = append(all.origins, origin{o.part + int32(len(all.parts)), o.line})
		}
		all.stamps = append(all.stamps, p.stamps...)
		all.values = append(all.values, p.values...)
		all.parts = append(all.parts, p.parts...)
	}
	all.sort()
	return all, nil
}

// findSteps gives each row of a file its spacing. Held values keep their nulls, which end the value before.
func (j *job) findSteps(p *points, held bool) error {
	_, filled := data.Sum(p.values)
	j.report.count(&j.report.Empty, len(p.values)-filled)
	if held {
		p.held = true
		p.parts[0].spacing = data.BaseStep
		return nil
	}
	if p.parts[0].spacing == 0 && len(p.stamps) > 0 && (p.opensSteps() || p.isAmounts()) {
		return fmt.Errorf("%s: one row does not show how long a step of %s is; give the import a step", p.parts[0].name, p.Name)
	}
	p.splitByPace(p.opensSteps())
	if p.opensSteps() {
		p.closeSteps()
	}
	if filled < len(p.values) {
		p.keep(func(i int) bool { return !data.IsNull(p.values[i]) })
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

// dropUnstamped takes a row without a time at either end of a file for its totals, and not for a lost value.
func (j *job) dropUnstamped(p *points, why reason) {
	if !slices.Contains(p.stamps, data.NoStamp) {
		return
	}
	end := len(p.stamps)
	for end > 0 && p.stamps[end-1] == data.NoStamp {
		end--
	}
	row := droppedRow{why: why, after: data.NoStamp}
	p.keep(func(i int) bool {
		if p.stamps[i] != data.NoStamp {
			row.after = p.stamps[i]
			row.steps = 0
			return true
		}
		row.steps++
		row.line = p.origins[i].line
		row.value = p.values[i]
		switch {
		case data.IsNull(row.value):
		case why == untimed && p.TimeColumn == nil && (i >= end || row.after == data.NoStamp):
			j.report.adjustRow(why, p.parts[0].delivery, row.line, nil, 0)
		default:
			p.dropped = append(p.dropped, row)
		}
		return false
	})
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
			if !data.IsNull(p.values[row]) {
				why := reason{Dropped, "failed " + finding.Manager}
				dropped := droppedRow{why: why, line: p.origins[row].line, value: p.values[row], after: p.stamps[row]}
				p.dropped = append(p.dropped, dropped)
			}
		}
	}
	origins := make([]origin, len(table.Rows))
	for i, row := range table.Rows {
		origins[i] = p.origins[row]
	}
	p.stamps = table.Stamps
	p.values = values.Values
	p.origins = origins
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
	p.stamps = slices.Clone(p.stamps)
	p.values = slices.Clone(p.values)
	p.origins = slices.Clone(p.origins)
	for i, from := range order {
		p.stamps[i] = old.stamps[from]
		p.values[i] = old.values[from]
		p.origins[i] = old.origins[from]
	}
}

func differ(a, b float64) bool { return math.Abs(a-b) > data.Epsilon+1e-12*math.Abs(a) }

// dropRepeats keeps one point for each stamp. Two that disagree are a conflict, unless only one is an estimate.
func (j *job) dropRepeats(p *points) error {
	var clash conflicts
	at := -1 // the last point that is kept, which has moved there already
	p.keep(func(i int) bool {
		if at < 0 || p.stamps[i] != p.stamps[at] {
			at++
			return true
		}
		why := outvoted
		replaces := j.OnConflict == Replace
		switch {
		case p.isEstimate(at) != p.isEstimate(i):
			why = outdated
			replaces = p.isEstimate(at)
		case !differ(p.values[i], p.values[at]):
			why = repeated
			replaces = data.IsNull(p.values[at])
		default:
			clash.add(func() string {
				return fmt.Sprintf("%v is %s in %s, and %s in %s",
					p.stamps[i], data.Exact(p.values[at]), p.where(p.origins[at]), data.Exact(p.values[i]), p.where(p.origins[i]))
			})
		}
		if replaces {
			p.values[i], p.values[at] = p.values[at], p.values[i]
			p.origins[i], p.origins[at] = p.origins[at], p.origins[i]
		}
		j.adjustPoint(why, p, i)
		return false
	})
	return j.settle(p.name+" has repeated stamps", clash)
}
