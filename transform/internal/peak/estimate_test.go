package peak_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/internal/peak"
)

// peakOf is the plain definition: the highest mean of some homes in any step.
func peakOf(homes [][]float32, members []int) float64 {
	sums := make([]float64, len(homes[0]))
	for _, member := range members {
		for row, v := range homes[member] {
			sums[row] += float64(v)
		}
	}
	return slices.Max(sums) / float64(len(members))
}

func truthOf(population [][]float32, size int, random *rand.Rand) (median, p95 float64) {
	peaks := make([]float64, 200)
	for i := range peaks {
		peaks[i] = peakOf(population, random.Perm(len(population))[:size])
	}
	slices.Sort(peaks)
	return data.Quantile(peaks, 0.5), data.Quantile(peaks, 0.95)
}

// spoil lets one home in five start late or end early, and takes up to a quarter of each away in gaps of up to a day.
func spoil(home []float32, random *rand.Rand) {
	null := float32(data.Null())
	switch random.IntN(10) {
	case 0:
		data.Fill(home[:random.IntN(len(home)/2)], null)
	case 1:
		data.Fill(home[len(home)-random.IntN(len(home)/2):], null)
	}
	for range random.IntN(len(home)/stepsPerDay/2 + 1) {
		from := random.IntN(len(home) - stepsPerDay)
		data.Fill(home[from:from+random.IntN(stepsPerDay)], null)
	}
}

// sampleOf is made as the analysis makes it.
func sampleOf(homes [][]float32) *peak.Sample {
	mean := make([]float64, len(homes[0]))
	for row := range mean {
		count := 0.0
		for _, home := range homes {
			if v := float64(home[row]); !data.IsNull(v) {
				mean[row] += v
				count++
			}
		}
		mean[row] /= count
	}
	var kept [][]float32
	witnesses, _ := peak.Witnesses(homes, mean)
	for i, isWitness := range witnesses {
		if isWitness {
			kept = append(kept, slices.Clone(homes[i]))
		}
	}
	return peak.NewSample(kept, mean, stepsPerDay)
}

// trial estimates groups of a size from samples of a population.
type trial struct {
	name          string
	population    [][]float32
	sampled, size int
	spoilt        bool
	// widest is half the widest interval that will do, as a share of the estimate.
	widest float64
}

// run checks the targets, with the leeway that chance takes in so few samples. ETD_SEEDS asks for more of them,
// and -v prints the figures of docs/design-peak.md.
func (c trial) run(t *testing.T) {
	samples, err := strconv.Atoi(cmp.Or(os.Getenv("ETD_SEEDS"), "25"))
	storetest.Must(t, err)
	random := rand.New(rand.NewPCG(2, 0))
	truth, trueP95 := truthOf(c.population, c.size, random)
	var bias, squares, own, p95, held float64
	var widths []float64
	n := float64(samples)
	for range samples {
		var homes [][]float32
		for _, member := range random.Perm(len(c.population))[:c.sampled] {
			homes = append(homes, slices.Clone(c.population[member]))
			if c.spoilt {
				spoil(homes[len(homes)-1], random)
			}
		}
		curve, err := sampleOf(homes).Curve(t.Context(), []int{c.size})
		storetest.Must(t, err)
		e := curve.At(c.size)
		miss := e.Median/truth - 1
		bias += miss / n
		squares += miss * miss / n
		own += (curve.Whole().Peak/truth - 1) / n
		p95 += (e.P95/trueP95 - 1) / n
		widths = append(widths, (e.High-e.Low)/2/e.Median)
		if e.Low <= truth && truth <= e.High {
			held += 1 / n
		}
	}
	scatter := math.Sqrt(squares - bias*bias)
	width := data.Median(widths)
	t.Logf("%-30s %d to %3d: own peak %+3.0f%%, bias %+4.1f%%, scatter %2.0f%%, held %3.0f%%, ±%2.0f%%, p95 %+4.1f%%",
		c.name, c.sampled, c.size, 100*own, 100*bias, 100*scatter, 100*held, 100*width, 100*p95)
	if math.Abs(bias) > 0.05+2*scatter/math.Sqrt(n) || held < 0.8-0.8/math.Sqrt(n) || width > cmp.Or(c.widest, 0.25) {
		t.Errorf("%s misses a target", c.name)
	}
}

func TestEstimatesOfSimulatedPopulations(t *testing.T) {
	storetest.Long(t)
	solar := simulate(solarExport, 15)
	mixed := simulate(heatPumps(0.5), 13)
	for _, c := range []trial{
		{name: "appliances", population: simulate(appliances, 11)},
		{name: "free heat pumps", population: simulate(heatPumps(0), 12)},
		{name: "half under ripple control", population: mixed},
		{name: "the same with gaps and dates", population: mixed, spoilt: true},
		{name: "the same, small groups", population: mixed, size: 10},
		{name: "all under ripple control", population: simulate(heatPumps(1), 14)},
		{name: "solar export", population: solar},
		{name: "the same with gaps and dates", population: solar, spoilt: true},
		{name: "cars on a night tariff", population: simulate(cars, 16), widest: 0.35},
	} {
		c.sampled = 40
		c.size = cmp.Or(c.size, 250)
		c.run(t)
	}
}

func TestEstimatesOfRealHomes(t *testing.T) {
	storetest.Long(t)
	swiss := realHomes(t, "swiss_heat_pumps", 48)
	manySwiss := simulate(remixed(swiss, 0), 17)
	zonnedael := realHomes(t, "zonnedael", 56)
	for _, c := range []trial{
		{name: "Swiss", population: swiss, sampled: 10, size: 28, widest: 0.45},
		{name: "Zonnedael", population: zonnedael, sampled: 10, size: 50, widest: 0.45},
		{name: "Zonnedael", population: zonnedael, sampled: 20, size: 50},
		{name: "Swiss, remixed", population: manySwiss, sampled: 40, size: 250},
		{name: "the same with gaps and dates", population: manySwiss, sampled: 40, size: 250, spoilt: true},
		{name: "Swiss, remixed and shifted", population: simulate(remixed(swiss, 4), 18), sampled: 40, size: 250},
		{name: "Zonnedael, remixed", population: simulate(remixed(zonnedael, 2), 19), sampled: 40, size: 250},
	} {
		c.run(t)
	}
}

func TestIdenticalHomesLeaveNoDoubt(t *testing.T) {
	curve, err := sampleOf(slices.Repeat([][]float32{{1, 3, 2}}, peak.FewestHomes)).Curve(t.Context(), []int{1, 7, 1000})
	storetest.Must(t, err)
	for _, size := range []int{1, 7, 1000} {
		if e := curve.At(size); e.Median != 3 || e.P95 != 3 || e.Low != 3 || e.High != 3 {
			t.Errorf("%d homes give %v, %v, %v and %v", size, e.Median, e.P95, e.Low, e.High)
		}
	}
	if a, b := curve.Velander([]int{1, 7, 1000}); math.Abs(a-3) > 1e-9 || math.Abs(b) > 1e-9 {
		t.Errorf("got %v + %v/√N", a, b)
	}
}
