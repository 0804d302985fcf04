package appliance

import "github.com/etd-explorer/etd/data"

// totals holds running sums and counts, which give the mean of any window at once.
type totals struct {
	sums   []float64
	counts []int32
}

func totalsOf(rows int, of func(row int) float64) totals {
	t := totals{make([]float64, rows+1), make([]int32, rows+1)}
	for row := range rows {
		t.sums[row+1] = t.sums[row]
		t.counts[row+1] = t.counts[row]
		if value := of(row); !data.IsNull(value) {
			t.sums[row+1] += value
			t.counts[row+1]++
		}
	}
	return t
}

func (t totals) between(from, to int) (sum, count float64) {
	return t.sums[to] - t.sums[from], float64(t.counts[to] - t.counts[from])
}
