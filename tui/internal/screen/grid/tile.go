package grid

import (
	"context"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// tileKey names one variable of one home.
type tileKey struct {
	viewed.Key
	variable string
}

// tile is what is kept of a home's series: a twelfth of its size, at 5-minute steps.
type tile struct {
	// means is per hour or longer, in unit. It is empty if the home has no meter for the variable.
	means frame.Series
	// counts says how many steps with a value each mean is of.
	counts     []uint8
	unit       string
	view       *audit.View
	provenance *audit.Provenance
	err        error
}

func (k tileKey) read(ctx context.Context) *tile {
	t := &tile{}
	t.err = t.fill(ctx, k)
	return t
}

func (t *tile) fill(ctx context.Context, key tileKey) (err error) {
	if t.view, err = key.Open(ctx); err != nil {
		return err
	}
	name, found := t.view.NameFor(key.variable)
	if !found {
		return nil
	}
	if isMeasured, err := t.view.Measures(ctx, name); err != nil || !isMeasured {
		return err
	}
	series, err := key.ReadColumn(ctx, t.view, name)
	if err != nil {
		return err
	}
	steps := series.Steps.Grid
	hours := steps
	if steps.Step < time.Hour {
		hours = data.Grid{Start: steps.Start.Floor(time.Hour), Step: time.Hour}
		hours.Len = hours.Row(steps.Last()) + 1
	}
	unit, factor := viewed.PerHour(series.Variable, steps.Step)
	t.unit = unit
	buckets := plot.Buckets(series.Steps.Values, steps, hours)
	t.means = frame.Series{Values: plot.Mean.OfEach(buckets, factor), Grid: hours}
	t.counts = make([]uint8, len(buckets))
	for i, bucket := range buckets {
		t.counts[i] = uint8(bucket.Count)
	}
	t.provenance, err = t.view.Provenance(ctx, name)
	return err
}

// meanIn is that of the steps in a single period, so a column that is only partly filled weighs less than the others.
func (t *tile) meanIn(period data.Grid) float64 {
	rows := plot.Buckets(t.means.Values, t.means.Grid, period)[0]
	var sum, steps float64
	for row := rows.From; row < rows.To; row++ {
		if count := float64(t.counts[row]); count > 0 {
			sum += count * t.means.Values[row]
			steps += count
		}
	}
	return sum / steps
}

// tiles loads those that are wanted, a few at a time, and forgets the others.
type tiles struct {
	loaded map[tileKey]*tile
	busy   bool
}

// need starts on the first of some tiles that are not loaded yet.
func (t *tiles) need(loop *load.Loop, wanted []tileKey) {
	kept := map[tileKey]*tile{}
	var lacking []tileKey
	for _, key := range wanted {
		if known, found := t.loaded[key]; found {
			kept[key] = known
		} else {
			lacking = append(lacking, key)
		}
	}
	t.loaded = kept
	if t.busy || len(lacking) == 0 {
		return
	}
	t.busy = true
	loop.Go(func(ctx context.Context) load.Change {
		read := load.Batch(lacking, func(key tileKey) *tile { return key.read(ctx) })
		return func() {
			for i, done := range read {
				t.loaded[lacking[i]] = done
				loop.Report(done.err)
			}
			t.busy = false
		}
	})
}
