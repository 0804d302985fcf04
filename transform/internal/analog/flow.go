package analog

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// A flow is what one meter measures, or a pair for the two tariffs. Flows are
// filled in this order, each knowing those before it: the sun, the devices, a
// battery, and then the grid, which follows from them.
var flowMeters = [...][]data.Meter{
	{data.Solar},
	{data.HeatPump}, {data.HeatDelivered}, {data.HotWater},
	{data.Booster}, {data.Boiler}, {data.Radiator}, {data.Ventilation}, {data.Gas},
	{data.BatteryIn}, {data.BatteryOut},
	{data.ExportHigh, data.ExportLow, data.ExportSingle},
	{data.ImportHigh, data.ImportLow, data.ImportSingle},
}

const (
	numFlows      = len(flowMeters)
	solarFlow     = 0
	chargeFlow    = numFlows - 4
	dischargeFlow = numFlows - 3
	exportFlow    = numFlows - 2
	importFlow    = numFlows - 1
)

// The doubt of a row in a flow's history is 0 if it was measured. That of some rows is the sum, so that one
// subtraction tells both whether any is unknown and how many are smoothed.
const (
	smoothedRow = 1       // in a closed gap of an hour at most, as the ETD's method fills it
	unknownRow  = 1 << 12 // more than a day of smoothed rows
)

// flow is the history of a flow, as it was before any gap was borrowed.
type flow struct {
	index  int
	meters []*meter // none if the home lacks it
	// roots are the square roots of the values, or null. Their mean is a usual value that one spike does not sway.
	roots []float32
	// sums and doubts run over the rows before each index. The sums include the ETD's fills.
	sums          []float64
	doubts        []uint32
	mean, highest float64
	// record is highest without the shapes that the neighbours gave to short gaps.
	record float64
	// hasRecord says that half a day is known, which is enough for that to mean something.
	hasRecord bool
	relations relations
	daylight  *impute.Daylight // once a flow that needs the sun has a gap
}

// remember takes in the history of one of a home's flows.
func (f *flow) remember(home *Filler, index int) {
	f.index = index
	f.meters = f.meters[:0]
	f.daylight = nil
	for _, id := range flowMeters[index] {
		if home.meters[id].Series != nil {
			f.meters = append(f.meters, &home.meters[id])
		}
	}
	if len(f.meters) == 0 {
		f.roots = f.roots[:0]
		f.doubts = f.doubts[:0]
		return
	}

	rows := home.grid.Len
	f.roots = data.Resize(f.roots, rows)
	f.sums = data.Resize(f.sums, rows+1)
	f.doubts = data.Resize(f.doubts, rows+1)
	f.doubtGaps(home)
	known := f.accumulate(f.addMeters())
	f.hasRecord = 2*known >= home.rowsPerDay
}

// addMeters returns each row's value. That of several meters is in the memory of f.sums.
func (f *flow) addMeters() []float64 {
	values := f.meters[0].Filled
	for _, m := range f.meters[1:] {
		values = floats.AddTo(f.sums[1:], values, m.Filled)
	}
	return values
}

// doubtGaps puts each row's own doubt in f.doubts, for [flow.accumulate]. It starts the record
// at the highest mean of a short gap, which the flow has surely reached.
func (f *flow) doubtGaps(home *Filler) {
	clear(f.doubts)
	doubts := f.doubts[1:]
	doubts[0] = unknownRow // its Diff is 0 by convention
	f.record = 0
	for _, m := range f.meters {
		for i := range m.gaps {
			gap := &m.gaps[i]
			doubt := uint32(unknownRow)
			if home.isShort(gap) {
				doubt = smoothedRow
				f.record = max(f.record, gap.Filled/float64(gap.Rows()))
			}
			// Zeros between two equal readings are certain. Only a short gap in a flow of one meter is
			// doubted all the same, like the gaps around it of a device that reports seldom.
			if gap.Method == data.ZeroJump && (len(f.meters) > 1 || doubt == unknownRow) {
				continue
			}
			for row := gap.From; row < gap.To; row++ {
				doubts[row] = max(doubts[row], doubt)
			}
		}
	}
}

