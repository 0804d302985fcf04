package faults

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// sign is one way to read a clock.
type sign struct {
	of func(*Sketch) []float64
	// meter is the one in which it shows.
	meter data.Meter
	// unit is the minutes to which it can tell an offset, and least is the smallest that it is sure of.
	unit, least float64
	// smoothing is the days on either side of a day that decide its offset.
	smoothing int
	// evidence gets the offset in words.
	evidence string
}

var (
	tariffSign = sign{
		of:        func(s *Sketch) []float64 { return s.clocks.byTariff },
		meter:     data.ImportHigh,
		unit:      30,
		least:     25,
		smoothing: 2,
		evidence:  "the tariff changes %s by its stamps",
	}
	sunSign = sign{
		of:        func(s *Sketch) []float64 { return s.clocks.bySun },
		meter:     data.Solar,
		unit:      60,
		least:     38,
		smoothing: 6,
		evidence:  "its PV sees sunrise and sunset %s by its stamps",
	}
)

// era is the days in which a clock is off by the same number of minutes.
type era struct {
	days span
	late float64
}

// eras divides daily offsets by their level. It gives none if too few days tell.
func (sign sign) eras(late []float64) (eras []era) {
	var days []int
	var values []float64
	for day, v := range late {
		if !data.IsNull(v) {
			days = append(days, day)
			values = append(values, v)
		}
	}
	if len(values) <= sign.smoothing {
		return nil
	}
	bias := sign.bias(values)
	levels := make([]float64, len(values))
	for i := range values {
		middle := data.Median(span{from: i - sign.smoothing, to: i + sign.smoothing + 1}.of(values))
		levels[i] = sign.unit*math.Round((middle-bias)/sign.unit) + 0
	}

	// A level must last longer than the noise does, and differ enough from the right time.
	hasZero := slices.Contains(levels, 0)
	for from := 0; from < len(levels); {
		to := from + 1
		for to < len(levels) && levels[to] == levels[from] {
			to++
		}
		own := era{days: span{from: days[from], to: len(late)}, late: levels[from]}
		offset := data.Median(values[from:to])
		if hasZero {
			offset -= bias
		}
		if math.Abs(offset) < sign.least {
			own.late = 0
		}
		lasts := to-from > 2*sign.smoothing || to-from == len(levels)
		if lasts && (len(eras) == 0 || eras[len(eras)-1].late != own.late) {
			if len(eras) == 0 {
				own.days.from = 0
			} else {
				eras[len(eras)-1].days.to = own.days.from
			}
			eras = append(eras, own)
		}
		from = to
	}
	return eras
}

// bias is what all offsets have beside whole units, as panels that face east have. It is their mean on a dial.
func (sign sign) bias(offsets []float64) float64 {
	var x, y float64
	for _, offset := range offsets {
		sin, cos := math.Sincos(2 * math.Pi * offset / sign.unit)
		x += cos
		y += sin
	}
	return math.Atan2(y, x) * sign.unit / (2 * math.Pi)
}

// clockJudge has a project's usual offset per day, by each sign. It is empty where too few homes tell.
type clockJudge struct {
	*project
	tariff, sun []float64
}

func (p *project) clockFindings() (findings []Finding) {
	j := clockJudge{project: p, tariff: p.medianPerDay(tariffSign.of), sun: p.medianPerDay(sunSign.of)}
	for _, s := range p.homes {
		findings = append(findings, j.findingsOf(s)...)
	}
	return findings
}

// erasOf reads a home's clock by one sign. What it shares with its neighbours is taken from them,
// who tell it more surely. A project's own offset of more than a few hours is its place on earth.
func (j clockJudge) erasOf(s *Sketch, sign sign, usual []float64) []era {
	const farthest = 3 * 60
	late := slices.Clone(sign.of(s))
	if late == nil {
		return nil
	}
	usual = j.daysOf(s, usual, len(late))
	shared := sign.eras(usual)
	if len(shared) == 0 {
		if middle := data.Median(late); sign.meter == data.Solar && math.Abs(middle) > farthest {
			for day := range late {
				late[day] -= middle
			}
		}
		return sign.eras(late)
	}
	for _, common := range shared {
		if math.Abs(common.late) > farthest {
			common.late = 0
		}
		for day := common.days.from; day < common.days.to; day++ {
			late[day] += common.late - usual[day]
		}
	}
	return sign.eras(late)
}

func isOff(e era) bool { return e.late != 0 }

