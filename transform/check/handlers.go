package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/interp"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
)

func init() {
	component.Register("RemoveFailedValues", Remover)
	component.Register("RecordQualityResults", func() Handler { return &record{Assessment: "bad"} })
	component.Register("FailPipeline", func() Handler { return &fail{DisplayLimit: 5} })
	component.Register("SortDatasetByCoordinate", func() Handler { return &sortByTime{Ascending: true} })
	component.Register("LinearInterp", func() Handler { return &interpolate{Points: 1, MaxGap: 6} })
	component.Register("CubicSplineInterp", func() Handler { return &interpolate{Points: 12, MaxGap: 6} })
}

// remove makes failed values null. On the time it drops their rows.
type remove struct{}

// Remover returns the handler that a file calls RemoveFailedValues.
func Remover() Handler { return &remove{} }

// Handle implements Handler.
func (*remove) Handle(t *Table, v *Variable, failure Failure) error {
	if failure.Count == 0 {
		return nil
	}
	if !v.IsTime() {
		failure.blank(v)
		return nil
	}
	var kept []int
	for row, failed := range failure.Rows {
		if !failed {
			kept = append(kept, row)
		}
	}
	t.Keep(kept)
	return nil
}

// blank makes a variable's failed values null.
func (f *Failure) blank(v *Variable) {
	for row, failed := range f.Rows {
		if failed {
			v.Values[row] = data.Null()
		}
	}
}

// record sets a bit in the variable's flags. The nth test that is recorded of a variable gets the nth bit.
type record struct {
	Assessment string `yaml:"assessment"`
	Meaning    string `yaml:"meaning,omitempty"`
	// Bit has no effect, in tsdat either. It is here because tsdat's own files give it.
	Bit int `yaml:"bit,omitempty"`
}

// Recorder returns the handler that a file calls RecordQualityResults. The assessment is bad or indeterminate.
func Recorder(assessment, meaning string) Handler {
	return &record{Assessment: assessment, Meaning: meaning}
}

// Validate implements the loader's check.
func (h *record) Validate() error {
	if !slices.Contains([]string{"bad", "indeterminate"}, strings.ToLower(h.Assessment)) {
		return fmt.Errorf("the assessment is bad or indeterminate, and not %q", h.Assessment)
	}
	return nil
}

// Handle implements Handler.
func (h *record) Handle(_ *Table, v *Variable, failure Failure) error {
	const mostTests = 52 // bits that survive in a float
	if len(v.Tests) == mostTests {
		return fmt.Errorf("over %d tests are recorded", mostTests)
	}
	if v.Flags == nil {
		v.Flags = make([]int64, len(v.Values))
	}
	mask := int64(1) << len(v.Tests)
	v.Tests = append(v.Tests, data.Test{
		Mask:       mask,
		Rule:       failure.Manager,
		Meaning:    cmp.Or(h.Meaning, failure.Manager),
		Assessment: strings.ToLower(h.Assessment),
	})
	if failure.Count == 0 {
		return nil
	}
	for row, failed := range failure.Rows {
		if failed {
			v.Flags[row] |= mask
		}
	}
	return nil
}

// fail stops the work if more than a share of the rows, from 0 to 1, has failed.
type fail struct {
	Tolerance    float64 `yaml:"tolerance,omitempty"`
	Context      string  `yaml:"context,omitempty"`
	DisplayLimit int     `yaml:"display_limit"`
}

// Validate implements the loader's check.
func (h *fail) Validate() error {
	if !(h.Tolerance >= 0 && h.Tolerance <= 1) {
		return errors.New("the tolerance is a share from 0 to 1")
	}
	return nil
}

// Handle implements Handler.
func (h *fail) Handle(t *Table, v *Variable, failure Failure) error {
	if float64(failure.Count) <= h.Tolerance*float64(len(failure.Rows)) {
		return nil
	}
	text := fmt.Sprintf("%d of %s failed", failure.Count, data.Count(len(failure.Rows), "value"))
	shown := 0
	for row, failed := range failure.Rows {
		if !failed || shown >= h.DisplayLimit {
			continue
		}
		shown++
		value := data.Exact(v.Values[row])
		if v.IsTime() {
			value = t.Stamps[row].String()
		}
		text += fmt.Sprintf("; %s at %s", value, t.Where(row))
	}
	return errors.New(strings.TrimSuffix(text+". "+h.Context, ". "))
}

// sortByTime orders the rows by time if any has failed.
type sortByTime struct {
	Ascending bool `yaml:"ascending"`
}

// Handle implements Handler.
func (h *sortByTime) Handle(t *Table, v *Variable, failure Failure) error {
	if !v.IsTime() {
		return fmt.Errorf("only the time can be sorted by; set apply_to to %s", Coordinates)
	}
	if failure.Count == 0 {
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

// interpolate replaces each run of failed values from up to Points good ones on
// either side: by a line with one, and else by a cubic spline. A run at either
// end, or of more than MaxGap rows, becomes null.
type interpolate struct {
	Points int `yaml:"n_points"`
	MaxGap int `yaml:"max_gap"`
}

// Validate implements the loader's check.
func (h *interpolate) Validate() error {
	if h.Points < 1 || h.Points > 100 || h.MaxGap < 1 {
		return errors.New("n_points must be from 1 to 100, and max_gap 1 or more")
	}
	return nil
}

// Handle implements Handler.
func (h *interpolate) Handle(t *Table, v *Variable, failure Failure) error {
	if v.IsTime() {
		return errors.New("the time cannot be interpolated")
	}
	if failure.Count == 0 {
		return nil
	}
	failure.blank(v)
	var good []int
	for row, value := range v.Values {
		if !data.IsNull(value) {
			good = append(good, row)
		}
	}

	for i := 1; i < len(good); i++ {
		from := good[i-1] + 1
		to := good[i]
		if to-from > h.MaxGap || !slices.Contains(failure.Rows[from:to], true) {
			continue
		}
		curve, err := fitCurve(t, v, good[max(i-h.Points, 0):min(i+h.Points, len(good))], from)
		if err != nil {
			return err
		}
		for row := from; row < to; row++ {
			if failure.Rows[row] {
				v.Values[row] = data.Round10(curve.Predict(t.secondsBetween(from, row)))
			}
		}
	}
	return nil
}

// fitCurve goes through a variable's values in some rows. It takes the seconds since the stamp of an origin.
func fitCurve(t *Table, v *Variable, rows []int, origin int) (interp.Predictor, error) {
	var seconds, values []float64
	for i, row := range rows {
		seconds = append(seconds, t.secondsBetween(origin, row))
		values = append(values, v.Values[row])
		if i > 0 && seconds[i] <= seconds[i-1] {
			return nil, fmt.Errorf("the time does not increase at %s; sort it, and remove repeats, first", t.Where(row))
		}
	}
	const pointsOfACubic = 4
	var curve interp.FittablePredictor = &interp.NotAKnotCubic{}
	if len(rows) < pointsOfACubic {
		curve = &interp.PiecewiseLinear{}
	}
	if err := curve.Fit(seconds, values); err != nil {
		return nil, fmt.Errorf("at %s: %w", t.Where(origin), err)
	}
	return curve, nil
}

func (t *Table) secondsBetween(from, to int) float64 {
	return float64(t.Stamps[to]-t.Stamps[from]) / float64(time.Second)
}
