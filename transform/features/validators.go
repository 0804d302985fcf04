package features

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/check"
)

func init() {
	component.Register("CoverageValidator", func() Validator { return &Coverage{MinCoverage: 1} })
	component.Register("PlausibilityValidator", func() Validator { return &Plausibility{MaxConstantRun: 24} })
	component.Register("NullCheckValidator", func() Validator { return &NullCheck{} })
	component.Register("ContinuityValidator", func() Validator { return &Continuity{Freq: hourly} })
}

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

// failing describes the values that an import's checker fails, or is empty if there are none.
func failing(checker check.Checker, stamps []data.Stamp, values []float64) string {
	failed, _ := checker.Check(&check.Table{Stamps: stamps}, &check.Variable{Values: values}) // these checkers have no errors
	first := slices.Index(failed, true)
	count := 0
	if first < 0 {
		return ""
	}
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

// NullCheck fails columns that are absent, or that have a null in any row.
type NullCheck struct {
	Columns    component.List[string] `yaml:"columns,omitempty,flow"`
	AllowNulls bool                   `yaml:"allow_nulls,omitempty"`
}

// Inspect implements Validator.
func (n *NullCheck) Inspect(f *frame.Frame) (v Verdict) {
	for _, c := range v.pick(f, n.Columns) {
		if where := failing(&check.Missing{}, f.Rows, c.At(f.Rows)); where != "" && !n.AllowNulls {
			v.fail("%s is null in %s", c.Name, where)
		}
	}
	return v
}

// Continuity fails rows that are further apart than a step.
type Continuity struct {
	Freq data.Length `yaml:"freq"`
}

// Inspect implements Validator.
func (c *Continuity) Inspect(f *frame.Frame) (v Verdict) {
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

// Plausibility fails values outside their range, and warns of columns that stand still.
type Plausibility struct {
	// Ranges has the lowest and the highest value by a column's name or pattern. Either may be null.
	Ranges map[string][]*float64 `yaml:"ranges,omitempty"`
	// ConstantColumns may repeat a value for MaxConstantRun rows. By default they are those that have a range.
	MaxConstantRun  int                    `yaml:"max_constant_run"`
	ConstantColumns component.List[string] `yaml:"constant_columns,omitempty,flow"`
}

// Those of the day-ahead market in EUR/MWh, and of a country's load in MW.
var usualRanges = map[string][]*float64{"price*": {new(-600.0), new(4000.0)}, "load*": {new(1.0), nil}}

// Validate implements the loader's check.
func (p *Plausibility) Validate() error {
	for pattern, bounds := range p.Ranges {
		if len(bounds) != 2 || bounds[0] != nil && bounds[1] != nil && !(*bounds[0] <= *bounds[1]) {
			return fmt.Errorf("%s needs a lowest and a highest value, as in [0, 10] or [0, null]", pattern)
		}
	}
	return nil
}

// Inspect implements Validator.
func (p *Plausibility) Inspect(f *frame.Frame) (v Verdict) {
	ranges := p.Ranges
	watched := []*frame.Column(nil)
	if ranges == nil {
		ranges = maps.Clone(usualRanges)
		maps.DeleteFunc(ranges, func(pattern string, _ []*float64) bool { return len(data.MatchNames(pattern, f.Names())) == 0 })
	}
	for _, pattern := range slices.Sorted(maps.Keys(ranges)) {
		low := *cmp.Or(ranges[pattern][0], new(math.Inf(-1)))
		high := *cmp.Or(ranges[pattern][1], new(math.Inf(1)))
		for _, c := range v.pick(f, []string{pattern}) {
			// A usual range is not for the flags that Impute adds.
			if !c.IsNumber() || p.Ranges == nil && len(data.MatchNames("*_imputed", []string{c.Name})) > 0 {
				continue
			}
			watched = append(watched, c)
			if where := failing(check.Between(low, high), c.Stamps, c.Values); where != "" {
				v.fail("%s is outside %v to %v in %s", c.Name, low, high, where)
			}
		}
	}
	if p.ConstantColumns != nil {
		watched = v.pick(f, p.ConstantColumns)
	}
	for i := 0; i < len(watched) && p.MaxConstantRun > 0; i++ {
		stamps, values := watched[i].Present()
		if where := failing(&check.Stuck{Rows: p.MaxConstantRun + 1}, stamps, values); where != "" {
			v.Warnings = append(v.Warnings, fmt.Sprintf("%s stands still for over %d rows, in %s", watched[i].Name, p.MaxConstantRun, where))
		}
	}
	return v
}

// Coverage fails columns that lack too many of their steps, or have values between them.
type Coverage struct {
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	// Start and End are by default those of each column's values, and Freq its usual step.
	Start       string      `yaml:"start,omitempty"`
	End         string      `yaml:"end,omitempty"`
	Freq        data.Length `yaml:"freq,omitempty"`
	MinCoverage float64     `yaml:"min_coverage"`
	MaxGap      data.Length `yaml:"max_gap,omitempty"`
}

// Validate implements the loader's check.
func (c *Coverage) Validate() error {
	if !(c.MinCoverage >= 0 && c.MinCoverage <= 1) {
		return errors.New("min_coverage is a share from 0 to 1")
	}
	_, err := c.span(frame.Span{Zone: time.UTC})
	return err
}

// span replaces the ends that are given.
func (c *Coverage) span(own frame.Span) (frame.Span, error) {
	calendar := data.Calendar{Zone: own.Zone}
	if c.Start != "" {
		first, err := calendar.ParseMoment(c.Start)
		if err != nil {
			return own, err
		}
		own.Start = first.First
	}
	if c.End != "" {
		last, err := calendar.ParseMoment(c.End)
		if err != nil {
			return own, err
		}
		own.End = endOf(last)
	}
	return own, nil
}

// Inspect implements Validator.
func (c *Coverage) Inspect(f *frame.Frame) (v Verdict) {
	for _, column := range v.pick(f, c.Columns) {
		if err := c.inspect(&v, f, column.Within(f.Rows[0], f.Rows[len(f.Rows)-1]+1)); err != nil {
			v.fail("%s %v", column.Name, err)
		}
	}
	return v
}

// expected returns the stamps that a column should have in a span.
func (c *Coverage) expected(column *frame.Column, first data.Stamp, span frame.Span) ([]data.Stamp, error) {
	freq := c.Freq
	step := column.UsualStep()
	if freq.IsZero() && step%data.Day == 0 && first.Wall(span.Zone)%data.Stamp(data.Day) == 0 {
		freq = data.Length{Count: int(step / data.Day), Unit: data.Days}
	}
	if month := (data.Length{Count: 1, Unit: data.Months}); c.Freq.IsZero() && frame.Alike(step, month.Duration()) {
		freq = month
	}
	inside := column.Within(span.Start, span.End)
	switch {
	case c.Freq.IsZero() && c.Start+c.End == "" && column.Ends != nil && slices.Equal(inside.Stamps[1:], inside.Ends[:len(inside.Ends)-1]):
		return inside.Stamps, nil // it lacks no row, however long each is
	case !freq.IsZero():
		edges, err := span.Edges(freq)
		return slices.DeleteFunc(edges, func(s data.Stamp) bool { return s < span.Start || s >= span.End }), err
	case step == 0:
		return []data.Stamp{first}, nil
	}
	start := first - (first - span.Start).Floor(step)
	if (span.End-start)/data.Stamp(step) > frame.MaxRows {
		return nil, fmt.Errorf("would have over %s steps of %v", data.Thousands(frame.MaxRows), step)
	}
	return data.Grid{Start: start, Step: step, Len: max(int((span.End-1-start)/data.Stamp(step))+1, 0)}.Stamps(), nil
}

func (c *Coverage) inspect(v *Verdict, f *frame.Frame, column *frame.Column) error {
	stamps, _ := column.Present()
	if len(stamps) == 0 {
		return errors.New("has no values")
	}
	span, errSpan := c.span(frame.Span{Start: stamps[0], End: stamps[len(stamps)-1] + 1, Zone: f.Zone})
	expected, err := c.expected(column, stamps[0], span)
	if err := cmp.Or(errSpan, err); err != nil {
		return err
	}
	values := column.At(expected)
	_, have := data.Sum(values)
	if inside, _ := column.Within(span.Start, span.End).Present(); len(inside) > have {
		v.fail("%s has %s between its steps", column.Name, data.Count(len(inside)-have, "value"))
	}
	var longest time.Duration
	for from, to := 0, 0; from < len(values); from = to + 1 {
		for to = from; to < len(values) && data.IsNull(values[to]); {
			to++
		}
		end := span.End
		if to < len(values) {
			end = expected[to]
		}
		longest = max(longest, time.Duration(end-expected[from]))
	}
	if have == len(expected) {
		return nil
	}
	share := float64(have) / float64(len(expected))
	text := fmt.Sprintf("covers %s of its steps, with gaps of up to %s in %s", data.Percent(share), data.FormatDuration(longest), failing(&check.Missing{}, expected, values))
	if share < c.MinCoverage || !c.MaxGap.IsZero() && longest > c.MaxGap.Duration() {
		return errors.New(text)
	}
	v.Warnings = append(v.Warnings, column.Name+" "+text)
	return nil
}
