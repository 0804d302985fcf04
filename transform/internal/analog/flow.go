package analog

import (
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// A flow is what one meter measures, or a pair for the two tariffs. Flows are
// filled in this order, each knowing those before it: the sun, the devices, and
// then the grid, which follows from them.
var flowMeters = [...][]data.Meter{
	{data.Solar}, {data.HeatPump}, {data.HeatDelivered}, {data.HotWater}, {data.Booster}, {data.Boiler}, {data.Radiator},
	{data.Ventilation}, {data.Gas},
	{data.ExportHigh, data.ExportLow, data.ExportSingle},
	{data.ImportHigh, data.ImportLow, data.ImportSingle},
}

const (
	numFlows   = len(flowMeters)
	solarFlow  = 0
	exportFlow = numFlows - 2
	importFlow = numFlows - 1
)

// The doubt of a row in a flow's history. That of some rows is the sum.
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
	// hasRecord says that enough is known for that to mean something.
	hasRecord bool
	relations relations
	daylight  *impute.Daylight // once a flow that needs the sun has a gap
}

func (l *flow) remember(f *Filler, index int) {
	l.index = index
	l.meters = l.meters[:0]
	l.daylight = nil
	for _, m := range flowMeters[index] {
		if f.meters[m].Series != nil {
			l.meters = append(l.meters, &f.meters[m])
		}
	}
	if len(l.meters) == 0 {
		l.roots = l.roots[:0]
		l.doubts = l.doubts[:0]
		return
	}
	n := f.grid.Len
	l.roots = data.Resize(l.roots, n)
	l.sums = data.Resize(l.sums, n+1)
	l.doubts = data.Resize(l.doubts, n+1)
	clear(l.doubts)
	doubts := l.doubts[1:][:n]
	sums := l.sums[1:][:n]
	doubts[0] = unknownRow // its Diff is 0 by convention
	copy(sums, l.meters[0].Filled)
	limit := data.Epsilon
	l.record = 0
	for i, m := range l.meters {
		limit += m.Limit
		for row := 0; row < n && i > 0; row++ {
			sums[row] += m.Filled[row]
		}
		for _, gap := range m.gaps {
			doubt := uint32(unknownRow)
			if f.isShort(gap) {
				doubt = smoothedRow
				l.record = max(l.record, gap.Filled/float64(gap.Rows()))
			}
			for row := gap.From; row < gap.To && (gap.Method != data.ZeroJump || len(l.meters) == 1 && doubt == smoothedRow); row++ {
				doubts[row] = max(doubts[row], doubt)
			}
		}
	}
	sum := 0.0
	doubt := uint32(0)
	known := 0
	l.sums[0] = 0
	l.highest = 0
	for row, v := range sums {
		if own := doubts[row]; own == unknownRow || !(v >= 0 && v <= limit) {
			sum += min(max(orZero(v), 0), limit)
			doubt += unknownRow
			l.roots[row] = float32(data.Null())
		} else {
			sum += v
			doubt += own
			l.roots[row] = float32(math.Sqrt(v))
			known++
			if v > l.highest {
				l.highest = v
			}
			if v > l.record && own == 0 {
				l.record = v
			}
		}
		sums[row] = sum
		doubts[row] = doubt
	}
	l.mean = sum / float64(n)
	l.hasRecord = 2*known >= f.day
}

// busiest is the highest mean that the flow has had over a number of rows.
func (l *flow) busiest(rows int) (mean float64) {
	for from := 0; from+rows < len(l.sums); from += 1 + rows/4 {
		if l.doubt(from, rows) < unknownRow {
			mean = max(mean, l.total(from, rows)/float64(rows))
		}
	}
	return mean
}

// doubt is that of some rows, a day at most, which may lie outside the grid.
func (l *flow) doubt(from, rows int) uint32 {
	if from < 0 || from+rows >= len(l.doubts) {
		return math.MaxUint32
	}
	return l.doubts[from+rows] - l.doubts[from]
}

func (l *flow) total(from, rows int) float64 { return l.sums[from+rows] - l.sums[from] }

// root is null for a row that is unknown or outside the grid.
func (l *flow) root(row int) float64 {
	if row < 0 || row >= len(l.roots) {
		return data.Null()
	}
	return float64(l.roots[row])
}

func (l *flow) past(row int) float64 {
	root := l.root(row)
	return root * root
}

// filled is a row's value as it stands now.
func (l *flow) filled(row int) (v float64) {
	for _, m := range l.meters {
		v += m.Filled[row]
	}
	return v
}

// homes counts those behind the project's average in a row.
func (l *flow) homes(row int) (n int) {
	for _, m := range l.meters {
		n = max(n, m.homes(row))
	}
	return n
}

// neighbours is the mean of the project's other homes in a row, or null.
func (l *flow) neighbours(row int) float64 {
	sum := 0.0
	found := false
	for _, m := range l.meters {
		homes := float64(m.homes(row))
		average := m.Average[row]
		if own := m.Original[row]; m.Counted && m.Plausible(own) {
			homes, average = homes-1, max((average*homes-own)/(homes-1), 0)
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
