package synth

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// ApplianceDays is enough for advice, which takes four weeks.
const ApplianceDays = 56

// telegram is the time between two values of the home with appliances.
const telegram = 10 * time.Second

const telegramsPerDay = int(data.Day / telegram)

// WriteAppliances is [Write] for one home with a P1 log at 10 s, in which a washing machine, a dishwasher, a dryer
// and a fridge run among kettles and lights. Only the days and the seed of the size count.
func WriteAppliances(ctx context.Context, folders store.Folders, size Size) error {
	size = Size{Households: 1, Projects: 1, Days: size.Days, Seed: size.Seed}
	if err := size.Validate(); err != nil {
		return err
	}
	h := newHome(size, 0)
	h.panels = 0
	h.faults = []fault{{note: "a P1 log at 10 s, with hot washes and an old dryer"}}
	sky, err := prepare(folders, size, []*home{h})
	if err != nil {
		return err
	}
	log := &powerLog{random: size.random(meterStream, h.id), kW: make([]float64, size.Days*telegramsPerDay)}
	log.addBase()
	for day := range size.Days {
		log.addDay(day)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := store.WriteFile(folders.HouseholdPath(int64(h.id)), log.table(sky.grid.Start)); err != nil {
		return err
	}
	return log.writeFine(folders.FinePath(int64(h.id)), sky.grid.Start)
}

// powerLog is a home's import in each telegram. Devices are added at a cursor.
type powerLog struct {
	random *rand.Rand
	kW     []float64
	cursor int
}

func (l *powerLog) between(low, high float64) float64 { return low + (high-low)*l.random.Float64() }

// goTo puts the cursor at some time between two hours of a day.
func (l *powerLog) goTo(day int, fromHour, toHour float64) {
	l.cursor = day*telegramsPerDay + int(l.between(fromHour, toHour)*float64(time.Hour/telegram))
}

// draw adds a load for some minutes. That of a drum swings, by up to a number of kW more.
func (l *powerLog) draw(minutes, kW, swingKW float64) {
	for range int(minutes * float64(time.Minute/telegram)) {
		if l.cursor < len(l.kW) {
			l.kW[l.cursor] += kW + swingKW*l.random.Float64()
		}
		l.cursor++
	}
}

// addBase adds standby and the fridge.
func (l *powerLog) addBase() {
	for l.cursor < len(l.kW) {
		l.draw(l.between(17, 20), 0.155, 0.006)
		l.draw(l.between(36, 42), 0.07, 0.006)
	}
}

func (l *powerLog) addDay(day int) {
	for _, hour := range []float64{6, 14, 19} { // the kettle
		l.goTo(day, hour, hour+1)
		l.draw(l.between(2, 4), 2.2, 0)
	}
	l.goTo(day, 16, 17) // lights and a television
	l.draw(l.between(240, 330), 0.14, 0.01)

	if l.random.Float64() < 0.55 {
		l.goTo(day, 7.5, 10)
		l.wash()
		if l.random.Float64() < 0.6 {
			l.draw(l.between(15, 40), 0, 0)
			l.dry()
		}
	}
	if l.random.Float64() < 0.7 {
		l.goTo(day, 20.2, 21.5)
		l.washDishes()
	}
}

func (l *powerLog) wash() {
	const drumKW = 0.22
	heatingMinutes := l.between(10, 13)
	if isHot := l.random.Float64() < 0.5; isHot {
		heatingMinutes *= 2.2
	}
	l.draw(5, 0.01, drumKW)
	l.draw(heatingMinutes, 2, drumKW)
	l.draw(l.between(35, 45), 0.01, drumKW)
	for range 3 { // it spins between the rinses
		l.draw(2, 0.3, 0.1)
		l.draw(7, 0.01, drumKW)
	}
	l.draw(7, 0.45, 0.1)
}

// dry heats without a break until the thermostat starts to switch, and then cools down.
func (l *powerLog) dry() {
	const motorKW = 0.18
	l.draw(l.between(40, 55), 2.4+motorKW, 0.02)
	for range 7 {
		l.draw(2, motorKW, 0.02)
		l.draw(3, 2.4+motorKW, 0.02)
	}
	l.draw(10, motorKW, 0.02)
}

// washDishes heats for the wash and for the last rinse.
func (l *powerLog) washDishes() {
	const pumpKW = 0.07
	l.draw(10, pumpKW, 0.01)
	l.draw(l.between(13, 14.5), 2+pumpKW, 0.01)
	l.draw(42, pumpKW, 0.01)
	l.draw(l.between(11, 12), 2+pumpKW, 0.01)
	l.draw(4, pumpKW, 0.01)
}

// table has the readings of the log's one register.
func (l *powerLog) table(start data.Stamp) []store.NamedColumn {
	const perRow = int(data.BaseStep / telegram)
	readings := make([]float64, len(l.kW)/perRow+1)
	kWh := 0.0
	for i, kW := range l.kW {
		kWh += thousandths(kW) * telegram.Hours()
		readings[i/perRow+1] = math.Round(kWh*1e6) / 1e6
	}
	grid := data.Grid{Start: start, Step: data.BaseStep, Len: len(readings)}
	return []store.NamedColumn{stamps(grid), floats(data.ImportSingle.String(), readings)}
}

func (l *powerLog) writeFine(path string, start data.Stamp) error {
	fine, err := store.CreateFine(path, []string{data.ImportSingle.Rate()})
	if err != nil {
		return err
	}
	var day data.FineValues
	for i, kW := range l.kW {
		day.Add(start.Add(time.Duration(i+1)*telegram), thousandths(kW), telegram)
		if len(day.Stamps) < telegramsPerDay {
			continue
		}
		if err := fine.AddDay([]data.FineValues{day}); err != nil {
			fine.Abandon()
			return err
		}
		day.Truncate(0)
	}
	return fine.Close()
}
