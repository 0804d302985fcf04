package signature

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// Kind says how a quantity depends on the weather.
type Kind int

// The kinds.
const (
	// Use rises with the cold.
	Use Kind = iota
	// Yield follows the sun.
	Yield
	// Net is use less yield.
	Net
	// Import is use less the part of a yield that the home takes itself, which grows ever more slowly with the sun.
	Import

	numKinds
)

// sunOf is the sun's term on a day.
func (k Kind) sunOf(d day) float64 {
	switch k {
	case Use:
		return 0
	case Import:
		return math.Sqrt(max(d.sun, 0))
	default:
		return d.sun
	}
}

// Most homes start to heat within a few degrees of this. It decides where the days themselves do not.
const (
	usualLimit  = 15
	limitSpread = 2.5 // as a standard deviation
)

// model is all lines that may be the home's signature. Half a year often fits many limits about equally well,
// and they differ in what they say of the other half, so none is picked.
type model struct {
	kind  Kind
	lines []candidate
	best  candidate
	// noise is the variance of a day around the best line, raised for days in a row that err the same way.
	noise float64
}

type candidate struct {
	regression
	temperature, limit int // indexes of exposures
	weight             float64
}

// fitModel takes the use on each day, which is null on those that do not count.
func fitModel(days []day, use []float64, kind Kind) *model {
	m := &model{kind: kind, lines: candidates(days, use, kind)}
	m.best = m.lines[0]
	for _, line := range m.lines {
		if line.squares < m.best.squares {
			m.best = line
		}
	}

	residuals := make([]float64, len(use))
	for i, y := range use {
		if !data.IsNull(y) {
			residuals[i] = y - m.at(days[i])
		}
	}
	const coefficients = 3
	squares := m.best.squares + data.Epsilon
	persistence := max(squaresInSpells(residuals)/squares, 1)
	m.noise = persistence * squares / (m.best.days - coefficients)

	var all float64
	for i := range m.lines {
		line := &m.lines[i]
		misfit := line.days / persistence * math.Log((line.squares+data.Epsilon)/squares)
		oddness := (line.Limit - usualLimit) / limitSpread
		line.weight = math.Exp(-(misfit + oddness*oddness) / 2)
		all += line.weight
	}
	for i := range m.lines {
		m.lines[i].weight /= all
	}
	return m
}

// candidates returns the lines that a home could have. If the cold does not raise its use, that is one level line.
func candidates(days []day, use []float64, kind Kind) (lines []candidate) {
	var s sample
	for temperature := range numTemperatures {
		s = sample{}
		for i, y := range use {
			if !data.IsNull(y) {
				s.add(days[i].temperatures[temperature], kind.sunOf(days[i]), y, 1)
			}
		}
		if kind == Yield {
			break
		}
		for limit, r := range s.regressions() {
			if kind == Use && r.Base < 0 {
				r.dropBase()
			}
			if r.Slope > 0 {
				lines = append(lines, candidate{regression: r, temperature: temperature, limit: limit})
			}
		}
	}
	if len(lines) == 0 {
		return []candidate{{regression: regress(usualLimit, sums{}, s.all)}}
	}
	return lines
}

// dropBase makes the line the best of those without a base, as of a device that is off all summer.
func (r *regression) dropBase() {
	ofBase := r.leverage(exposure{days: 1})
	r.Slope += r.meanX * r.xx * r.Base / ofBase
	r.squares += r.Base * r.Base / ofBase
	r.Base = 0
}

// squaresInSpells is the sum of squares that independent days would need to scatter as much over three weeks
// as these do. It is Newey and West's estimate, which allows for holidays and for spells of wind.
func squaresInSpells(residuals []float64) (squares float64) {
	const spell = 21 // days
	var sum float64
	for i := range len(residuals) + spell {
		if i < len(residuals) {
			sum += residuals[i]
		}
		if i >= spell {
			sum -= residuals[i-spell]
		}
		squares += sum * sum / spell
	}
	return squares
}

// at is the best line's use on a day.
func (m *model) at(d day) float64 {
	return m.best.At(d.temperatures[m.best.temperature]) + m.best.perSun*m.kind.sunOf(d)
}

// total is the mean of the lines' totals, and its variance from not knowing the line.
func (m *model) total(over func(temperature, limit int) exposure) (mean, variance float64) {
	var squares, leverage float64
	for i := range m.lines {
		line := &m.lines[i]
		e := over(line.temperature, line.limit)
		total := line.total(e)
		mean += line.weight * total
		squares += line.weight * total * total
		leverage += line.weight * line.leverage(e)
	}
	return mean, max(squares-mean*mean, 0) + m.noise*leverage
}
