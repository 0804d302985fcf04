package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/interp"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
)

func init() {
	component.Register("RemoveFailedValues", func() Handler { return &Remove{} })
	component.Register("RecordQualityResults", func() Handler { return &Record{Assessment: "bad"} })
	component.Register("FailPipeline", func() Handler { return &Fail{DisplayLimit: 5} })
	component.Register("SortDatasetByCoordinate", func() Handler { return &Sort{Ascending: true} })
	component.Register("LinearInterp", func() Handler { return &Interpolate{Points: 1, MaxGap: 6} })
	component.Register("CubicSplineInterp", func() Handler { return &Interpolate{Points: 12, MaxGap: 6} })
}

// Remove makes failed values null. On the time it drops their rows.
type Remove struct{}

// Handle implements Handler.
func (*Remove) Handle(t *Table, v *Variable, failure Failure) error {
	var kept []int
	for row := 0; row < len(failure.Rows) && failure.Count > 0; row++ {
		if !v.IsTime() && failure.Rows[row] {
			v.Values[row] = data.Null()
		} else if v.IsTime() && !failure.Rows[row] {
			kept = append(kept, row)
		}
	}
	if v.IsTime() && failure.Count > 0 {
		t.Keep(kept)
	}
	return nil
}

// Record sets a bit in the variable's flags. The nth test that is recorded of a variable gets the nth bit.
type Record struct {
	Assessment string `yaml:"assessment"`
	Meaning    string `yaml:"meaning,omitempty"`
	// Bit is accepted and ignored, as in tsdat.
	Bit int `yaml:"bit,omitempty"`
}

// Validate implements the loader's check.
func (h *Record) Validate() error {
	if !slices.Contains([]string{"bad", "indeterminate"}, strings.ToLower(h.Assessment)) {
		return fmt.Errorf("the assessment is bad or indeterminate, and not %q", h.Assessment)
	}
	return nil
}

// Handle implements Handler.
func (h *Record) Handle(_ *Table, v *Variable, failure Failure) error {
	const mostTests = 52 // bits that survive in a float
	if len(v.Tests) == mostTests {
		return fmt.Errorf("over %d tests are recorded", mostTests)
	} else if v.Flags == nil {
		v.Flags = make([]int64, len(v.Values))
	}
	mask := int64(1) << len(v.Tests)
	v.Tests = append(v.Tests, data.Test{Mask: mask, Rule: failure.Manager, Meaning: cmp.Or(h.Meaning, failure.Manager), Assessment: strings.ToLower(h.Assessment)})
	for row := 0; row < len(failure.Rows) && failure.Count > 0; row++ {
		if failure.Rows[row] {
			v.Flags[row] |= mask
		}
	}
	return nil
}

// Fail stops the work if more than a share of the rows, from 0 to 1, has failed.
type Fail struct {
	Tolerance    float64 `yaml:"tolerance,omitempty"`
	Context      string  `yaml:"context,omitempty"`
	DisplayLimit int     `yaml:"display_limit"`
}

// Validate implements the loader's check.
func (h *Fail) Validate() error {
	if !(h.Tolerance >= 0 && h.Tolerance <= 1) {
		return errors.New("the tolerance is a share from 0 to 1")
	}
	return nil
}

// Handle implements Handler.
func (h *Fail) Handle(t *Table, v *Variable, failure Failure) error {
	if float64(failure.Count) <= h.Tolerance*float64(len(failure.Rows)) {
		return nil
	}
	text := fmt.Sprintf("%d of %s failed", failure.Count, data.Count(len(failure.Rows), "value"))
	for row, shown := 0, 0; row < len(failure.Rows) && shown < h.DisplayLimit; row++ {
		if !failure.Rows[row] {
			continue
		}
		value := data.Exact(v.Values[row])
		shown++
		if v.IsTime() {
			value = t.Stamps[row].String()
		}
		text += fmt.Sprintf("; %s at %s", value, t.Where(row))
	}
	return errors.New(strings.TrimSuffix(text+". "+h.Context, ". "))
}

// Sort orders the rows by time if any has failed.
type Sort struct {
	Ascending bool `yaml:"ascending"`
}

// Handle implements Handler.
func (h *Sort) Handle(t *Table, v *Variable, failure Failure) error {
	if !v.IsTime() {
		return fmt.Errorf("only the time can be sorted by; set apply_to to %s", Coordinates)
	} else if failure.Count == 0 {
		return nil
	}
	rows := make([]int, len(t.Stamps))
	for row := range rows {
		rows[row] = row
	}
	slices.SortStableFunc(rows, func(a, b int) int {
		if !h.Ascending {
			a, b = b, a
		}
		return cmp.Compare(t.Stamps[a], t.Stamps[b])
	})
	t.Keep(rows)
	return nil
}

// Interpolate replaces each run of failed values from up to Points good ones on
// either side: by a line with one, and else by a cubic spline. A run at either
// end, or of more than MaxGap rows, becomes null.
type Interpolate struct {
	Points int `yaml:"n_points"`
	MaxGap int `yaml:"max_gap"`
}

// Validate implements the loader's check.
func (h *Interpolate) Validate() error {
	if h.Points < 1 || h.Points > 100 || h.MaxGap < 1 {
		return errors.New("n_points must be from 1 to 100, and max_gap 1 or more")
	}
	return nil
}

// Handle implements Handler.
func (h *Interpolate) Handle(t *Table, v *Variable, failure Failure) error {
	if v.IsTime() {
		return errors.New("the time cannot be interpolated")
	}
	var good []int
	for row := 0; row < len(v.Values) && failure.Count > 0; row++ {
		if failure.Rows[row] {
			v.Values[row] = data.Null()
		} else if !data.IsNull(v.Values[row]) {
			good = append(good, row)
		}
	}
	for i := 1; i < len(good); i++ {
		from := good[i-1] + 1
		to := good[i]
		if to-from > h.MaxGap || !slices.Contains(failure.Rows[from:to], true) {
			continue
		}
		var xs, ys []float64
		for _, row := range good[max(i-h.Points, 0):min(i+h.Points, len(good))] {
			x := float64(t.Stamps[row]-t.Stamps[from]) / 1e9
			if len(xs) > 0 && x <= xs[len(xs)-1] {
				return fmt.Errorf("the time does not increase at %s; sort it, and remove repeats, first", t.Where(row))
			}
			xs = append(xs, x)
			ys = append(ys, v.Values[row])
		}
		var curve interp.FittablePredictor = &interp.NotAKnotCubic{}
		if len(xs) < 4 {
			curve = &interp.PiecewiseLinear{}
		}
		if err := curve.Fit(xs, ys); err != nil {
			return fmt.Errorf("at %s: %w", t.Where(from), err)
		}
		for row := from; row < to; row++ {
			if failure.Rows[row] {
				v.Values[row] = data.Round10(curve.Predict(float64(t.Stamps[row]-t.Stamps[from]) / 1e9))
			}
		}
	}
	return nil
}
