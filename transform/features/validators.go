package features

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/check"
)

func (v *Verdict) fail(format string, args ...any) {
	v.Failures = append(v.Failures, fmt.Sprintf(format, args...))
}

// pick fails each name that the frame lacks, and returns the columns of the others.
func (v *Verdict) pick(f *frame.Frame, patterns []string) (columns []*frame.Column) {
	if len(patterns) == 0 {
		return f.Columns
	}
	for _, pattern := range patterns {
		found, err := f.Pick([]string{pattern})
		columns = append(columns, found...)
		if err != nil {
			v.fail("%v", err)
		}
	}
	return columns
}

// failing describes the rows that failed, or is empty if there are none.
func failing(failed []bool, stamps []data.Stamp, values []float64) string {
	first := slices.Index(failed, true)
	if first < 0 {
		return ""
	}
	count := 0
	for _, is := range failed {
		if is {
			count++
		}
	}
	text := fmt.Sprintf("%s, first at %v UTC", data.Count(count, "row"), stamps[first])
	if !data.IsNull(values[first]) {
		text += " with " + data.Exact(values[first])
	}
	return text
}

func nulls(stamps []data.Stamp, values []float64) string {
	return failing(check.Where(values, data.IsNull), stamps, values)
}

// nullCheck fails columns that are absent, or that have a null in any row.
type nullCheck struct {
	Columns    component.List[string] `yaml:"columns,omitempty,flow"`
	AllowNulls bool                   `yaml:"allow_nulls,omitempty"`
}

// Inspect implements Validator.
func (n *nullCheck) Inspect(f *frame.Frame) (v Verdict) {
	for _, c := range v.pick(f, n.Columns) {
		if where := nulls(f.Rows, c.At(f.Rows)); where != "" && !n.AllowNulls {
			v.fail("%s is null in %s", c.Name, where)
		}
	}
	return v
}

// continuity fails rows that are further apart than a step.
type continuity struct {
	Freq data.Length `yaml:"freq"`
}

// Inspect implements Validator.
func (c *continuity) Inspect(f *frame.Frame) (v Verdict) {
	var after []data.Stamp
	for row := 1; row < len(f.Rows); row++ {
		if next := c.Freq.Move(f.Rows[row-1], 1, f.Zone); next != data.NoStamp && f.Rows[row] > next {
			after = append(after, f.Rows[row-1])
		}
	}
	if after != nil {
		v.fail("%s longer than %v, first after %v UTC", data.Count(len(after), "step"), c.Freq, after[0])
	}
	return v
}

// plausibility fails values outside their range, and warns of columns that stand still.
type plausibility struct {
	// Ranges has the lowest and the highest value by a column's name or pattern. Either may be null.
	Ranges map[string][]*float64 `yaml:"ranges,omitempty"`
	// ConstantColumns may repeat a value for MaxConstantRun rows. By default they are those that have a range.
	MaxConstantRun  int                    `yaml:"max_constant_run"`
	ConstantColumns component.List[string] `yaml:"constant_columns,omitempty,flow"`
}

// Those of the day-ahead market in EUR/MWh, and of a country's load in MW.
var usualRanges = map[string][]*float64{"price*": {new(-600.0), new(4000.0)}, "load*": {new(1.0), nil}}

// Validate implements the loader's check.
func (p *plausibility) Validate() error {
	for pattern, bounds := range p.Ranges {
		if len(bounds) != 2 || bounds[0] != nil && bounds[1] != nil && !(*bounds[0] <= *bounds[1]) {
			return fmt.Errorf("%s needs a lowest and a highest value, as in [0, 10] or [0, null]", pattern)
		}
	}
	return nil
}

// Inspect implements Validator.
func (p *plausibility) Inspect(f *frame.Frame) (v Verdict) {
	watched := p.inspectRanges(&v, f)
	if p.ConstantColumns != nil {
		watched = v.pick(f, p.ConstantColumns)
	}
	if p.MaxConstantRun <= 0 {
		return v
	}
	for _, c := range watched {
		stamps, values := c.Present()
		if where := failing(check.Repeats(values, p.MaxConstantRun+1), stamps, values); where != "" {
			warning := fmt.Sprintf("%s stands still for over %d rows, in %s", c.Name, p.MaxConstantRun, where)
			v.Warnings = append(v.Warnings, warning)
		}
	}
	return v
}

// inspectRanges returns the columns that have one.
func (p *plausibility) inspectRanges(v *Verdict, f *frame.Frame) (bounded []*frame.Column) {
	ranges := p.Ranges
	isUsual := ranges == nil
	if isUsual {
		ranges = usualRanges
	}
	for _, pattern := range slices.Sorted(maps.Keys(ranges)) {
		if isUsual && len(data.MatchNames(pattern, f.Names())) == 0 {
			continue
		}
		low := *cmp.Or(ranges[pattern][0], new(math.Inf(-1)))
		high := *cmp.Or(ranges[pattern][1], new(math.Inf(1)))
		for _, c := range v.pick(f, []string{pattern}) {
			// A usual range is not for the flags that the ImputeTransformer adds.
			if !c.IsNumber() || isUsual && strings.HasSuffix(strings.ToLower(c.Name), "_imputed") {
				continue
			}
			bounded = append(bounded, c)
			outside := check.Where(c.Values, func(value float64) bool { return value < low || value > high })
			if where := failing(outside, c.Stamps, c.Values); where != "" {
				v.fail("%s is outside %v to %v in %s", c.Name, low, high, where)
			}
		}
	}
	return bounded
}