// accumulate turns the rows' values and own doubts into running sums, and sets the roots, the mean and
// the highest values. It returns the number of rows that are known.
func (f *flow) accumulate(values []float64) (known int) {
	limit := data.Epsilon
	for _, m := range f.meters {
		limit += m.Limit
	}
	f.sums[0] = 0
	sums := f.sums[1:][:len(values)]
	doubts := f.doubts[1:][:len(values)]
	roots := f.roots[:len(values)]

	var sum, highest float64
	record := f.record
	doubt := uint32(0)
	for row, v := range values {
		if own := doubts[row]; own == unknownRow || !(v >= 0 && v <= limit) {
			sum += min(max(orZero(v), 0), limit)
			doubt += unknownRow
			roots[row] = float32(data.Null())
		} else {
			sum += v
			doubt += own
			roots[row] = float32(math.Sqrt(float64(float32(v)))) // in single precision, which takes half the time
			known++
			if v > highest {
				highest = v
			}
			if v > record && own == 0 {
				record = v
			}
		}
		sums[row] = sum
		doubts[row] = doubt
	}
	f.highest = highest
	f.record = record
	f.mean = sum / float64(len(sums))
	return known
}

// busiest is the highest mean that the flow has had over a number of rows.
func (f *flow) busiest(rows int) (mean float64) {
	stride := 1 + rows/4 // windows that overlap more give much the same mean
	for from := 0; from+rows < len(f.sums); from += stride {
		if f.doubt(from, rows) < unknownRow {
			mean = max(mean, f.total(from, rows)/float64(rows))
		}
	}
	return mean
}

// doubt is that of some rows, a day at most, which may lie outside the grid.
func (f *flow) doubt(from, rows int) uint32 {
	if from < 0 || from+rows >= len(f.doubts) {
		return math.MaxUint32
	}
	return f.doubts[from+rows] - f.doubts[from]
}

func (f *flow) total(from, rows int) float64 { return f.sums[from+rows] - f.sums[from] }

// root is null for a row that is unknown or outside the grid.
func (f *flow) root(row int) float64 {
	if row < 0 || row >= len(f.roots) {
		return data.Null()
	}
	return float64(f.roots[row])
}

// past is a row's value in the history, or null.
func (f *flow) past(row int) float64 {
	root := f.root(row)
	return root * root
}

// filled is a row's value as it stands now.
func (f *flow) filled(row int) (v float64) {
	for _, m := range f.meters {
		v += m.Filled[row]
	}
	return v
}

// homes counts those behind the project's average in a row.
func (f *flow) homes(row int) (n int) {
	for _, m := range f.meters {
		n = max(n, m.homes(row))
	}
	return n
}

// neighbours is the mean of the project's other homes in a row, or null.
func (f *flow) neighbours(row int) float64 {
	sum := 0.0
	found := false
	for _, m := range f.meters {
		homes := float64(m.homes(row))
		average := m.Average[row]
		if own := m.Original[row]; m.Counted && m.Plausible(own) {
			// This home is in the average, and is no neighbour of itself.
			average = max((average*homes-own)/(homes-1), 0)
			homes--
		}
		if homes > 0 && !data.IsNull(average) {
			sum += average
			found = true
		}
	}
	if !found {
		return data.Null()
	}
	return sum
}

// cached is how far a worker has brought a flow's history into its core's cache.
type cached struct {
	to      int
	touched uint64 // which keeps the compiler from dropping the reads
}

// readAhead touches the history around a gap, as far as that was not done for an earlier one.
// Read in order, memory comes several times faster than it does a few rows of each day at a time.
func (c *cached) readAhead(f *flow, gap *impute.Gap, rowsPerDay int) {
	const perLine = 16 // roots or doubts in a line of the cache, which holds half as many sums
	reach := mostDays / 2 * rowsPerDay
	row := max(c.to, gap.From-reach)
	for end := min(gap.To+reach, len(f.roots)); row+perLine <= end; row += perLine {
		c.touched += uint64(math.Float32bits(f.roots[row]) + f.doubts[row])
		c.touched += math.Float64bits(f.sums[row]) + math.Float64bits(f.sums[row+perLine/2])
	}
	c.to = row
}
