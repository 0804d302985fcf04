package impute

import (
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
)

const (
	// knownDays are enough to hold a clear dawn and dusk.
	knownDays = 14
	// nearDays is how far off a day can be and still have about the same length.
	nearDays = 21
	// usualNoon lies between the sun's in the Netherlands on UTC, 11:40, and on UTC+1.
	usualNoon = 12*time.Hour + 10*time.Minute
	// latitude is that of the middle of the Netherlands, in radians.
	latitude = 52 * math.Pi / 180
)

// Daylight tells the rows in which a home's PV can produce. It goes by the
// home's own days, so it needs neither neighbours nor the right clock.
type Daylight struct {
	grid     data.Grid
	produced func(row int) float64
	noon     time.Duration
}

// NewDaylight learns from a series of production, which is above 0 in a row with some, and null where that
// is not known. It keeps the function, and calls it again later.
func NewDaylight(grid data.Grid, produced func(row int) float64) *Daylight {
	const fewestHours = 24 // of production, so that a morning alone does not set the noon
	d := &Daylight{grid: grid, produced: produced, noon: usualNoon}

	// The home's noon is the mean of the hours with production, taken as directions on a 24-hour dial.
	var x, y float64
	hours := 0
	stride := max(int(time.Hour/grid.Step), 1)
	for row := 1; row < grid.Len; row += stride {
		if produced(row) > 0 {
			sin, cos := math.Sincos(2 * math.Pi * float64(d.timeOfDay(row)) / float64(data.Day))
			x += cos
			y += sin
			hours++
		}
	}
	if hours >= fewestHours {
		d.noon = timeOnDial(math.Atan2(y, x))
	}
	return d
}

// timeOnDial is the time in which the earth turns by an angle, in radians.
func timeOnDial(angle float64) time.Duration {
	return time.Duration(angle / (2 * math.Pi) * float64(data.Day))
}

// timeOfDay is that of the middle of a row.
func (d *Daylight) timeOfDay(row int) time.Duration {
	middle := d.grid.At(row).Add(-d.grid.Step / 2)
	return time.Duration(middle - middle.Floor(data.Day))
}

// Shines reports whether the home has produced at a row's time on the nearest days.
// Where no day tells, or only days of another season, the Dutch sun decides.
func (d *Daylight) Shines(row int) bool {
	const (
		// Production on a day of another season counts until this long after today's sunset.
		twilight = 45 * time.Minute
		// With no day to go by, the sun must be well up: a fill had better miss the dawn than shine in the dark.
		lowSun = time.Hour
	)
	day := int(data.Day / d.grid.Step)
	known := 0
	for away := 0; known < knownDays && away*day < d.grid.Len; away++ {
		for _, other := range [...]int{row - away*day, row + away*day} {
			if other < 1 || other >= d.grid.Len {
				continue
			}
			v := d.produced(other)
			if v > 0 {
				return away <= nearDays || d.sinceSunset(row) < twilight
			}
			if !data.IsNull(v) && away > 0 {
				known++
			}
		}
	}
	return known == 0 && d.sinceSunset(row) < -lowSun
}

// Strength is a row's weight in a day of sun: 0 in the dark, and rising evenly to noon.
func (d *Daylight) Strength(row int) float64 { return max(-d.sinceSunset(row).Hours(), 0) }

// sinceSunset is how far a row lies outside the day, also before sunrise. It is negative by day.
func (d *Daylight) sinceSunset(row int) time.Duration {
	const (
		tilt              = 23.44 * math.Pi / 180 // of the earth's axis
		daysAfterSolstice = 10                    // that the year begins
	)
	season := 2 * math.Pi * float64(d.grid.At(row).Time().YearDay()+daysAfterSolstice) / 365
	declination := -tilt * math.Cos(season)
	halfDay := timeOnDial(math.Acos(-math.Tan(latitude) * math.Tan(declination)))
	fromNoon := (d.timeOfDay(row)-d.noon+data.Day*3/2)%data.Day - data.Day/2
	return fromNoon.Abs() - halfDay
}
