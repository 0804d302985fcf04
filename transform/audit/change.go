package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Change is what a correction would do.
type Change struct {
	// Name is that of the meter, or the direction, that Before and After are the home's totals of.
	Name, Unit    string
	Before, After float64
	// PeakBefore and PeakAfter are the highest mean import of the project's homes, in kW, from measured steps.
	PeakBefore, PeakAfter float64
	// Line is the corrected meter, as in [Evidence]. It has no values for a home that is left out.
	Line EvidenceLine
}

// String gives it in one line.
func (c *Change) String() string {
	change := func(before, after float64, unit string) string {
		if data.Amount(before) == data.Amount(after) {
			return "stays " + data.Amount(before) + " " + unit
		}
		return strings.Join([]string{data.Amount(before), "→", data.Amount(after), unit}, " ")
	}
	own := c.Name + " " + change(c.Before, c.After, c.Unit)
	if data.IsNull(c.After) {
		own = "the home is left out"
	}
	return fmt.Sprintf("%s; project peak %s", own, change(c.PeakBefore, c.PeakAfter, "kW/home"))
}

// ChangeBy previews the correction of a finding in its first home. A repair is compared with the home without it.
func (a *Audit) ChangeBy(ctx context.Context, f *transform.Finding) (*Change, error) {
	fix := f.Fixes()[0]
	homes, err := a.withRepairs(ctx, a.byID[fix.Household])
	if err != nil {
		return nil, err
	}
	before := homes[0]
	before.Corrections = slices.DeleteFunc(slices.Clone(before.Corrections), func(c data.Correction) bool {
		return c.String() == fix.String()
	})
	meters, name := shownMeters(f)
	c := &Change{Name: name, Unit: meters[0].Unit(), After: data.Null()}
	was, wasImported, err := a.filledSums(ctx, before, meters)
	if err != nil {
		return nil, err
	}
	c.Before, _ = data.Sum(was.Values)
	if fix.Verb == data.Scale {
		// A fill takes the steps over the limit for spikes, and so hides how much was delivered.
		delivered, err := a.counted(before, meters)
		if err != nil {
			return nil, err
		}
		total, _ := data.Sum(delivered.Values)
		c.Before = max(c.Before, total)
	}

	var isImported frame.Series
	if fix.Verb != data.Exclude {
		var is frame.Series
		if is, isImported, err = a.filledSums(ctx, with(before, fix), meters); err != nil {
			return nil, err
		}
		c.After, _ = data.Sum(is.Values)
		shown := Evidence{}
		shown.add("corrected", is, 1)
		c.Line = shown.Lines[0]
	}
	c.PeakBefore, c.PeakAfter, err = a.peaksWith(ctx, before, wasImported, isImported)
	return c, err
}

// filledSums fills a home that has just some corrections, and adds up some of its meters, and its import.
func (a *Audit) filledSums(
	ctx context.Context, h data.Household, meters []data.Meter,
) (own, imported frame.Series, err error) {
	p, err := a.preview(ctx, h.Project)
	if err != nil {
		return own, imported, err
	}
	rows, err := a.correctedRows(h)
	if err != nil {
		return own, imported, err
	}
	table, err := rows.Open()
	if err != nil {
		return own, imported, err
	}
	defer table.Close()
	open := &home{id: h.ID, table: correct.Table{GridReader: table, Corrections: h.Corrections}}
	filled, err := p.fill(ctx, open, data.Meters()...)
	if err != nil {
		return own, imported, err
	}
	sumOf := func(meters []data.Meter) frame.Series {
		var diffs [data.NumMeters][]float64
		for _, m := range meters {
			diffs[m] = filled[m].Filled
		}
		return byStart(fill.SumOnce(diffs, table.Grid.Len), table.Grid)
	}
	return sumOf(meters), sumOf(derive.Meters(data.ImportTotal)), nil
}

// peaksWith returns the peak of a home's project with each of two imports for that home.
func (a *Audit) peaksWith(
	ctx context.Context, home data.Household, before, after frame.Series,
) (peakBefore, peakAfter float64, err error) {
	p, err := a.preview(ctx, home.Project)
	if err != nil {
		return 0, 0, err
	}
	grid, _ := startsOf(p.Grid())
	means := []*group.Mean{group.NewMean(grid), group.NewMean(grid)}
	for _, h := range a.included[home.Project] {
		own := []frame.Series{before, after}
		if h.ID != home.ID {
			theirs, err := a.readCounted(h, derive.Meters(data.ImportTotal))
			if err != nil || theirs.Grid.Step != grid.Step {
				continue // a run says why
			}
			theirs.Values = a.withinLimit(theirs)
			own = []frame.Series{theirs, theirs}
		}
		for i, mean := range means {
			mean.Add(h.ID, own[i].Grid.Start, own[i].Values)
		}
	}
	peakOf := func(mean *group.Mean) float64 {
		_, highest := data.Extremes(projectMeanOf(mean).values)
		return highest * float64(time.Hour) / float64(grid.Step)
	}
	return peakOf(means[0]), peakOf(means[1]), ctx.Err()
}

// withinLimit makes null what no home can import in a step.
func (a *Audit) withinLimit(imported frame.Series) []float64 {
	limit := impute.OwnLimit(imported.Values, a.Options.Limits.PerStep(data.ImportHigh, imported.Grid.Step))
	for row, amount := range imported.Values {
		if amount < 0 || amount > limit {
			imported.Values[row] = data.Null()
		}
	}
	return imported.Values
}
