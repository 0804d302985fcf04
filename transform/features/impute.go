package features

import (
	"errors"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// impute fills nulls between values, from earlier values alone.
type impute struct {
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	// Method is ffill, previous_day or previous_week.
	Method string `yaml:"method"`
	// Limit is the most rows of a gap to fill, or 0 for all.
	Limit int `yaml:"limit,omitempty"`
	// Flag adds a column such as price_imputed.
	Flag bool `yaml:"flag"`
	// Suffix keeps the column as it is, and fills a copy with that after its name.
	Suffix string `yaml:"suffix,omitempty"`
}

const forwardFill = "ffill"

var daysBack = map[string]int{forwardFill: 0, "previous_day": 1, "previous_week": 7}

// Validate implements the loader's check.
func (t *impute) Validate() error {
	if _, known := daysBack[t.Method]; !known || t.Limit < 0 {
		return errors.New("the method is ffill, previous_day or previous_week, and the limit a number of rows")
	}
	return nil
}

// Transform implements Transformer.
func (t *impute) Transform(f *frame.Frame) error {
	columns, err := numbers(f, t.Columns)
	if err != nil {
		return err
	}
	for _, c := range columns {
		made := f.Derive(t, c, f.Rows, func() []*frame.Column { return t.fill(f, c) })
		if t.Suffix == "" {
			f.Columns = slices.Clone(f.Columns)
			f.Columns[slices.Index(f.Columns, c)] = made[0]
			made = made[1:]
		}
		if err := f.Add(made...); err != nil {
			return err
		}
	}
	return nil
}

func (t *impute) fill(f *frame.Frame, c *frame.Column) []*frame.Column {
	filled := f.Like(c, c.Name+t.Suffix)
	given := c.At(filled.Stamps)
	values := slices.Clone(given)
	flags := make([]float64, len(given))
	sources := earlier(f, filled.Stamps, oneDay, daysBack[t.Method])

	// Nulls before the first value and after the last one stay.
	first := len(given) - len(data.SkipNulls(given))
	end := len(given)
	for end > 0 && data.IsNull(given[end-1]) {
		end--
	}
	inGap := 0
	for row := first; row < end; row++ {
		inGap++
		if !data.IsNull(given[row]) {
			inGap = 0
			continue
		}
		from := row - 1
		found := true
		if t.Method != forwardFill {
			from, found = slices.BinarySearch(filled.Stamps[:row], sources[row])
		}
		if found && (t.Limit == 0 || inGap <= t.Limit) && !data.IsNull(values[from]) {
			values[row] = values[from]
			flags[row] = 1
		}
	}

	filled.Values = values
	if !t.Flag {
		return []*frame.Column{filled}
	}
	flag := filled.Named(c.Name + "_imputed")
	flag.Values = flags
	flag.Kind = store.Int
	flag.Nature = frame.Level
	return []*frame.Column{filled, flag}
}
