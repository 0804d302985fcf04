package importer

import (
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/transform/check"
)

// droppedRow is a row that lies some steps after a stamp.
type droppedRow struct {
	why   reason
	line  int32
	value float64
	after data.Stamp
	steps int
}

// toClock is ingest.ToUTC for stamps as a file has them, and goes on to a dataset's clock.
// Without an offset or a zone, they are on that clock already.
func (t timeKeys) toClock(stamps []data.Stamp, zoned, ends bool, clock data.Clock) (guessed []int) {
	if !zoned && t.Zone.IsZero() {
		return nil
	}
	if !zoned {
		guessed = ingest.ToUTC(stamps, t.Zone, ends)
	}
	if clock == 0 {
		return guessed
	}
	for i, stamp := range stamps {
		if stamp != data.NoStamp {
			stamps[i] = stamp.Add(time.Duration(clock))
		}
	}
	return guessed
}

// putOnClock converts one file's stamps, and drops the rows that have none there.
func (j *job) putOnClock(p *points, zoned bool) {
	toClock := func(stamps []data.Stamp) []int { return p.from.Time.toClock(stamps, zoned, !p.opensSteps(), j.Clock) }
	j.dropUnstamped(p, untimed)
	for i := range p.dropped {
		after := []data.Stamp{p.dropped[i].after}
		toClock(after)
		p.dropped[i].after = after[0]
	}
	j.placeSinglePasses(p, toClock(p.Stamps))
	j.dropUnstamped(p, skippedHour)
}

// dropUnstamped takes a row without a time at either end of a file for its totals, and not for a lost value.
func (j *job) dropUnstamped(p *points, why reason) {
	if !slices.Contains(p.Stamps, data.NoStamp) {
		return
	}
	end := len(p.Stamps)
	for end > 0 && p.Stamps[end-1] == data.NoStamp {
		end--
	}
	row := droppedRow{why: why, after: data.NoStamp}
	p.Keep(func(i int) bool {
		if p.Stamps[i] != data.NoStamp {
			row.after = p.Stamps[i]
			row.steps = 0
			return true
		}
		row.steps++
		row.line = p.Origins[i].Line
		row.value = p.values()[i]
		isAtEitherEnd := i >= end || row.after == data.NoStamp
		switch {
		case data.IsNull(row.value):
		case why == untimed && p.TimeColumn == nil && isAtEitherEnd:
			j.report.adjustRow(why, p.parts[0].input, row.line)
		default:
			p.dropped = append(p.dropped, row)
		}
		return false
	})
}

// checkTime runs the managers of the time on one file's rows. They may drop rows, and sort them.
func (p *points) checkTime() error {
	managers := p.from.Quality.Managers
	if !check.AppliesToTime(managers) {
		return nil
	}
	values := &check.Variable{Name: p.name, Values: p.values()}
	table := &check.Table{
		Stamps:    p.Stamps,
		Variables: []*check.Variable{values},
		Rows:      count(len(p.Stamps)),
		Describe:  func(row int32) string { return fmt.Sprintf("line %d", p.Origins[row].Line) },
	}
	if err := table.Run(managers, table.Time()); err != nil {
		return err
	}
	for _, finding := range table.Findings {
		for _, row := range finding.Dropped {
			if v := p.values()[row]; !data.IsNull(v) {
				dropped := droppedRow{why: failedRule(finding), line: p.Origins[row].Line, value: v, after: p.Stamps[row]}
				p.dropped = append(p.dropped, dropped)
			}
		}
	}

	origins := make([]ingest.Origin, len(table.Rows))
	for i, row := range table.Rows {
		origins[i] = p.Origins[row]
	}
	p.Origins = origins
	p.Stamps = table.Stamps
	p.Columns[0].Values = values.Values
	return nil
}

// countDropped reports the rows that went early, now that a power can be given as an amount.
func (j *job) countDropped(p *points) {
	own := p.parts[0]
	isNewestFirst := len(p.Stamps) > 1 && p.Stamps[0] > p.Stamps[len(p.Stamps)-1]
	for _, row := range p.dropped {
		amount := p.amountIn(row.value, own.spacing)
		j.report.adjustValue(row.why, own.input, row.line, p.feed, amount)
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
