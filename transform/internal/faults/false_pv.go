package faults

import (
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// findFalsePV looks for a PV meter that counts least while the home exports. It counts something else then,
// and its rests prove nothing. If another meter goes with the export, the two have changed places.
func (s *Sketcher) findFalsePV() {
	const fewestDays = 3
	s.falsePV = s.falsePV[:0]
	if s.channel(pv).total == 0 || s.exported.total == 0 {
		return
	}
	votes := s.perDay(s.falsePVVote)
	for _, days := range stretchesFor(votes, fewestDays) {
		hours := days.hours()
		if purity(days.of(votes)) < leastPurity || s.isExplained(hours, data.SwappedDirection) {
			continue
		}
		s.falsePV = append(s.falsePV, hours)
		if other, found := s.meterLikePV(hours); found {
			s.addExchanged(other, hours)
		}
	}
}

// falsePVVote is 1 for a day whose export falls in hours with less PV than the day's mean, and -1 for another.
func (s *Sketcher) falsePVVote(day int) float64 {
	const leastKWh = 0.5
	hours := span{from: day, to: day + 1}.hours()
	var weighted, given float64
	for hour := hours.from; hour < hours.to; hour++ {
		if product := s.exported.at(hour) * s.channel(pv).at(hour); !data.IsNull(product) {
			weighted += product
			given += s.exported.at(hour)
		}
	}
	usual := data.Mean(hours.of(s.channel(pv).measured))
	switch {
	case given < leastKWh || !(usual > 0):
		return 0
	case weighted < usual*given:
		return 1
	}
	return -1
}

// meterLikePV finds the meter whose hours go with the export's.
func (s *Sketcher) meterLikePV(hours span) (like data.Meter, found bool) {
	best := 0.8 // the least cosine between the two
	for _, m := range s.metersOf(s.channels()...) {
		if m.IsExport() || m.IsBattery() || m.Unit() != data.KWh || m == data.Solar {
			continue
		}
		var xx, xy, yy float64
		for hour := hours.from; hour < hours.to; hour++ {
			x := s.register(m).at(hour)
			y := s.exported.at(hour)
			if !data.IsNull(x + y) {
				xx += x * x
				xy += x * y
				yy += y * y
			}
		}
		if cosine := xy / math.Sqrt(xx*yy); cosine > best {
			like = m
			best = cosine
			found = true
		}
	}
	return like, found
}

func (s *Sketcher) addExchanged(other data.Meter, hours span) {
	amount := s.channel(pv).sum(hours) + s.register(other).sum(hours)
	f := s.newFinding(data.Imbalance, s.periodOf(s.rowsOf(hours)), pv, amount)
	f.Meters = []data.Meter{other, data.Solar}
	slices.Sort(f.Meters)
	f.Witnesses = s.metersOf(exports)
	f.Why = fmt.Sprintf("For %s the PV meter counts least while the home exports, and the meter for %s, most. "+
		"They seem to have changed places.", describeLength(s.lengthOf(s.rowsOf(hours))), other.Label())
	s.suggest(&f, data.Correction{Verb: data.Swap, Meters: f.Meters})
	s.findings = append(s.findings, f)
}
