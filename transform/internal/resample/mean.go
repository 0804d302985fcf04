package resample

import "github.com/etd-explorer/etd/data"

// Mean averages households per stamp.
//
// SHIM: use group.Mean.
type Mean struct {
	sums   []float64
	counts []int32
}

// Reset empties the mean and gives it a number of rows.
func (m *Mean) Reset(rows int) {
	m.sums = data.Resize(m.sums, rows)
	m.counts = data.Resize(m.counts, rows)
	clear(m.sums)
	clear(m.counts)
}

// Add counts in a household's values, the first of which belongs to row offset.
func (m *Mean) Add(offset int, values []float64) {
	sums := m.sums[offset:][:len(values)]
	counts := m.counts[offset:][:len(values)]
	for i, v := range values {
		if !data.IsNull(v) {
			sums[i] += v
			counts[i]++
		}
	}
}

// AddWithin is Add for only the values from 0 to limit.
func (m *Mean) AddWithin(offset int, values []float64, limit float64) {
	sums := m.sums[offset:][:len(values)]
	counts := m.counts[offset:][:len(values)]
	for i, v := range values {
		if v >= 0 && v <= limit {
			sums[i] += v
			counts[i]++
		}
	}
}

// Values returns the mean of each row, in out's memory. It is null where no household has a value.
func (m *Mean) Values(out []float64) []float64 {
	out = data.Resize(out, len(m.sums))
	for i, sum := range m.sums {
		out[i] = sum / float64(m.counts[i])
	}
	return out
}

// Counts returns how many households have a value in each row. It holds until the next Reset.
func (m *Mean) Counts() []int32 { return m.counts }

// Quorate is Values, but null where under 60% of a row's households have a value.
// That is the rule of the published project tables; what a user is shown comes from a [Group].
func (m *Mean) Quorate(out []float64, households []int64) []float64 {
	out = m.Values(out)
	for i, count := range m.counts {
		if int64(count)*5 < households[i]*3 {
			out[i] = data.Null()
		}
	}
	return out
}
