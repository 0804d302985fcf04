package derive

import "github.com/etd-explorer/etd/data"

// Registers are the meters of one direction at the grid. A home may have those
// for each tariff, the one for both, or all three, and then they count the same energy twice.
type Registers struct{ High, Low, Single data.Meter }

// Directions has the registers of import and of export.
var Directions = [...]Registers{
	{High: data.ImportHigh, Low: data.ImportLow, Single: data.ImportSingle},
	{High: data.ExportHigh, Low: data.ExportLow, Single: data.ExportSingle},
}

// Doubles returns the meters of a home that repeat what its others count: the
// single register beside both tariffs' own, or one tariff's beside the single one.
func Doubles(has func(data.Meter) bool) (doubles []data.Meter) {
	for _, r := range Directions {
		switch {
		case !has(r.Single):
			// The two tariffs never repeat each other.
		case has(r.High) && has(r.Low):
			doubles = append(doubles, r.Single)
		case has(r.High):
			doubles = append(doubles, r.High)
		case has(r.Low):
			doubles = append(doubles, r.Low)
		}
	}
	return doubles
}

// How far a register's value in a row can be trusted, from least to most.
const (
	lacking = iota
	estimated
	vouchedFor // measured, or filled between two readings
)

// CountOnce returns a home's filled Diffs, which are nil for an absent meter, without [Doubles].
// The single register stands in for the other two in the rows where it knows more, as after a change of meter.
func CountOnce(diffs [data.NumMeters][]float64, methods [data.NumMeters][]data.Method) [data.NumMeters][]float64 {
	trust := func(m data.Meter, row int) int {
		switch {
		case data.IsNull(diffs[m][row]):
			return lacking
		case methods[m] != nil && methods[m][row].IsEstimate():
			return estimated
		}
		return vouchedFor
	}

	once := diffs
	for _, r := range Directions {
		single := diffs[r.Single]
		if single == nil {
			continue
		}
		once[r.High] = nil
		once[r.Low] = nil
		if diffs[r.High] == nil || diffs[r.Low] == nil {
			continue
		}

		merged := make([]float64, len(single))
		for row := range merged {
			merged[row] = single[row]
			if min(trust(r.High, row), trust(r.Low, row)) >= trust(r.Single, row) {
				merged[row] = data.Round12(diffs[r.High][row] + diffs[r.Low][row])
			}
		}
		replaceStandstills(merged, single)
		once[r.Single] = merged
	}
	return once
}

// replaceStandstills takes the single register's amounts where it counts on while both tariffs stand still,
// as columns that a supplier fills with 0 do. Tariffs that are only coarse or late make up for their pause.
func replaceStandstills(merged, single []float64) {
	// Each tariff's meter may count in whole kWh, so together they can be this far behind and still be right.
	const largestUnit = 2
	for from := 0; from < len(merged); from++ {
		to := from
		for to < len(merged) && merged[to] == 0 {
			to++
		}
		missed, _ := data.Sum(single[from:to])
		// The rise that ends the pause makes up for it if it holds most of what was missed.
		isMadeUp := to < len(merged) && 2*merged[to] > missed
		if missed > largestUnit && !isMadeUp {
			copy(merged[from:to], single[from:to])
		}
		from = to
	}
}
