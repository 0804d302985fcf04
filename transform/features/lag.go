package features

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
)

var (
	hourly = data.Length{Count: 1, Unit: data.Hours}
	oneDay = data.Length{Count: 1, Unit: data.Days}
)

// earlier returns the moment some steps before each of some stamps.
func earlier(f *frame.Frame, stamps []data.Stamp, freq data.Length, steps int) []data.Stamp {
	return frame.Once(f, [3]any{freq, steps, f.Zone}, stamps, func() ([]data.Stamp, int) {
		moved := make([]data.Stamp, len(stamps))
		for row, stamp := range stamps {
			moved[row] = freq.Move(stamp, -steps, f.Zone)
		}
		return moved, 8 * len(moved)
	})
}

// Lag adds what columns were some steps before each row, as in price_d-1. A negative lag looks ahead, as a target does.
type Lag struct {
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	Lags    component.List[int]    `yaml:"lags,flow"`
	Freq    data.Length            `yaml:"freq"`
}

// Validate implements the loader's check.
func (t *Lag) Validate() error {
	if slices.ContainsFunc(t.Lags, func(lag int) bool {
		return float64(max(lag, -lag))*t.Freq.Duration().Hours() > 24*366*data.MaxSpanYears
	}) || len(t.Lags) > frame.MaxColumns {
		return fmt.Errorf("a lag may be %d years at most", data.MaxSpanYears)
	}
	return nil
}

// Transform implements Transformer.
func (t *Lag) Transform(f *frame.Frame) error {
	columns, err := f.Pick(t.Columns)
	unit := t.Freq.Unit
	count := t.Freq.Count
	if unit == data.Weeks {
		unit = data.Days
		count = 7 * count
	}
	err = cmp.Or(err, frame.CheckSize(len(f.Rows), len(f.Columns)+len(columns)*len(t.Lags)))
	for i := 0; i < len(columns) && err == nil; i++ {
		c := columns[i]
		for _, lag := range t.Lags {
			if back := time.Duration(lag) * t.Freq.Duration(); lag > 0 && back < c.Grain && !frame.Alike(back, c.Grain) {
				return fmt.Errorf("each value of %s stems from %s, so a lag of %s would see its own row", c.Name, data.FormatDuration(c.Grain), data.FormatDuration(back))
			}
		}
		err = f.Add(f.Derive(t, c, f.Rows, func() (lagged []*frame.Column) {
			like := f.Like(c, "")
			for _, lag := range t.Lags {
				if lag != 0 {
					made := like.Named(fmt.Sprintf("%s_%s%+d", c.Name, unit, -lag*count))
					made.Values, made.Grain, lagged = c.At(earlier(f, like.Stamps, t.Freq, lag)), 0, append(lagged, made)
				}
			}
			return lagged
		})...)
	}
	return err
}
