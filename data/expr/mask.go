package expr

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Table is rows that a condition without words to look for is applied to, a column at a time.
type Table interface {
	Len() int
	// Constant returns the value of a name, as text, if it is known to be the same in all rows.
	Constant(name string) (value string, ok bool)
	// Bounds returns two rows between which a column's values lie, or nil if that is not known.
	Bounds(name string) *store.Column
	// Read reads a column, or a constant as one.
	Read(name string, into *store.Column) error
}

// MayHold is false if a table's constants and bounds rule all its rows out. It reads no column.
func (c Condition) MayHold(table Table) bool {
	return c.root.combine(func(leaf *clause) bool {
		if holds, known := leaf.holdsThroughout(table); known {
			return holds
		}
		if leaf.calculation != nil || leaf.other != "" {
			return true
		}
		bounds := table.Bounds(leaf.name)
		return bounds == nil || leaf.mayHoldWithin(bounds)
	})
}

// Mask says for each row of a table whether the condition holds. It reads columns into scratch where it can.
func (c Condition) Mask(table Table, scratch *store.Column) ([]bool, error) {
	return c.root.mask(table, scratch)
}

// holdsThroughout applies a leaf that names only constants.
func (c *clause) holdsThroughout(table Table) (holds, known bool) {
	if c.isGroup() {
		return false, false
	}
	for _, name := range c.names() {
		if _, isConstant := table.Constant(name); !isConstant {
			return false, false
		}
	}
	return c.holdsIn(func(name string) string {
		value, _ := table.Constant(name)
		return value
	}), true
}

// mayHoldWithin reports whether a comparison can hold in a column whose values lie between those of two rows.
func (c *clause) mayHoldWithin(bounds *store.Column) bool {
	wanted, err := c.operandFor(bounds.Kind)
	if err != nil || c.asksForNull() || c.operator == "~" {
		return true
	}
	accepts := c.accepts()
	for order := wanted.order(bounds, 0); order <= wanted.order(bounds, 1); order++ {
		if accepts.order(order) {
			return true
		}
	}
	return false
}

func (c *clause) mask(table Table, scratch *store.Column) ([]bool, error) {
	if len(c.parts) == 0 {
		mask := make([]bool, table.Len())
		return mask, c.setMask(mask, table, scratch)
	}
	var mask []bool
	for i := range c.parts {
		if holds, known := c.parts[i].holdsThroughout(table); known && holds != c.any {
			continue // it settles no row
		}
		part, err := c.parts[i].mask(table, scratch)
		if err != nil {
			return nil, err
		}
		// A row is settled once a part holds in a group of any, or fails in a group of all.
		if !slices.Contains(mask, c.any) {
			mask = part
			continue
		}
		for row, holds := range part {
			if holds == c.any {
				mask[row] = holds
			}
		}
	}
	if mask == nil {
		mask = slices.Repeat([]bool{!c.any}, table.Len())
	}
	return mask, nil
}

// setMask applies a clause without parts.
func (c *clause) setMask(mask []bool, table Table, scratch *store.Column) error {
	if c.isGroup() {
		data.Fill(mask, !c.any)
		return nil
	}
	if holds, known := c.holdsThroughout(table); known {
		data.Fill(mask, holds)
		return nil
	}
	if c.calculation != nil {
		return c.calculate(mask, table)
	}
	if err := table.Read(c.name, scratch); err != nil {
		return err
	}
	if c.other == "" {
		return c.compareColumn(mask, scratch)
	}
	var other store.Column
	if err := table.Read(c.other, &other); err != nil {
		return err
	}
	c.compareColumns(mask, scratch, &other)
	return nil
}

func (c *clause) calculate(mask []bool, table Table) error {
	results, err := c.calculation.eval(len(mask), func(name string) ([]float64, error) {
		var column store.Column
		if err := table.Read(name, &column); err != nil {
			return nil, err
		}
		if column.Kind == store.Float {
			return column.Floats(), nil
		}
		values := make([]float64, column.Len())
		for row := range values {
			values[row] = numberAt(&column, row)
		}
		return values, nil
	})
	for row, result := range results {
		mask[row] = c.holdsAt(result)
	}
	return err
}

// compareColumn applies a comparison with a value.
func (c *clause) compareColumn(mask []bool, column *store.Column) error {
	wanted, err := c.operandFor(column.Kind)
	if err != nil {
		return err
	}
	accepts := c.accepts()
	switch {
	case c.asksForNull():
		wantsNull := c.wantsNull()
		for row := range mask {
			mask[row] = column.IsNull(row) == wantsNull
		}
	case c.operator == "~" || column.Kind >= store.Text:
		c.compareTexts(mask, column)
	case column.Kind == store.Float:
		compareFloats(mask, column.Floats(), wanted.number, accepts)
	case column.Kind == store.Time:
		wanted.compareStamps(mask, column.Stamps(), accepts)
	default:
		for row, v := range column.Ints() {
			mask[row] = v != store.NullInt && accepts.order(wanted.order(column, row))
		}
	}
	return nil
}

