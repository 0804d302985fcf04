package synth

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/knmi"
	"github.com/etd-explorer/etd/data/store"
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
}

// makeWeather follows De Bilt's climate: 10.5 °C on average, at 52° north.
func makeWeather(random *rand.Rand, grid data.Grid) *weather {
	const latitude, tilt, solarNoon = 52.1 * math.Pi / 180, 23.44 * math.Pi / 180, 11.65 // noon in UTC hours
	w := &weather{grid: grid}
	spell := newDrift(3 * stepsPerDay)
	clouds := newDrift(stepsPerDay / 2)
	flicker := newDrift(4)
	for row := range grid.Len {
		t := grid.At(row).Time()
		hour := float64(row%stepsPerDay) / float64(stepsPerHour)
		season := func(lowestDay int) float64 { return -math.Cos(2 * math.Pi * float64(t.YearDay()-lowestDay) / 365.25) }
		declination := tilt * season(-10)
		height := math.Sin(latitude)*math.Sin(declination) + math.Cos(latitude)*math.Cos(declination)*math.Cos((hour-solarNoon)*math.Pi/12)
		clearness := min(max(0.62+0.27*clouds.next(random)+0.08*flicker.next(random), 0.08), 1)
		local := hour + 1
		w.sun = append(w.sun, max(height, 0)*clearness)
		w.temperature = append(w.temperature, 10.5+7.3*season(22)+(2+3*clearness)/2*math.Cos((hour-14)*math.Pi/12)+3*spell.next(random))
		w.activity = append(w.activity, 0.1+1.4*bump(local, 7.5, 0.9)+0.7*bump(local, 13, 3)+2.4*bump(local, 18.7, 2))
		w.highTariff = append(w.highTariff, local >= 7 && local < 23 && t.Weekday() != time.Saturday && t.Weekday() != time.Sunday)
	}
	return w
}

// write saves the temperature, with wind and humidity to go with it, as KNMI would for De Bilt.
func (w *weather) write(random *rand.Rand, folder string) error {
	text := []byte("# " + knmi.SyntheticMark + ". These are not KNMI's observations.\n")
	text = append(text, "# STN,YYYYMMDD,   HH,   FH,    T,    U\n"...)
	wind := newDrift(18)
	// The first stamp ends a step of the day before.
	for row := -stepsPerHour; row < w.grid.Len; row += stepsPerHour {
		start := w.grid.At(row).Time()
		end := max(row+stepsPerHour-1, 0)
		text = fmt.Appendf(text, "  260,%s,%5d,%5.0f,%5d,%5.0f\n", start.Format("20060102"), start.Hour()+1,
			35*math.Exp(0.4*wind.next(random)), int(math.Round(10*w.temperature[end])), 90-55*w.sun[end])
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return store.WriteSynced(filepath.Join(folder, "synthetic_260.txt"), text)
}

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
