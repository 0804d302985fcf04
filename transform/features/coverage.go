package features

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
)

// coverage fails columns that lack too many of their steps, or have values between them.
type coverage struct {
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	// Start and End are by default those of each column's values, and Freq its usual step.
	Start       string      `yaml:"start,omitempty"`
	End         string      `yaml:"end,omitempty"`
	Freq        data.Length `yaml:"freq,omitempty"`
	MinCoverage float64     `yaml:"min_coverage"`
	MaxGap      data.Length `yaml:"max_gap,omitempty"`
}

// Validate implements the loader's check.
func (c *coverage) Validate() error {
	if !(c.MinCoverage >= 0 && c.MinCoverage <= 1) {
		return errors.New("min_coverage is a share from 0 to 1")
	}
	_, err := c.span(frame.Span{Zone: time.UTC})
	return err
}

// span replaces the ends that are given.
func (c *coverage) span(own frame.Span) (frame.Span, error) {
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
func (c *coverage) Inspect(f *frame.Frame) (v Verdict) {
	for _, column := range v.pick(f, c.Columns) {
		if err := c.inspect(&v, f, column.Within(f.Rows[0], f.Rows[len(f.Rows)-1]+1)); err != nil {
			v.fail("%s %v", column.Name, err)
		}
	}
	return v
}

// expected returns the stamps that a column should have in a span.
func (c *coverage) expected(column *frame.Column, first data.Stamp, span frame.Span) ([]data.Stamp, error) {
	freq := c.Freq
	step := column.UsualStep()
	if freq.IsZero() && step%data.Day == 0 && first.Wall(span.Zone)%data.Stamp(data.Day) == 0 {
		freq = data.Length{Count: int(step / data.Day), Unit: data.Days}
	}
	if month := (data.Length{Count: 1, Unit: data.Months}); c.Freq.IsZero() && frame.Alike(step, month.Duration()) {
		freq = month
	}
	inside := column.Within(span.Start, span.End)
	goesByItself := c.Freq.IsZero() && c.Start == "" && c.End == ""
	switch {
	case goesByItself && column.Ends != nil && slices.Equal(inside.Stamps[1:], inside.Ends[:len(inside.Ends)-1]):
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

// inspect returns why a column fails, as the rest of a sentence that starts with its name.
func (c *coverage) inspect(v *Verdict, f *frame.Frame, column *frame.Column) error {
	stamps, _ := column.Present()
	if len(stamps) == 0 {
		return errors.New("has no values")
	}
	span, err := c.span(frame.Span{Start: stamps[0], End: stamps[len(stamps)-1] + 1, Zone: f.Zone})
	if err != nil {
		return err
	}
	expected, err := c.expected(column, stamps[0], span)
	if err != nil {
		return err
	}

	values := column.At(expected)
	_, have := data.Sum(values)
	if inside, _ := column.Within(span.Start, span.End).Present(); len(inside) > have {
		v.fail("%s has %s between its steps", column.Name, data.Count(len(inside)-have, "value"))
	}
	if have == len(expected) {
		return nil
	}

	share := float64(have) / float64(len(expected))
	longest := longestGap(expected, values, span.End)
	text := fmt.Sprintf("covers %s of its steps, with gaps of up to %s in %s",
		data.Percent(share), data.FormatDuration(longest), nulls(expected, values))
	if share < c.MinCoverage || !c.MaxGap.IsZero() && longest > c.MaxGap.Duration() {
		return errors.New(text)
	}
	v.Warnings = append(v.Warnings, column.Name+" "+text)
	return nil
}

// longestGap measures each run of nulls up to the next value, and the last one up to an end.
func longestGap(stamps []data.Stamp, values []float64, end data.Stamp) (longest time.Duration) {
	next := end
	for row, value := range slices.Backward(values) {
		if data.IsNull(value) {
			longest = max(longest, time.Duration(next-stamps[row]))
		} else {
			next = stamps[row]
		}
	}
	return longest
}
