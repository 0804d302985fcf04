package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
)

// Result is an analysis' answer, with what it rests on.
type Result struct {
	Analysis, Title string
	// Subject names the variable, if there is one.
	Subject, Units, Clock string
	From, To              string
	Homes                 int
	// Steps has the one that the numbers are of or, where each home is taken by itself, those of the homes.
	Steps []time.Duration
	// Method filled the gaps. It is empty if another program did.
	Method transform.Method
	// OutOfDate says that a run would now give other outputs than those that were read. The first note says why.
	OutOfDate bool
	// Imputed is the share of the rows read that was imputed, from 0 to 1, whether or not they were left out.
	Imputed        float64
	ImputedLeftOut bool

	Facts   []Fact
	Notes   []string
	Tables  []*Table
	Figures []Figure
}

// Basis says on one line what the numbers rest on.
func (r *Result) Basis() string {
	imputed := data.Percent(r.Imputed) + " imputed"
	if r.ImputedLeftOut {
		imputed += " and not counted"
	}
	parts := []string{r.Units, r.DescribeSteps() + " steps", data.Count(r.Homes, "home"), imputed,
		DescribeMethod(r.Method)}
	if r.OutOfDate {
		parts = append(parts, "outputs out of date")
	}
	return strings.Join(append(parts, r.Clock), " · ")
}

// DescribeSteps gives Steps in words.
func (r *Result) DescribeSteps() string {
	texts := make([]string, len(r.Steps))
	for i, step := range r.Steps {
		texts[i] = data.FormatDuration(step)
	}
	return strings.Join(texts, " and ")
}

// Headline gives the facts in words.
func (r *Result) Headline() string {
	var texts []string
	for _, fact := range r.Facts {
		if fact.Text != "" {
			texts = append(texts, fact.Text)
		}
	}
	return strings.Join(texts, "; ")
}

// Heading is the title and the variable.
func (r *Result) Heading() string {
	if r.Subject == "" {
		return r.Title
	}
	return r.Title + " · " + r.Subject
}

// Fact is a headline number. Name is for scripts, and Text says it in words unless it is empty.
type Fact struct {
	Name  string
	Value float64
	Text  string
}

func (r *Result) fact(name string, value float64, format string, args ...any) {
	r.Facts = append(r.Facts, Fact{name, value, fmt.Sprintf(format, args...)})
}

// ImputedColumn says how much of a row's peak comes from imputed values.
const ImputedColumn = "imputed_percent"

// peakFact states a peak, and the share of it that is imputed.
func (r *Result) peakFact(name string, value, imputedShare float64, format string, args ...any) {
	r.fact(name, value, "%s (%s imputed)", fmt.Sprintf(format, args...), data.Percent(imputedShare))
	r.fact(name+"_"+ImputedColumn, 100*imputedShare, "")
}

func (r *Result) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); text != "" && !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// Table is rows of a result.
type Table struct {
	Name string
	export.Builder
	// Links, if there are any, say for each row where to look next.
	Links []Link
	// IsCurve says that the rows trace a line, so that some of them give the picture.
	IsCurve bool
}

// Link is a household's variable, in the step that starts at a moment unless that is zero.
type Link struct {
	Household int64
	Variable  string
	At        data.Stamp
	// Homes are all that have a part in a peak, the largest first.
	Homes []Part
}

// Part is a home's value at a peak, and its share of the homes' sum.
type Part struct {
	Household    int64
	Value, Share float64
	// Imputed is the share of Value that is.
	Imputed float64
}

func (r *Result) table(name string, columns ...string) *Table {
	t := &Table{Name: name, Builder: export.NewBuilder(columns...)}
	r.Tables = append(r.Tables, t)
	return t
}

// Text gives a cell for a screen.
func (t *Table) Text(column, row int) string {
	if c := t.Columns()[column]; c.Kind == store.Float {
		return data.Amount(c.Floats()[row])
	}
	return t.Columns()[column].Text(row)
}

// Axis is what a figure's X values are.
type Axis int

// The kinds of X values.
const (
	Number    Axis = iota
	WallTime       // seconds since 1970 on the wall clock, to be shown as if UTC
	DayHours       // hours since midnight
	WeekHours      // hours since the start of Monday
)

// Style is how a line is drawn.
type Style int

// The styles. A figure's first Solid line is its main one.
const (
	Solid Style = iota
	Light
	Points
)

// Line is a series of a figure. Unless it is Points, X ascends. A null Y breaks the line.
type Line struct {
	Name  string
	X, Y  []float64
	Style Style
}

func (l *Line) add(x, y float64) {
	l.X = append(l.X, x)
	l.Y = append(l.Y, y)
}

// Figure is a plot, for a terminal or an image.
type Figure struct {
	Axis           Axis
	XLabel, YLabel string
	Lines          []Line
	// Marks are stretches of X to point out, and MarkName says what they are.
	Marks    [][2]float64
	MarkName string
}

// Tick is a labelled X value.
type Tick struct {
	X     float64
	Label string
}

// Ticks returns up to about a number of round X values between two.
func (f *Figure) Ticks(low, high float64, most int) (ticks []Tick) {
	const charactersPerTick = 7
	switch f.Axis {
	case WallTime:
		from := data.Stamp(low * 1e9)
		to := data.Stamp(high*1e9) + 1
		for _, tick := range data.CalendarTicks(from, to, time.Duration(to-from)/time.Duration(most*charactersPerTick), 0) {
			ticks = append(ticks, Tick{float64(tick.At) / 1e9, tick.Label})
		}
	case DayHours:
		for hour := 0; hour < 24; hour += 3 {
			ticks = append(ticks, Tick{float64(hour), fmt.Sprintf("%02d:00", hour)})
		}
	case WeekHours:
		for day := range 7 {
			ticks = append(ticks, Tick{float64(24 * day), weekday(day)})
		}
	default:
		// The numbers on this axis are hours, degrees or homes, so whole ones do.
		step := 1.0
		for i := 0; step*float64(most) < high-low; i++ {
			step *= []float64{2, 2.5, 2}[i%3]
		}
		for x := math.Ceil(low/step) * step; x <= high && len(ticks) <= most; x += step {
			ticks = append(ticks, Tick{x, data.Amount(x)})
		}
	}
	return ticks
}

func weekday(fromMonday int) string {
	return [...]string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}[fromMonday]
}
