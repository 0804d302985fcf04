package importer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// points is one variable of one home, from all files of one import. Its series has one column.
// The stamps are on the dataset's clock, and close their step.
type points struct {
	*feed
	ingest.Series
	from *Import
	home *home
	// parts are what the Origins refer to.
	parts []part
	// marks is the end of their step that the files' stamps are at.
	marks mark
	// held says that each value lasts from one row to the next. Starts has where those times begin, once they are known.
	held   bool
	starts []data.Stamp
	// dropped are the rows that went before their spacing was known.
	dropped []droppedRow
}

// part is the rows of one track that have one spacing.
type part struct {
	*input
	track    *track
	spacing  time.Duration // 0 for a single row
	ordered  bool          // nearly all its rows follow each other in time
	isShared bool          // its amounts are for many steps, of which nothing tells the shares
}

func (p *points) values() []float64 { return p.Columns[0].Values }

func (p *points) partOf(i int) *part { return &p.parts[p.Origins[i].Part] }

func (p *points) where(i int) string { return p.partOf(i).where(p.Origins[i].Line) }

// opensSteps reports that the files' stamps are at the start of their step.
func (p *points) opensSteps() bool { return p.marks == marksStart }

// startOf returns when the time of an amount begins.
func (p *points) startOf(i int) data.Stamp {
	if p.starts != nil {
		return p.starts[i]
	}
	return p.Stamps[i].Add(-p.partOf(i).spacing)
}

// amountIn is what a value adds to its meter in some time. It is 0 for a reading.
func (t target) amountIn(value float64, length time.Duration) float64 {
	const gigajoulesPerKWh = 0.0036
	switch {
	case t.kind == kindEnergy:
		return value
	case t.kind != kindPower:
		return 0
	case t.meter == data.HeatDelivered:
		return value * length.Hours() * gigajoulesPerKWh
	}
	return value * length.Hours()
}

func (p *points) amountOf(i int) float64 {
	return p.amountIn(p.values()[i], time.Duration(p.Stamps[i]-p.startOf(i)))
}

// adjustPoint counts what was done to a point, unless that has no value.
func (j *job) adjustPoint(why reason, p *points, i int) {
	if !data.IsNull(p.values()[i]) {
		j.report.adjustValue(why, p.partOf(i).input, p.Origins[i].Line, p.feed, p.amountOf(i))
	}
}

// loadPoints returns a home's variables in order of time, without strays. They may still have repeats.
func (j *job) loadPoints(h *home) (all []*points, err error) {
	var byColumn [][]*points
	for _, t := range h.tracks {
		p, err := j.loadTrack(t)
		if err != nil {
			return nil, err
		}
		p.shareRows(lastOfEach(byColumn))
		byColumn = addToGroup(byColumn, p, func(q *points) bool { return q.variable == p.variable && q.addend == p.addend })
	}
	var byVariable [][]*points
	for i, files := range byColumn {
		p, err := j.joinFiles(files)
		if err != nil {
			return nil, err
		}
		byColumn[i] = nil // so that their memory can go
		j.countDaily(p)
		p.shareRows(lastOfEach(byVariable))
		if len(p.Stamps) > 0 {
			byVariable = addToGroup(byVariable, p, func(q *points) bool { return q.variable == p.variable })
		}
	}
	for _, addends := range byVariable {
		p, err := j.addUp(addends)
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	j.dropStrays(all)
	return withValues(all), nil
}

// addToGroup goes by the first of each group.
func addToGroup(groups [][]*points, p *points, belongs func(*points) bool) [][]*points {
	at := slices.IndexFunc(groups, func(group []*points) bool { return belongs(group[0]) })
	if at < 0 {
		return append(groups, []*points{p})
	}
	groups[at] = append(groups[at], p)
	return groups
}

func lastOfEach(groups [][]*points) (last []*points) {
	for _, group := range groups {
		last = append(last, group[len(group)-1])
	}
	return last
}

// shareRows saves two thirds of a variable's memory if one of some others has the same rows.
func (p *points) shareRows(others []*points) {
	for _, other := range others {
		if p.ShareRows(&other.Series) {
			return
		}
	}
}

func withValues(all []*points) []*points {
	return slices.DeleteFunc(all, func(p *points) bool { return len(data.SkipNulls(p.values())) == 0 })
}

// loadTrack returns one file's rows of a variable on the dataset's clock, in order of time.
func (j *job) loadTrack(t *track) (*points, error) {
	series, err := j.spool.take(t)
	if err != nil {
		return nil, err
	}
	p := &points{feed: t.feed, Series: series, from: t.from.Import, home: t.home, parts: []part{{input: t.from, track: t}}}
	p.marks = p.Marks
	if p.kind != kindReadings { // a reading is of a moment
		p.marks = cmp.Or(p.Marks, p.from.Time.Marks)
	}

	// These steps need the rows in the file's order.
	j.restoreSeconds(p)
	j.putOnClock(p, t.zoned)
	if err := p.checkTime(); err != nil {
		return nil, fmt.Errorf("%s: %w", t.from.name, err)
	}
	own := &p.parts[0]
	own.ordered = isOrdered(p.Stamps)
	own.spacing = cmp.Or(spacingOf(p.Stamps, own.ordered), time.Duration(p.from.Step))
	j.countDropped(p)

	p.Sort()
	return p, nil
}

// joinFiles makes one series of a variable's files.
func (j *job) joinFiles(files []*points) (*points, error) {
	held := isHeld(files)
	for _, p := range files {
		if err := j.findSteps(p, held); err != nil {
			return nil, err
		}
	}
	return concat(files), nil
}

// concat gives the first of some series the rows of the others, in order of time.
func concat(series []*points) *points {
	all := series[0]
	for _, p := range series[1:] {
		for _, o := range p.Origins {
			o.Part += int32(len(all.parts))
			all.Origins = append(all.Origins, o)
		}
		all.Stamps = append(all.Stamps, p.Stamps...)
		all.Columns[0].Values = append(all.values(), p.values()...)
		all.parts = append(all.parts, p.parts...)
	}
	all.Sort()
	return all
}

// findSteps gives each row of a file its spacing. Held values keep their nulls, which end the value before.
func (j *job) findSteps(p *points, held bool) error {
	_, filled := data.Sum(p.values())
	j.report.count(&j.report.Empty, len(p.Stamps)-filled)
	if held {
		p.held = true
		p.parts[0].spacing = data.BaseStep
		return nil
	}
	if p.parts[0].spacing == 0 && len(p.Stamps) > 0 && (p.opensSteps() || p.isAmounts()) {
		return fmt.Errorf("%s: one row does not show how long a step of %s is; give the import a step",
			p.parts[0].name, p.Name)
	}
	p.splitByPace()
	p.takeDailyAmounts()
	if p.opensSteps() {
		p.closeSteps()
	}
	if filled < len(p.Stamps) {
		values := p.values()
		p.Keep(func(i int) bool { return !data.IsNull(values[i]) })
	}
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
