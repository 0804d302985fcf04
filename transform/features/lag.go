package features

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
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

// lag adds what columns were some steps before each row, as in price_d-1.
// A negative lag looks ahead, as a target does.
type lag struct {
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	Lags    component.List[int]    `yaml:"lags,flow"`
	Freq    data.Length            `yaml:"freq"`
}

// Validate implements the loader's check.
func (t *lag) Validate() error {
	const mostHours = 24 * 366 * data.MaxSpanYears
	isTooLong := func(steps int) bool { return math.Abs(float64(steps))*t.Freq.Duration().Hours() > mostHours }
	if slices.ContainsFunc(t.Lags, isTooLong) || len(t.Lags) > frame.MaxColumns {
		return fmt.Errorf("a lag may be %d years at most", data.MaxSpanYears)
	}
	return nil
}

// Transform implements Transformer.
func (t *lag) Transform(f *frame.Frame) error {
	columns, err := f.Pick(t.Columns)
	if err != nil {
		return err
	}
	if err := frame.CheckSize(len(f.Rows), len(f.Columns)+len(columns)*len(t.Lags)); err != nil {
		return err
	}
	for _, c := range columns {
		if err := t.checkGrain(c); err != nil {
			return err
		}
		lagged := f.Derive(t, c, f.Rows, func() []*frame.Column { return t.shift(f, c) })
		if err := f.Add(lagged...); err != nil {
			return err
		}
	}
	return nil
}

// checkGrain refuses a lag that would let a model see what it is to predict.
func (t *lag) checkGrain(c *frame.Column) error {
	for _, steps := range t.Lags {
		if back := time.Duration(steps) * t.Freq.Duration(); back > 0 && back < c.Grain && !frame.Alike(back, c.Grain) {
			return fmt.Errorf("each value of %s stems from %s, so a lag of %s would see its own row",
				c.Name, data.FormatDuration(c.Grain), data.FormatDuration(back))
		}
	}
	return nil
}

func (t *lag) shift(f *frame.Frame, c *frame.Column) (lagged []*frame.Column) {
	named := t.Freq
	if named.Unit == data.Weeks {
		named = data.Length{Count: 7 * named.Count, Unit: data.Days}
	}
	like := f.Like(c, "")
	for _, steps := range t.Lags {
		if steps == 0 {
			continue
		}
		made := like.Named(fmt.Sprintf("%s_%s%+d", c.Name, named.Unit, -steps*named.Count))
		made.Values = c.At(earlier(f, like.Stamps, t.Freq, steps))
		made.Grain = 0
		lagged = append(lagged, made)
	}
	return lagged
}
