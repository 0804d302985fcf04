package peak_test

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// The populations are in kW per quarter of an hour.
const (
	stepsPerDay     = 96
	simulatedDays   = 28
	populationHomes = 455
)

// maker gives one home of a population, under a temperature for each step.
type maker func(random *rand.Rand, outdoors []float64) []float32

func simulate(makeHome maker, seed uint64) (homes [][]float32) {
	random := rand.New(rand.NewPCG(seed, 0))
	outdoors := make([]float64, simulatedDays*stepsPerDay)
	spell := 0.0
	for row := range outdoors {
		spell = 0.997*spell + 0.25*random.NormFloat64()
		outdoors[row] = 3 + spell - 2*math.Cos((hourOf(row)-4)/24*2*math.Pi)
	}
	for range populationHomes {
		homes = append(homes, makeHome(random, outdoors))
	}
	return homes
}

func hourOf(row int) float64 { return float64(row%stepsPerDay) / 4 }

func around(random *rand.Rand, median, spread float64) float64 {
	return median * math.Exp(spread*random.NormFloat64())
}

// appliances come on by chance, most often around dinner.
func appliances(random *rand.Rand, outdoors []float64) []float32 {
	size := around(random, 1, 0.35)
	dinner := 18 + random.NormFloat64()
	home := make([]float32, len(outdoors))
	for row := range home {
		busy := 0.25 + math.Exp(-math.Pow((hourOf(row)-dinner)/2, 2))
		home[row] += float32(0.4 * size * busy)
		if random.Float64() < 0.08*busy {
			power := around(random, 1.3*size, 0.4)
			for on := row; on < min(row+1+random.IntN(4), len(home)); on++ {
				home[on] += float32(power)
			}
		}
	}
	return home
}

// heatPumps follow a thermostat. A share of them is under ripple control,
// which blocks them in the early evening and starts their boilers at ten.
func heatPumps(controlled float64) maker {
	return func(random *rand.Rand, outdoors []float64) []float32 {
		home := appliances(random, outdoors)
		pump := around(random, 2.5, 0.4)
		boiler := around(random, 2.5, 0.4)
		loss := around(random, 0.03, 0.2)
		isControlled := random.Float64() < controlled
		boilerStart := 22 * random.Float64()
		if isControlled {
			boilerStart = 22
		}
		stored := 2*random.Float64() - 1
		wantsHeat := stored < 0
		for row := range home {
			hour := hourOf(row)
			wantsHeat = stored < -1 || wantsHeat && stored < 1
			isBlocked := isControlled && hour >= 17 && hour < 19
			if wantsHeat && !isBlocked {
				home[row] += float32(pump)
				stored++
			}
			stored -= min(loss*(16-outdoors[row]), 1) + 0.1*random.NormFloat64()
			if hour >= boilerStart && hour < boilerStart+0.5+random.Float64() {
				home[row] += float32(boiler)
			}
		}
		return home
	}
}

// cars charge at 11 kW in half the homes, on most days when the low tariff starts.
func cars(random *rand.Rand, outdoors []float64) []float32 {
	home := appliances(random, outdoors)
	hasCar := random.IntN(2) == 0
	for day := 0; hasCar && day < simulatedDays; day++ {
		start := day*stepsPerDay + 4*21
		if random.Float64() < 0.3 {
			start -= random.IntN(16)
		}
		steps := max(random.IntN(24)-12, 0)
		for row := start; row < start+steps; row++ {
			home[row] += 11
		}
	}
	return home
}

// solarExport is under one sky, from roofs that face different ways.
func solarExport(random *rand.Rand, outdoors []float64) []float32 {
	home := appliances(random, outdoors)
	panels := around(random, 3.5, 0.35)
	noon := 12.5 + random.NormFloat64()
	for row := range home {
		clearness := 1 / (1 + math.Exp(outdoors[row]/3-2))
		sun := max(math.Cos((hourOf(row)-noon)/14*math.Pi), 0)
		home[row] = max(float32(panels*sun*clearness)-home[row], 0)
	}
	return home
}

// realHomes has some days of a mapped folder. A gap takes the nearest earlier or later day that has the time.
func realHomes(t *testing.T, dataset string, days int) (homes [][]float32) {
	paths, err := filepath.Glob(filepath.Join(storetest.Real(t, dataset, "mapped"), "household_*"))
	storetest.Must(t, err)
	for _, path := range paths {
		readings := storetest.Read(t, path).Floats(data.ImportLow.String())
		powerAt := func(row int) float64 {
			if row < 0 || row+1 >= len(readings) {
				return data.Null()
			}
			return 4 * (readings[row+1] - readings[row])
		}
		home := make([]float32, days*stepsPerDay)
		for row := range home {
			power := powerAt(row)
			for away := stepsPerDay; data.IsNull(power) && away < len(readings); away += stepsPerDay {
				power = powerAt(row - away)
				if data.IsNull(power) {
					power = powerAt(row + away)
				}
			}
			home[row] = float32(power)
		}
		homes = append(homes, home)
	}
	return homes
}

// remixed makes many homes of a few real ones. Each has another size, takes its days from up to
// two days away, and is up to some steps early or late. Without that, ripple control stays as sharp as it was.
func remixed(few [][]float32, mostShift int) maker {
	return func(random *rand.Rand, _ []float64) []float32 {
		original := few[random.IntN(len(few))]
		size := float32(around(random, 1, 0.15))
		shift := random.IntN(2*mostShift+1) - mostShift
		var home []float32
		for first := 0; first < len(original); first += stepsPerDay {
			from := first + (random.IntN(5)-2)*stepsPerDay + shift + len(original)
			for row := range stepsPerDay {
				home = append(home, size*original[(from+row)%len(original)])
			}
		}
		return home
	}
}
