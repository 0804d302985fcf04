// Package signature relates a home's daily energy to the weather. It works on slices and does no I/O.
//
// [Fit] gives the energy signature, a line with a knee. A [Climate] is a station's normal year, and [Year.Reckon]
// uses the signature to complete a year and to correct it to that normal. docs/statement.md has the method.
package signature

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// The heating limits that are tried, in °C. They run from a passive house's to above any thermostat's.
const (
	LowestLimit  = 5
	HighestLimit = 22

	limitsPerDegree = 10
	numLimits       = limitsPerDegree*(HighestLimit-LowestLimit) + 1
)

func limitAt(i int) float64 { return float64(limitsPerDegree*LowestLimit+i) / limitsPerDegree }

// Line is use = Base + Slope × the degrees below Limit. Explained is its R².
type Line struct {
	Limit, Base, Slope, Explained float64
	// perSun is the use per unit of sun, if that was a term.
	perSun float64
}

// At is the use on a day with a mean temperature.
func (l Line) At(temperature float64) float64 { return l.Base + l.Slope*max(l.Limit-temperature, 0) }

// Fit tries each tenth of a degree as the limit, and keeps the least squares. No value may be null.
// If use rises with the cold below none of them, it returns a line whose values are null.
func Fit(temperatures, use []float64) (best Line, found bool) {
	const roundingNoise = 1e-12 // so that of limits that fit equally well, every machine takes the lowest
	best.Base = data.Null()
	var days sample
	for i, y := range use {
		days.add(temperatures[i], 0, y, 1)
	}
	for _, r := range days.regressions() {
		if r.Slope > 0 && r.Explained > best.Explained+roundingNoise {
			best = r.Line
			found = true
		}
	}
	return best, found
}

// sums are over some days, of a temperature t, the sun s and the use y.
type sums struct{ n, t, s, y, tt, ts, ty, ss, sy, yy float64 }

func (a *sums) add(b sums) {
	a.n += b.n
	a.t += b.t
	a.s += b.s
	a.y += b.y
	a.tt += b.tt
	a.ts += b.ts
	a.ty += b.ty
	a.ss += b.ss
	a.sy += b.sy
	a.yy += b.yy
}

// sample files days under the lowest limit that they are below, so that all limits together take one pass.
type sample struct {
	all   sums
	under [numLimits]sums
}

func (s *sample) add(t, sun, y, weight float64) {
	wt := weight * t
	ws := weight * sun
	wy := weight * y
	day := sums{n: weight, t: wt, s: ws, y: wy, tt: wt * t, ts: wt * sun, ty: wt * y, ss: ws * sun, sy: ws * y, yy: wy * y}
	s.all.add(day)
	if first := max(math.Ceil((t-LowestLimit)*limitsPerDegree), 0); first < numLimits {
		s.under[int(first)].add(day)
	}
}

// exposure is all that a line needs to know of some days to give their total.
type exposure struct{ days, degreeDays, sun float64 }

// exposures has one for each limit.
func (s *sample) exposures() (all [numLimits]exposure) {
	var cold sums
	for i := range all {
		cold.add(s.under[i])
		all[i] = exposure{days: s.all.n, degreeDays: limitAt(i)*cold.n - cold.t, sun: s.all.s}
	}
	return all
}

// regression is a line with what tells how sure it is.
type regression struct {
	Line
	days, squares float64 // the sum of the squared residuals
	// meanX and meanS are the means of the degrees below the limit and of the sun.
	meanX, meanS float64
	// xx, xs and ss are the inverse of the matrix of their centred products.
	xx, xs, ss float64
}

// regressions has one for each limit.
func (s *sample) regressions() []regression {
	all := make([]regression, numLimits)
	var cold sums
	for i := range all {
		cold.add(s.under[i])
		all[i] = regress(limitAt(i), cold, s.all)
	}
	return all
}

// regress fits all days, given those of them that are below a limit. A term that does not vary is left out.
func regress(limit float64, cold, all sums) regression {
	const leastSpread = 1e-7 // above the rounding of the sums, and far below what a tenth of a degree gives
	x := limit*cold.n - cold.t
	r := regression{days: all.n, meanX: x / all.n, meanS: all.s / all.n}
	xx := limit*limit*cold.n - 2*limit*cold.t + cold.tt - x*r.meanX
	xs := limit*cold.s - cold.ts - x*r.meanS
	xy := limit*cold.y - cold.ty - r.meanX*all.y
	ss := all.ss - all.s*r.meanS
	sy := all.sy - r.meanS*all.y
	yy := all.yy - all.y*all.y/all.n

	switch determinant := xx*ss - xs*xs; {
	case xx > leastSpread && determinant > leastSpread*xx:
		r.xx = ss / determinant
		r.xs = -xs / determinant
		r.ss = xx / determinant
	case xx > leastSpread:
		r.xx = 1 / xx
	case ss > leastSpread:
		r.ss = 1 / ss
	}
	r.Limit = limit
	r.Slope = r.xx*xy + r.xs*sy
	r.perSun = r.xs*xy + r.ss*sy
	r.Base = all.y/all.n - r.Slope*r.meanX - r.perSun*r.meanS
	r.squares = max(yy-r.Slope*xy-r.perSun*sy, 0)
	if yy > leastSpread {
		r.Explained = 1 - r.squares/yy
	}
	return r
}

func (r *regression) total(e exposure) float64 {
	return r.Base*e.days + r.Slope*e.degreeDays + r.perSun*e.sun
}

// leverage is the variance of a total that comes from the coefficients, in variances of one day.
func (r *regression) leverage(e exposure) float64 {
	x := e.degreeDays - e.days*r.meanX
	s := e.sun - e.days*r.meanS
	return e.days*e.days/r.days + x*x*r.xx + 2*x*s*r.xs + s*s*r.ss
}
