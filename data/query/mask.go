package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// operand is a comparison's value as a column of some kind has it. A date is the range of its stamps.
type operand struct {
	number      float64
	first, last data.Stamp
}

func (c *condition) operand(kind store.Kind) (o operand, err error) {
	switch {
	case c.asksForNull() || c.operator == "~" || kind >= store.Text:
	case kind == store.Time || kind == store.Date:
		o.first, o.last, err = data.ParseMoment(c.value, time.Time{})
	default:
		var isNumber bool
		o.number, isNumber = parseNumber(cmp.Or(truthAsNumber[strings.ToLower(c.value)], c.value))
		if !isNumber {
			err = fmt.Errorf("it holds %v", kind)
		}
	}
	if err != nil {
		return o, fmt.Errorf("%s cannot be compared with %q: %w", c.name, c.value, err)
	}
	return o, nil
}

func (o operand) orderOfStamp(s data.Stamp) int {
	if s < o.first {
		return -1
	}
	if s > o.last {
		return 1
	}
	return 0
}

// mayHoldWithin reports whether a comparison can hold in a column whose values lie between those of two rows.
func (c *condition) mayHoldWithin(bounds *store.Column) bool {
	o, err := c.operand(bounds.Kind)
	if err != nil || c.asksForNull() || c.operator == "~" {
		return true
	}
	accepts := c.accepts()
	for order := o.order(bounds, 0); order <= o.order(bounds, 1); order++ {
		if accepts[order+1] {
			return true
		}
	}
	return false
}

func (o operand) order(column *store.Column, row int) int {
	switch column.Kind {
	case store.Float:
		return cmp.Compare(column.Floats()[row], o.number)
	case store.Time, store.Date:
		return o.orderOfStamp(column.Stamps()[row])
	default:
		return cmp.Compare(float64(column.Ints()[row]), o.number)
	}
}

// mask says for each of some rows whether the condition holds. Compare gives that for a comparison.
func (c *condition) mask(rows int, compare func(c *condition, mask []bool) error) (mask []bool, err error) {
	if len(c.parts) == 0 {
		mask = make([]bool, rows)
		if c.operator != "" {
			return mask, compare(c, mask)
		}
		data.Fill(mask, !c.any)
	}
	for i := range c.parts {
		part, err := c.parts[i].mask(rows, compare)
		switch {
		case err != nil:
			return nil, err
		case i == 0 || !slices.Contains(mask, c.any):
			mask = part
		default:
			for row, holds := range part {
				if holds == c.any {
					mask[row] = holds
				}
			}
		}
	}
	return mask, nil
}

// compareColumn sets mask for a comparison with a column.
func (c *condition) compareColumn(column *store.Column, mask []bool) error {
	o, err := c.operand(column.Kind)
	switch accepts := c.accepts(); {
	case err != nil:
		return err
	case c.asksForNull():
		for row := range mask {
			mask[row] = column.IsNull(row) == c.wantsNull()
		}
	case c.operator == "~" || column.Kind >= store.Text:
		previous := ""
		holds := false
		for row := range mask {
			if text := column.Text(row); text != previous {
				previous = text
				holds = c.holds(text)
			}
			mask[row] = holds
		}
	case column.Kind == store.Float:
		for row, v := range column.Floats() {
			mask[row] = v < o.number && accepts[0] || v == o.number && accepts[1] || v > o.number && accepts[2]
		}
	case column.Kind == store.Time:
		// Stamps are mostly in order, so the answer comes in a few long runs.
		for row, stamps := 0, column.Stamps(); row < len(stamps); {
			order := o.orderOfStamp(stamps[row]) + 1
			low := [...]data.Stamp{data.NoStamp + 1, o.first, o.last + 1}[order]
			high := [...]data.Stamp{o.first - 1, o.last, math.MaxInt64}[order]
			end := row + 1
			for end < len(stamps) && stamps[end] >= low && stamps[end] <= high {
				end++
			}
			data.Fill(mask[row:end], accepts[order])
			mask[row] = mask[row] && stamps[row] != data.NoStamp
			row = end
		}
	default:
		for row, v := range column.Ints() {
			mask[row] = v != store.NullInt && accepts[o.order(column, row)+1]
		}
	}
	return nil
}

// compareColumns sets mask for a comparison of two columns, which both hold numbers, moments or text.
func (c *condition) compareColumns(left, right *store.Column, mask []bool) {
	accepts := c.accepts()
	for row := range mask {
		switch {
		case left.IsNull(row) || right.IsNull(row):
			mask[row] = false
		case left.Kind >= store.Text || right.Kind >= store.Text:
			mask[row] = c.holdsBetween(left.Text(row), right.Text(row))
		case left.Kind == store.Float || right.Kind == store.Float:
			mask[row] = accepts[cmp.Compare(numberAt(left, row), numberAt(right, row))+1]
		default:
			mask[row] = accepts[cmp.Compare(left.Ints()[row], right.Ints()[row])+1]
		}
	}
}

func numberAt(column *store.Column, row int) float64 {
	if column.Kind == store.Float {
		return column.Floats()[row]
	}
	return float64(column.Ints()[row])
}
