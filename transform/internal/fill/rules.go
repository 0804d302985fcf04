// Package fill fills the gaps of one home. Runs, previews, explanations and the
// backtest all do that through [Home.Fill], so they cannot disagree.
//
// A fill borrows from the home's project, so an [Averager] goes over the project first.
package fill

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Method is how gaps are filled.
type Method string

const (
	// ETD is the published method, which shapes a gap like the project's average.
	ETD Method = "etd"
	// Analog borrows from the home's own history, and keeps its peaks.
	Analog Method = "analog"
)

// UnmarshalText finds a method by name, in any letter case.
func (method *Method) UnmarshalText(name []byte) error {
	named := Method(strings.ToLower(strings.TrimSpace(string(name))))
	if named != ETD && named != Analog {
		return fmt.Errorf("%q is not a method; the methods are %s and %s", name, ETD, Analog)
	}
	*method = named
	return nil
}

// Describe names the method in a sentence. An empty one is that of a table that etd did not fill.
func (method Method) Describe() string {
	if method == "" {
		return "another program's method"
	}
	return "method " + string(method)
}

// Blank makes the readings null that cannot be true by the method's rules, and sets diffs to the rises of the others.
func (method Method) Blank(m counter.Meter, readings, diffs []float64) []impute.Blanked {
	if method == Analog {
		return counter.Blank(m, readings, diffs)
	}
	blanked := impute.Blank(readings, m.Limit, m.Grid.Step)
	impute.Diffs(diffs, readings)
	return blanked
}

// Rules say how homes are read and filled.
type Rules struct {
	Method Method
	Limits data.Limits
	// Meters are those to fill. The others keep their Diffs. None means all.
	Meters []data.Meter
	// Workers is the number of goroutines to use. The results do not depend on it.
	Workers int
}

// Fills reports whether a meter is one of those to fill.
func (r Rules) Fills(m data.Meter) bool {
	return len(r.Meters) == 0 || slices.Contains(r.Meters, m)
}

func (r Rules) meterOn(grid data.Grid, m data.Meter) counter.Meter {
	return counter.Meter{Meter: m, Grid: grid, Limit: r.Limits.PerStep(m, grid.Step)}
}

// Hidden returns rows of a home's own grid that are to be treated as gaps, as in a backtest. A nil one hides nothing.
type Hidden func(home int64, m data.Meter) []impute.Rows

func (hidden Hidden) rows(home int64, m data.Meter) []impute.Rows {
	if hidden == nil {
		return nil
	}
	return hidden(home, m)
}
