package faults

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// clocks says for each day how many minutes late the stamps are, by two signs. A day that does not tell is null.
type clocks struct{ byTariff, bySun []float64 }

func (s *Sketcher) readClocks() {
	if s.hasBoth(importTariffs) {
		s.clocks.byTariff = s.perDay(s.lateByTariff)
	}
	if s.channel(pv).total > 0 {
		s.clocks.bySun = s.perDay(s.lateBySun)
	}
}

// lateByTariff compares the two changes of tariff on a working day with the Dutch ones.
// It does not mind which tariff is which.
func (s *Sketcher) lateByTariff(day int) float64 {
	const (
		morning = 7 * time.Hour
		// The high tariff lasts until 23:00, and in the south until 21:00.
		usualLength = 16 * time.Hour
		southLength = 14 * time.Hour
		// reach is how many hours a clock can be off, for the day still to be taken for the right one.
		reach = 6
	)
	midnight := day*hoursPerDay - s.local[day]
	hours := span{from: midnight + 7 - reach, to: midnight + 23 + reach}
	if _, isWeekend := s.onDutchClock(day*hoursPerDay + hoursPerDay/2); isWeekend || hours.within(s.allHours()) != hours {
		return data.Null()
	}
	changes := s.tariffChanges(hours)
	if len(changes) != 2 {
		return data.Null()
	}
	length := time.Duration(changes[1] - changes[0])
	if (length-usualLength).Abs() > s.Grid.Step && (length-southLength).Abs() > s.Grid.Step {
		return data.Null()
	}
	expected := s.start.Add(time.Duration(midnight)*time.Hour + morning)
	return time.Duration(changes[0] - expected).Minutes()
}

// tariffChanges returns the moments at which the other tariff takes over, or none if any is unclear.
func (s *Sketcher) tariffChanges(hours span) (moments []data.Stamp) {
	previous := s.onHigh(hours.from, importTariffs, exportTariffs)
	for hour := hours.from + 1; hour < hours.to; hour++ {
		now := s.onHigh(hour, importTariffs, exportTariffs)
		switch {
		case now == previous:
		case now == -previous:
			moments = append(moments, s.start.Add(time.Duration(hour)*time.Hour))
			previous = now
		case hour+1 < hours.to && now == 0 && s.onHigh(hour+1, importTariffs, exportTariffs) == -previous:
			moments = append(moments, s.changeWithin(hour, previous > 0))
			previous = -previous
			hour++
		default:
			return nil
		}
	}
	return moments
}

// changeWithin places a change of tariff in an hour that has both, by the rows that the old one still counts in.
func (s *Sketcher) changeWithin(hour int, fromHigh bool) data.Stamp {
	rows := s.rowsOf(span{from: hour, to: hour + 1})
	share := 0.0
	for row := rows.From; row < rows.To; row++ {
		var high, low float64
		for _, pair := range []tariffPair{importTariffs, exportTariffs} {
			high += s.diffAt(pair.high, row)
			low += s.diffAt(pair.low, row)
		}
		switch {
		case !(high+low > 0):
			share += 0.5
		case fromHigh:
			share += high / (high + low)
		default:
			share += low / (high + low)
		}
	}
	return s.start.Add(time.Duration(hour)*time.Hour + time.Duration(share*float64(s.Grid.Step)))
}

// diffAt is 0 for a meter that the home lacks.
func (s *Sketcher) diffAt(m data.Meter, row int) float64 {
	if s.meters[m].Count == nil {
		return 0
	}
	return s.meters[m].Diffs[row]
}

// The middle of the Netherlands, in degrees. The sun passes its borders 8 minutes sooner and later.
const (
	latitude  = 52.1
	longitude = 5.3
)

// lateBySun compares the middle between first and last light with solar noon.
// Those come from the whole sky, so they depend little on which way the panels face.
func (s *Sketcher) lateBySun(day int) float64 {
	// edge is the share of the day's yield at which its light starts and ends.
	const edge = 0.002
	own := s.channel(pv)
	hours := span{from: day, to: day + 1}.hours()
	amounts := hours.of(own.measured)
	total, known := data.Sum(amounts)
	isFalse := slices.ContainsFunc(s.findings, func(f Finding) bool {
		return f.Kind == data.Imbalance && f.Fix != nil && s.daysIn(f.Period).holds(day)
	})
	if isFalse || known < hoursPerDay || total == 0 || amounts[0]+amounts[hoursPerDay-1] > edge*total {
		return data.Null()
	}

	diffs := s.meters[data.Solar].Diffs
	rows := s.rowsOf(hours)
	if len(data.SkipValues(diffs[rows.From:rows.To])) > 0 {
		return data.Null()
	}
	// inRows is how far into the day, from one end, the edge is passed.
	inRows := func(row, direction int) float64 {
		sum := 0.0
		for passed := 0.0; ; passed++ {
			if diffs[row] > 0 && sum+diffs[row] >= edge*total {
				// A row of twilight that has little beside the next was lit for a small part only.
				lit := math.Sqrt(diffs[row] / max(diffs[row], diffs[row+direction]))
				return passed + 1 - lit
			}
			sum += diffs[row]
			row += direction
		}
	}
	middle := 12*60 + (inRows(rows.From, 1)-inRows(rows.To-1, -1))*s.Grid.Step.Minutes()/2
	noon, _ := data.SolarDay(s.start.Add(time.Duration(day)*data.Day).Time().YearDay(), latitude, longitude)
	return middle - 60*noon - time.Duration(s.Clock).Minutes()
}
