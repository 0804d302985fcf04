package analysis

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Figure is a plot, for a terminal or an image.
type Figure struct {
	Axis           Axis
	XLabel, YLabel string
	Lines          []Line
	// Categories names the X values 0, 1, 2 and so on of a [Category] axis.
	Categories []string
	// Marks are stretches of X to point out, and MarkName says what they are.
	Marks    [][2]float64
	MarkName string

	// standsAlone is for X values that mean nothing to another result, which [Overlay] leaves out.
	standsAlone bool
	isOverlay   bool
}

// Axis is what a figure's X values are.
type Axis int

// The kinds of X values.
const (
	Number    Axis = iota
	WallTime       // seconds since 1970 on the wall clock, to be shown as if UTC
	DayHours       // hours since midnight
	WeekHours      // hours since the start of Monday
	Category       // places in the figure's Categories
)

// Line is a series of a figure. Unless it is Points, X ascends. A null Y breaks the line.
type Line struct {
	Name  string
	X, Y  []float64
	Style Style
	// Low and High, if set, are a range around each Y: a band along a line, and whiskers on points and bars.
	// RangeName says what range it is, such as "quartiles".
	Low, High []float64
	RangeName string

	// needsName is for a main line that the result's subject does not name, and keeps its Name in an [Overlay].
	needsName bool
}

// Style is how a line is drawn.
type Style int

// The styles. A figure's first Solid line is its main one. Several lines of Bars stand side by side.
const (
	Solid Style = iota
	Light
	Points
	Bars
)

// IsJoined says that a stroke runs from each point to the next.
func (l *Line) IsJoined() bool { return l.Style == Solid || l.Style == Light }

func (l *Line) add(x, y float64) {
	l.X = append(l.X, x)
	l.Y = append(l.Y, y)
}

// level is a light line at one height.
func level(name string, y, fromX, toX float64) Line {
	return Line{Name: name, X: []float64{fromX, toX}, Y: []float64{y, y}, Style: Light}
}

// barsOfHomes has a bar for each home that has a value.
func barsOfHomes(name, unit string, ids []int64, values []float64) Figure {
	figure := Figure{Axis: Category, XLabel: data.HouseholdID, YLabel: unit}
	bars := Line{Name: name, Style: Bars}
	for i, id := range ids {
		if !data.IsNull(values[i]) {
			bars.add(float64(len(figure.Categories)), values[i])
			figure.Categories = append(figure.Categories, strconv.FormatInt(id, 10))
		}
	}
	figure.Lines = []Line{bars}
	return figure
}

// Tick is a labelled X value.
type Tick struct {
	X     float64
	Label string
}

// Ticks returns up to about a number of round X values between two.
func (f *Figure) Ticks(low, high float64, most int) []Tick {
	const hoursPerTick = 3
	var ticks []Tick
	switch f.Axis {
	case WallTime:
		return timeTicks(low, high, most)
	case DayHours:
		for hour := 0; hour < hoursPerDay; hour += hoursPerTick {
			ticks = append(ticks, Tick{X: float64(hour), Label: fmt.Sprintf("%02d:00", hour)})
		}
	case WeekHours:
		for day, name := range dayNames {
			ticks = append(ticks, Tick{X: float64(hoursPerDay * day), Label: name})
		}
	case Category:
		for place, name := range f.Categories {
			ticks = append(ticks, Tick{X: float64(place), Label: name})
		}
	default:
		return numberTicks(low, high, most)
	}
	return ticks
}

func timeTicks(low, high float64, most int) []Tick {
	const charactersPerTick = 7 // a label such as "18 Jan", and a space
	const second = float64(time.Second)
	from := data.Stamp(low * second)
	to := data.Stamp(high*second) + 1
	perCharacter := time.Duration(to-from) / time.Duration(most*charactersPerTick)
	var ticks []Tick
	for _, tick := range data.CalendarTicks(from, to, perCharacter, 0) {
		ticks = append(ticks, Tick{X: float64(tick.At) / second, Label: tick.Label})
	}
	return ticks
}

// numberTicks are 1, 2, 5, 10 and so on apart. The numbers are hours, degrees or homes, so whole ones do.
func numberTicks(low, high float64, most int) []Tick {
	factors := []float64{2, 2.5, 2}
	step := 1.0
	for i := 0; step*float64(most) < high-low; i++ {
		step *= factors[i%len(factors)]
	}
	var ticks []Tick
	for x := math.Ceil(low/step) * step; x <= high && len(ticks) <= most; x += step {
		ticks = append(ticks, Tick{X: x, Label: data.Amount(x)})
	}
	return ticks
}