// compareFloats has a loop for each comparison, so that none needs a branch.
func compareFloats(mask []bool, values []float64, number float64, accepts accepted) {
	mask = mask[:len(values)]
	switch {
	case accepts.less && accepts.greater:
		for row, v := range values {
			mask[row] = math.Abs(v-number) > 0
		}
	case accepts.less && accepts.equal:
		for row, v := range values {
			mask[row] = v <= number
		}
	case accepts.less:
		for row, v := range values {
			mask[row] = v < number
		}
	case accepts.greater && accepts.equal:
		for row, v := range values {
			mask[row] = v >= number
		}
	case accepts.greater:
		for row, v := range values {
			mask[row] = v > number
		}
	default:
		for row, v := range values {
			mask[row] = v == number
		}
	}
}

// compareTexts compares once for each run of one text.
func (c *clause) compareTexts(mask []bool, column *store.Column) {
	previous := ""
	holds := false
	for row := range mask {
		if text := column.Text(row); text != previous {
			previous = text
			holds = c.holdsFor(text)
		}
		mask[row] = holds
	}
}

// compareColumns applies a comparison of two columns, which both hold numbers, moments or text.
func (c *clause) compareColumns(mask []bool, left, right *store.Column) {
	accepts := c.accepts()
	for row := range mask {
		switch {
		case left.IsNull(row) || right.IsNull(row):
			mask[row] = false
		case left.Kind >= store.Text || right.Kind >= store.Text:
			mask[row] = c.holdsBetween(left.Text(row), right.Text(row))
		case left.Kind == store.Float || right.Kind == store.Float:
			mask[row] = accepts.order(cmp.Compare(numberAt(left, row), numberAt(right, row)))
		default:
			mask[row] = accepts.order(cmp.Compare(left.Ints()[row], right.Ints()[row]))
		}
	}
}

func numberAt(column *store.Column, row int) float64 {
	switch {
	case column.Kind == store.Float:
		return column.Floats()[row]
	case column.IsNull(row):
		return data.Null()
	}
	return float64(column.Ints()[row])
}

// operand is a comparison's value as a column of some kind has it. A date is the range of its stamps.
type operand struct {
	number float64
	period data.Period
}

func (c *clause) operandFor(kind store.Kind) (o operand, err error) {
	switch {
	case c.asksForNull() || c.operator == "~" || kind >= store.Text:
	case holdsMoments(kind) && c.moment != nil:
		o.period = *c.moment
	case holdsMoments(kind):
		o.period, err = data.Calendar{Clock: c.clock}.ParseMoment(c.value)
	default:
		o.number = numberOf(c.value)
		if data.IsNull(o.number) {
			err = fmt.Errorf("it holds %v", kind)
		}
	}
	if err != nil {
		return o, fmt.Errorf("%s cannot be compared with %q: %w", c.name, c.value, err)
	}
	return o, nil
}

// order compares a row, which is not null, with the operand.
func (o operand) order(column *store.Column, row int) int {
	switch column.Kind {
	case store.Float:
		return cmp.Compare(column.Floats()[row], o.number)
	case store.Time, store.Date:
		order, _, _ := o.placeStamp(column.Stamps()[row])
		return order
	default:
		return cmp.Compare(float64(column.Ints()[row]), o.number)
	}
}

// placeStamp compares a stamp with the operand, and returns the range of all stamps that compare the same.
func (o operand) placeStamp(s data.Stamp) (order int, low, high data.Stamp) {
	switch {
	case s < o.period.First:
		return -1, data.NoStamp + 1, o.period.First - 1
	case s > o.period.Last:
		return 1, o.period.Last + 1, math.MaxInt64
	}
	return 0, o.period.First, o.period.Last
}

// compareStamps works in runs, of which there are few since stamps are mostly in order.
func (o operand) compareStamps(mask []bool, stamps []data.Stamp, accepts accepted) {
	for row := 0; row < len(stamps); {
		order, low, high := o.placeStamp(stamps[row])
		end := row + 1
		for end < len(stamps) && stamps[end] >= low && stamps[end] <= high {
			end++
		}
		data.Fill(mask[row:end], accepts.order(order))
		if stamps[row] == data.NoStamp {
			mask[row] = false
		}
		row = end
	}
}
