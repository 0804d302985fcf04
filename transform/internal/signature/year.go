package signature

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// A signature stands for a year if it has this many days: in all, from December to February,
// among the coldest quarter of a normal year, and in its warmer half.
const (
	fewestDays       = 120
	fewestWinterDays = 21
	fewestColdDays   = 10
	fewestMildDays   = 5
)

// Standard deviations of what the days' own scatter does not show.
const (
	// modelError is a share of what the signature adds or corrects. People live otherwise in another season.
	modelError = 0.12
	// A Dutch year's heating days differ from the normal by yearlyDegrees, and its sun by a share of yearlySun.
	yearlyDegrees = 0.75
	yearlySun     = 0.055
)

// DeviationsIn90 is how many standard deviations a 90% interval reaches to either side.
const DeviationsIn90 = 1.645

// Amount is in kWh, with the standard deviation of its error. Both are null if it is not known.
type Amount struct{ Value, Error float64 }

// Interval holds the truth nine times in ten.
func (a Amount) Interval() (low, high float64) {
	return a.Value - DeviationsIn90*a.Error, a.Value + DeviationsIn90*a.Error
}

// Minus takes the errors as independent.
func (a Amount) Minus(b Amount) Amount {
	return Amount{Value: a.Value - b.Value, Error: math.Hypot(a.Error, b.Error)}
}

// Days is what is known of a quantity on each day of a year.
type Days struct {
	// Counted is the kWh that readings vouch for, and Lacking the share of the day for which they do not.
	Counted, Lacking []float64
	// Blurred days share a gap with others, so that only their sum is known.
	Blurred []bool
	// Error is the standard deviation of the sum of Counted.
	Error float64
}

// LackingBefore returns the days without what is known of the first ones.
func (d Days) LackingBefore(day int) Days {
	d = d.IdleBefore(day)
	data.Fill(d.Lacking[:day], 1)
	return d
}

// IdleBefore returns the days with nothing used on the first ones, which no signature is fitted to.
func (d Days) IdleBefore(day int) Days {
	d = d.UnfittedBefore(day)
	d.Counted = slices.Concat(make([]float64, day), d.Counted[day:])
	d.Lacking = slices.Concat(make([]float64, day), d.Lacking[day:])
	return d
}

// UnfittedBefore returns the days with the first ones counting in the total only.
func (d Days) UnfittedBefore(day int) Days {
	d.Blurred = slices.Concat(slices.Repeat([]bool{true}, day), d.Blurred[day:])
	return d
}

// Account is a quantity over a year.
type Account struct {
	// Counted is the part that readings vouch for, and LackingDays how much time that leaves.
	Counted, LackingDays float64
	// Total is the year as it was, and Normal as it would have been in normal weather.
	Total, Normal Amount
	// Lack says why there is no Normal, or is empty.
	Lack Lack
}

// Lack is a reason why a year cannot be completed or corrected.
type Lack string

// The reasons.
const (
	NoClimate  Lack = "less than a year of weather"
	FewDays    Lack = "under 120 whole days"
	NoWinter   Lack = "too little of the winter"
	NoMildDays Lack = "too few mild days"
)

// Year is the weather of twelve months.
type Year struct {
	climate *Climate
	days    []day
}

// Year returns that of some days. The climate may be nil.
func (c *Climate) Year(days data.Grid) Year {
	if c == nil {
		return Year{}
	}
	return Year{climate: c, days: c.daysFrom(days.Start, days.Len)}
}

// HasSun reports whether radiation was measured on most days.
func (y Year) HasSun() bool {
	measured := 0
	for _, d := range y.days {
		if d.hasSun {
			measured++
		}
	}
	return 2*measured > len(y.days)
}

