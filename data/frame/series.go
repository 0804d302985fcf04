package frame

import "github.com/etd-explorer/etd/data"

// Series is values on a grid: the shape of whatever comes from a dataset's tables. NaN is null.
// Whoever hands one out says whether the stamps open or close their steps.
type Series struct {
	Values []float64
	Grid   data.Grid
}

// On returns the values for the rows of another grid with the same step, and null
// where the series has none. It shares the series' memory if it can.
func (s Series) On(grid data.Grid) []float64 {
	offset := s.Grid.Row(grid.Start)
	if offset >= 0 && offset+grid.Len <= len(s.Values) {
		return s.Values[offset : offset+grid.Len]
	}
	values := data.Nulls(grid.Len)
	if offset < len(s.Values) && -offset < grid.Len {
		copy(values[max(-offset, 0):], s.Values[max(offset, 0):])
	}
	return values
}
