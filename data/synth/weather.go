package synth

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/knmi"
)

const (
	stepsPerHour = int(time.Hour / data.BaseStep)
	stepsPerDay  = 24 * stepsPerHour
)

// weather is what all homes share, per 5-minute row.
type weather struct {
	grid        data.Grid
	temperature []float64 // °C
	sun         []float64 // share of a panel's peak power
	activity    []float64 // how busy people are, around 1
	highTariff  []bool
	// legionella is the hour of the week in which a timer heats the water tank right through.
	legionella []bool
}

// makeWeather follows De Bilt's climate: 10.5 °C on average, at 52° north.
func makeWeather(random *rand.Rand, grid data.Grid) *weather {
	const (
		meanTemperature = 10.5
		seasonalSwing   = 7.3 // °C either way
		coldestDay      = 22  // of the year
		warmestHour     = 14  // UTC
		spellSwing      = 3   // °C, as a standard deviation
	)
	w := &weather{grid: grid}
	spell := newDrift(3 * stepsPerDay)
	clouds := newDrift(stepsPerDay / 2)
	flicker := newDrift(4)
	for row := range grid.Len {
		moment := grid.At(row).Time()
		hour := float64(row%stepsPerDay) / float64(stepsPerHour)
		clearness := min(max(0.62+0.27*clouds.next(random)+0.08*flicker.next(random), 0.08), 1)
		w.sun = append(w.sun, max(sunHeight(moment, hour), 0)*clearness)

		dailySwing := (2 + 3*clearness) / 2 // a clear sky gives warmer days and colder nights
		usual := meanTemperature + seasonalSwing*season(moment, coldestDay) + dailySwing*dayWave(hour, warmestHour)
		w.temperature = append(w.temperature, usual+spellSwing*spell.next(random))

		// People keep winter time all year. They are busy at breakfast, somewhat at midday, and most at dinner.
		local := hour + 1
		activity := 0.1 + 1.4*bump(local, 7.5, 0.9) + 0.7*bump(local, 13, 3) + 2.4*bump(local, 18.7, 2)
		w.activity = append(w.activity, activity)

		// The meter goes by the Dutch clock at the start of the step.
		start := moment.Add(-grid.Step).In(data.Dutch())
		isWeekend := start.Weekday() == time.Saturday || start.Weekday() == time.Sunday
		w.highTariff = append(w.highTariff, start.Hour() >= 7 && start.Hour() < 23 && !isWeekend)
		w.legionella = append(w.legionella, start.Weekday() == time.Sunday && start.Hour() == 4)
	}
	return w
}

// sunHeight is the sine of the sun's angle above the horizon.
func sunHeight(moment time.Time, hour float64) float64 {
	const (
		latitude  = 52.1 * math.Pi / 180
		tilt      = 23.44 * math.Pi / 180 // of the earth's axis
		solstice  = -10                   // as a day of the year
		solarNoon = 11.65                 // in hours UTC
	)
	declination := tilt * season(moment, solstice)
	return math.Sin(latitude)*math.Sin(declination) + math.Cos(latitude)*math.Cos(declination)*dayWave(hour, solarNoon)
}

// season goes from -1 on one day of the year to 1 half a year later.
func season(moment time.Time, lowestDay int) float64 {
	return -math.Cos(2 * math.Pi * float64(moment.YearDay()-lowestDay) / 365.25)
}

// dayWave goes from 1 at one hour of the day to -1 twelve hours later.
func dayWave(hour, highest float64) float64 { return math.Cos((hour - highest) * math.Pi / 12) }

// write saves the temperature, with wind, humidity and radiation to go with it, as KNMI would for De Bilt.
func (w *weather) write(random *rand.Rand, folder string) error {
	text := []byte("# " + knmi.SyntheticMark + ". These are not KNMI's observations.\n")
	text = append(text, "# STN,YYYYMMDD,   HH,   FH,    T,    U,    Q\n"...)
	wind := newDrift(18)
	// The first stamp ends a step of the day before.
	for row := -stepsPerHour; row < w.grid.Len; row += stepsPerHour {
		start := w.grid.At(row).Time()
		end := max(row+stepsPerHour-1, 0)
		// KNMI gives wind and temperature in tenths, and humidity in percent.
		speed := 35 * math.Exp(0.4*wind.next(random))
		temperature := int(math.Round(10 * w.temperature[end]))
		humidity := 90 - 55*w.sun[end]
		sun, rows := data.Sum(w.sun[max(row, 0) : end+1])
		radiation := 360 * sun / float64(rows) // J/cm², with a panel's peak power at 1 kW/m²
		text = fmt.Appendf(text, "  260,%s,%5d,%5.0f,%5d,%5.0f,%5.0f\n",
			start.Format("20060102"), start.Hour()+1, speed, temperature, humidity, radiation)
	}
	if err := disk.MakeFolder(folder); err != nil {
		return err
	}
	return disk.WriteSynced(filepath.Join(folder, "synthetic_260.txt"), text)
}

// bump is a bell curve that is 1 at its peak.
func bump(hour, peak, width float64) float64 {
	return math.Exp(-(hour - peak) * (hour - peak) / (2 * width * width))
}

// drift is noise with unit variance that forgets its past over some rows.
type drift struct{ value, keep, add float64 }

func newDrift(rows int) *drift {
	keep := math.Exp(-1 / float64(rows))
	return &drift{keep: keep, add: math.Sqrt(1 - keep*keep)}
}

func (d *drift) next(random *rand.Rand) float64 {
	d.value = d.keep*d.value + d.add*random.NormFloat64()
	return d.value
}
