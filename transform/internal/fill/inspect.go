package fill

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/faults"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Inspector looks for a home's faults before it is averaged or filled. Get one from [Home.Inspector].
type Inspector struct {
	delivered *[data.NumMeters]Delivered
	sketcher  faults.Sketcher
	// amounts has what each meter of the last home counted, or nil.
	amounts [data.NumMeters][]float64
	highest [data.NumMeters]float64 // of those amounts
}

// Sound has the meters of a home in which an inspection found nothing to mend.
type Sound [data.NumMeters]bool

// Sound returns those of the last home, with the corrections of its sketch.
func (i *Inspector) Sound() (sound Sound) {
	for m, amounts := range i.amounts {
		sound[m] = amounts != nil && i.delivered[m].count.IsSound
	}
	return sound
}

// Inspector returns one that works in the home's memory, and so must be done before the home is opened.
func (h *Home) Inspector() *Inspector {
	h.inspector.delivered = &h.delivered
	return &h.inspector
}

// Inspect sketches a table as it was delivered, with the user's corrections.
// The sketch's Corrections are those to read the table with: the analog method adds its repairs.
func (i *Inspector) Inspect(
	ctx context.Context, table *store.GridReader, home faults.Home, rules Rules,
) (*faults.Sketch, error) {
	sketch, err := i.sketch(ctx, table, home, rules)
	if err != nil {
		return nil, err
	}
	repairs := sketch.Repairs()
	if len(repairs) == 0 || rules.Method != Analog {
		return sketch.Unrepaired(), nil
	}
	home.Corrections = slices.Concat(home.Corrections, repairs)
	repaired, err := i.sketch(ctx, table, home, rules)
	if err != nil {
		return nil, err
	}
	return sketch.After(repaired), nil
}

func (i *Inspector) sketch(
	ctx context.Context, delivered *store.GridReader, home faults.Home, rules Rules,
) (*faults.Sketch, error) {
	table, err := correct.Apply(delivered, home.Corrections)
	if err != nil {
		return nil, err
	}
	home.Grid = table.Grid
	i.sketcher.Start(home)
	clear(i.amounts[:])
	meters := slices.DeleteFunc(data.Meters(), func(m data.Meter) bool {
		return table.AllNull(m.String()) && table.AllNull(m.Diff())
	})
	err = parallel.ForEach(ctx, rules.Workers, len(meters), func(_, at int) error {
		m := meters[at]
		d := &i.delivered[m]
		if err := d.readCount(table, m, rules); err != nil {
			return err
		}
		i.amounts[m] = d.count.Diffs
		i.highest[m] = d.count.Highest()
		i.sketcher.Add(m, &d.count)
		return nil
	})
	if err != nil {
		return nil, err
	}
	sketch := i.sketcher.Sketch()
	if rules.Method == Analog {
		sketch.DropNewPanels()
	}
	return sketch, nil
}

// counted returns what the last home brings to its project's average, if that is known. The inspector may be nil.
func (i *Inspector) counted(m data.Meter, rules Rules) (diffs []float64, highest float64, isKnown bool) {
	if i == nil || rules.Method != Analog || i.amounts[m] == nil {
		return nil, 0, false
	}
	return i.amounts[m], i.highest[m], true
}

// Counted adds up what some meters of a table counted in each row, without any fill.
func Counted(table correct.Table, meters []data.Meter, rules Rules) ([]float64, error) {
	var diffs [data.NumMeters][]float64
	for _, m := range meters {
		if table.AllNull(m.String()) && table.AllNull(m.Diff()) {
			continue
		}
		var d Delivered
		if err := d.readCount(table, m, rules); err != nil {
			return nil, err
		}
		d.count.UndoIfFutile()
		diffs[m] = d.count.Diffs
	}
	return SumOnce(diffs, table.Grid.Len), nil
}

// SumOnce adds up the meters that have any value.
// A register for both tariffs counts only where those for each have none.
func SumOnce(diffs [data.NumMeters][]float64, rows int) []float64 {
	var sums, single []float64
	for m, own := range diffs {
		switch {
		case impute.Absent(nil, own):
		case data.Meter(m).IsSingleTariff():
			single = own
		case sums == nil:
			sums = slices.Clone(own)
		default:
			for row, diff := range own {
				sums[row] += diff
			}
		}
	}
	if sums == nil {
		sums = data.Nulls(rows)
	}
	for row, diff := range single {
		if data.IsNull(sums[row]) {
			sums[row] = diff
		}
	}
	return sums
}

// readCount reads a meter as the analog method counts it, whatever the method is.
func (d *Delivered) readCount(table correct.Table, m data.Meter, rules Rules) error {
	rules.Method = Analog
	if err := d.Read(table, m, rules); err != nil {
		return err
	}
	d.countUp(false)
	d.count.Untrue = append(d.count.Untrue, d.Blanked...)
	return nil
}