// Reckon completes a year by the weather of the days that it lacks, and corrects it to the normal year.
// What was counted stays as it is: the signature only gives the rest, and the difference that the weather made.
func (y Year) Reckon(known Days, kind Kind) Account {
	unknown := Amount{Value: data.Null(), Error: data.Null()}
	a := Account{Total: unknown, Normal: unknown}
	a.Counted, _ = data.Sum(known.Counted)
	a.LackingDays, _ = data.Sum(known.Lacking)
	use := y.wholeDays(known)
	a.Lack = y.lackOf(use)
	if a.Lack != "" {
		// A logger's year often ends an hour or two from midnight.
		const negligible = 0.25 // days
		if a.LackingDays < negligible {
			a.Total = Amount{Value: a.Counted, Error: known.Error}
		}
		return a
	}

	m := fitModel(y.days, use, kind)
	lacking := exposuresOf(y.days, known.Lacking, kind)
	rest, restVariance := m.total(func(t, limit int) exposure { return lacking[t][limit] })
	if kind != Net {
		rest = max(rest, 0)
	}
	var size float64 // of the rest, in which days of import and of export do not cancel out
	for i, share := range known.Lacking {
		size += share * math.Abs(m.at(y.days[i]))
	}
	unseen := square(known.Error) + m.noise*a.LackingDays + square(modelError*size)
	a.Total = Amount{Value: a.Counted + rest, Error: math.Sqrt(unseen + restVariance)}

	// One line gives both the rest and the correction, so their errors are taken together.
	actual := exposuresOf(y.days, slices.Repeat([]float64{1}, len(y.days)), kind)
	normal := &y.climate.normal[kind]
	added, addedVariance := m.total(func(t, limit int) exposure {
		return normal[t][limit].minus(actual[t][limit].minus(lacking[t][limit]))
	})
	a.Normal.Value = a.Counted + added
	if kind != Net {
		a.Normal.Value = max(a.Normal.Value, 0)
	}
	correction := a.Normal.Value - a.Total.Value
	a.Normal.Error = math.Sqrt(unseen + addedVariance + square(modelError*correction) + y.varianceOfNormal(m))
	return a
}

func square(v float64) float64 { return v * v }

func (e exposure) minus(other exposure) exposure {
	return exposure{days: e.days - other.days, degreeDays: e.degreeDays - other.degreeDays, sun: e.sun - other.sun}
}

// wholeDays returns the use on the days that a signature can be fitted to, and null on the others.
func (y Year) wholeDays(known Days) []float64 {
	const mostLacking = 0.05 // of a day: about an hour
	use := data.Nulls(len(y.days))
	for i, d := range y.days {
		if d.hasTemperature && known.Lacking[i] <= mostLacking && !known.Blurred[i] {
			use[i] = known.Counted[i] / (1 - known.Lacking[i])
		}
	}
	return use
}

func (y Year) lackOf(use []float64) Lack {
	// These are the first dates of the two months.
	const (
		march    = 59
		december = 334
	)
	if y.climate == nil {
		return NoClimate
	}
	var all, winter, cold, mild int
	for i, d := range y.days {
		if data.IsNull(use[i]) {
			continue
		}
		all++
		if d.date < march || d.date >= december {
			winter++
		}
		if d.temperatures[plain] <= y.climate.cold {
			cold++
		}
		if d.temperatures[plain] >= y.climate.mild {
			mild++
		}
	}
	switch {
	case winter < fewestWinterDays && all > 0:
		return NoWinter
	case all < fewestDays:
		return FewDays
	case cold < fewestColdDays:
		return NoWinter
	case mild < fewestMildDays:
		return NoMildDays
	}
	return ""
}

// varianceOfNormal is what comes from knowing the climate by only some years.
func (y Year) varianceOfNormal(m *model) float64 {
	var colder, sunnier float64 // the change in a year's total
	for _, d := range y.days {
		cold := d
		cold.temperatures[m.best.temperature] -= yearlyDegrees
		colder += m.at(cold) - m.at(d)
		sunny := d
		sunny.sun *= 1 + yearlySun
		sunnier += m.at(sunny) - m.at(d)
	}
	sunYears := 1.0 // a year whose sun is unknown is not corrected for it
	if y.HasSun() {
		sunYears = max(y.climate.SunYears, 1)
	}
	return square(colder)/y.climate.Years + square(sunnier)/sunYears
}