func (j clockJudge) findingsOf(s *Sketch) (findings []Finding) {
	byTariff := j.erasOf(s, tariffSign, j.tariff)
	bySun := j.erasOf(s, sunSign, j.sun)
	eras := byTariff
	sign := tariffSign
	var meters []data.Meter
	switch {
	case slices.ContainsFunc(byTariff, isOff):
		if len(bySun) > 0 && !slices.ContainsFunc(bySun, isOff) {
			meters = s.metersIn(imports, exports)
		}
	case len(byTariff) > 0:
		eras = bySun
		sign = sunSign
		meters = s.metersIn(pv)
	default:
		eras = bySun
		sign = sunSign
	}

	if winter, isLocal := s.followsSummerTime(eras); isLocal {
		return []Finding{s.localTimeFinding(sign, meters, winter, eras)}
	}
	for _, e := range eras {
		if isOff(e) {
			f := s.clockFinding(sign, e.days, meters)
			f.Why = fmt.Sprintf("For %s, "+sign.evidence+".",
				describeLength(s.lengthOf(s.rowsIn(f.Period))), describeLate(e.late))
			s.suggest(&f, data.Correction{Verb: data.Shift, Meters: meters, By: -s.inSteps(e.late)})
			if f.Fix.By == 0 {
				f.Fix = nil
			}
			findings = append(findings, f)
		}
	}
	return findings
}

func (s *Sketch) metersIn(channels ...channel) (meters []data.Meter) {
	for _, c := range channels {
		if own := s.levels[c]; own != nil {
			meters = append(meters, own.meters...)
		}
	}
	slices.Sort(meters)
	return meters
}

// inSteps rounds minutes towards zero, to the home's step.
func (s *Sketch) inSteps(minutes float64) time.Duration {
	return (time.Duration(minutes) * time.Minute).Truncate(s.Grid.Step)
}

func describeLate(minutes float64) string {
	if minutes < 0 {
		return data.FormatDuration(time.Duration(-minutes)*time.Minute) + " early"
	}
	return data.FormatDuration(time.Duration(minutes)*time.Minute) + " late"
}

// periodOfDays has the home's rows in them.
func (s *Sketch) periodOfDays(days span) data.Period {
	return data.Period{
		First: max(s.start.Add(time.Duration(days.from)*data.Day+s.Grid.Step), s.Grid.At(1)),
		Last:  min(s.start.Add(time.Duration(days.to)*data.Day), s.Grid.Last()),
	}
}

// clockFinding has all the energy of some days at stake, since all of it is at the wrong time.
func (s *Sketch) clockFinding(sign sign, days span, meters []data.Meter) Finding {
	c, own := s.mainLevel()
	if len(meters) > 0 {
		c = channelOf(meters[0])
		own = s.levels[c]
	}
	amount, _ := data.Sum(days.of(own.days))
	f := s.newFinding(data.WrongClock, s.periodOfDays(days), c, amount)
	f.Meters = meters
	f.Witnesses = []data.Meter{sign.meter}
	return f
}

func (s *Sketch) isSummerTime(day int) bool {
	return s.start.Add(time.Duration(day)*data.Day + data.Day/2).Time().In(data.Dutch()).IsDST()
}

// followsSummerTime reports eras that are an hour later in summer, and change within days of the Dutch clock.
func (s *Sketch) followsSummerTime(eras []era) (winter float64, isLocal bool) {
	const within = 10 // days
	if len(eras) < 2 {
		return 0, false
	}
	for i, e := range eras {
		late := e.late
		if s.isSummerTime((e.days.from + e.days.to) / 2) {
			late -= 60
		}
		isAtChange := s.isSummerTime(e.days.from-within) != s.isSummerTime(e.days.from+within)
		if i > 0 && (late != winter || !isAtChange) {
			return 0, false
		}
		winter = late
	}
	return winter, true
}

// localTimeFinding is for stamps that go with the Dutch wall clock, and are some minutes late in winter.
func (s *Sketch) localTimeFinding(sign sign, meters []data.Meter, winter float64, eras []era) Finding {
	off := slices.DeleteFunc(slices.Clone(eras), func(e era) bool { return !isOff(e) })
	f := s.clockFinding(sign, span{from: off[0].days.from, to: off[len(off)-1].days.to}, meters)
	f.Why = fmt.Sprintf("The stamps seem to follow summer time: "+sign.evidence+".",
		"an hour later in summer than in winter")
	// The Dutch winter is an hour ahead of UTC.
	by := time.Hour - s.inSteps(winter)
	f.Fix = &data.Correction{Household: s.ID, Verb: data.Shift, Meters: meters, Zone: data.DutchZone, By: by}
	return f
}
