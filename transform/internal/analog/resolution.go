package analog

import (
	"context"
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// finish measures a meter's gaps as they have become. It first gives borrowed values the decimals that the meter
// has. More would be a false precision, and would make the files an eighth larger.
func (f *Filler) finish(ctx context.Context, id data.Meter) error {
	m := &f.meters[id]
	if m.Series == nil || !m.Impute {
		return nil
	}
	isAnalog := func(gap *impute.Gap) bool { return m.Methods[gap.From]&data.Analog != 0 }
	changed := data.Resize(f.inHand, len(m.gaps))
	count := 0
	for i := range m.gaps {
		gap := &m.gaps[i]
		changed[count] = gap
		count += data.OneIf(isAnalog(gap)) | data.OneIf(gap.Imputed < gap.Rows())
	}
	f.inHand = changed[:count]

	perUnit, isRounded := m.resolution()
	return f.eachGap(ctx, f.inHand, func(w *worker, gap *impute.Gap) {
		if isRounded && isAnalog(gap) {
			w.roundFill(id, gap, perUnit)
		}
		m.Measure(gap)
	})
}

// resolution returns the parts of a unit that a meter counts in: a thousand, or up to a million.
// It goes by measured rises from all over the series.
func (m *meter) resolution() (perUnit float64, isRounded bool) {
	const (
		coarsest = 1e3
		finest   = 1e6
		// Values that are not rounded pass for it by chance once in 50 times.
		offWhole    = 0.01
		fewestRises = 12
		// Each sample is the first rise among some rows.
		samples       = 100
		rowsPerSample = 32
	)
	perUnit = coarsest
	rises := 0
	stride := strideFor(samples, len(m.Original))
	for from := 0; from < len(m.Original); from += stride {
		for row := from; row < min(from+min(stride, rowsPerSample), len(m.Original)); row++ {
			diff := m.Original[row]
			if !(diff > data.Epsilon) || m.Methods[row] != 0 {
				continue
			}
			for perUnit <= finest && math.Abs(diff*perUnit-max(math.Round(diff*perUnit), 1)) > offWhole {
				perUnit *= 10
			}
			rises++
			break
		}
	}
	return perUnit, rises >= fewestRises && perUnit <= finest
}

// roundFill rounds each value of a fill up or down, so that their running sum stays near what it was, as a meter's
// reading does. What is left goes to the last rise. A fill that would then break a rule stays as it is.
func (w *worker) roundFill(id data.Meter, gap *impute.Gap, perUnit float64) {
	m := &w.meters[id]
	filled := m.Filled[gap.From:gap.To]
	sign := w.signOf(id)
	breaksBalance := func(i int, v float64) bool {
		moved := sign * (v - filled[i])
		return moved < -data.Epsilon && w.slack(id, gap.From+i, round{})+moved < -data.Epsilon
	}

	w.fill = append(w.fill[:0], filled...)
	var owed, peak float64
	last := -1
	for i, v := range filled {
		if !(v > 0) {
			continue
		}
		down := math.Floor((v + data.Epsilon) * perUnit)
		up := max(math.Ceil((v-data.Epsilon)*perUnit), down)
		parts := down + (up-down)*float64(data.OneIf((v+owed)*perUnit-down > 0.5))
		if breaksBalance(i, parts/perUnit) {
			parts = down + up - parts
		}
		w.fill[i] = parts / perUnit
		owed += v - w.fill[i]
		peak = max(peak, up/perUnit)
		last = i
	}
	if last < 0 {
		return
	}
	if math.Abs(owed) > data.Epsilon {
		w.fill[last] = data.Round10(w.fill[last] + owed)
	}
	_, highest := data.Extremes(w.fill)
	if w.fill[last] < 0 || highest > min(peak, m.Limit) || breaksBalance(last, w.fill[last]) {
		return
	}

	for _, b := range w.bounds {
		for i, v := range w.fill {
			b.values[gap.From+i] += b.signs[id] * orZero(v-filled[i])
		}
	}
	copy(filled, w.fill)
}
