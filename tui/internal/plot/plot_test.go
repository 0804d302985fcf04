package plot_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/lipgloss"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

var year = data.Grid{
	Start: data.StampOf(time.Date(2023, time.January, 1, 0, 0, 0, 0, time.UTC)),
	Step:  data.BaseStep,
	Len:   105120,
}

func draw(values []float64, grid data.Grid, statistic plot.Statistic) []string {
	scale := plot.Fit(plot.Span{Extent: grid, Width: 70})
	chart := plot.Chart{Scale: scale, Cursor: grid.Start, FromZero: true}
	for _, bucket := range scale.Buckets(frame.Series{Values: values, Grid: grid}) {
		chart.Values = append(chart.Values, statistic.Of(bucket))
	}
	frame := canvas.New(80, 13)
	chart.Draw(frame.Area())
	plain := canvas.NewPalette(themes.Theme{}, lipgloss.NewRenderer(io.Discard))
	return strings.Split(frame.Render(plain, false), "\n")
}

func TestOneSpikeInAYearShows(t *testing.T) {
	for _, c := range []struct {
		spike     float64
		statistic plot.Statistic
		line      int
	}{
		{spike: 10, statistic: plot.Peak, line: 0},
		{spike: -10, statistic: plot.Minimum, line: 10},
	} {
		values := make([]float64, year.Len)
		values[54321] = c.spike
		lines := draw(values, year, c.statistic)
		if !strings.Contains(lines[c.line], fmt.Sprint(c.spike, "┤")) || !strings.ContainsAny(lines[c.line], "╭╰") {
			t.Errorf("no spike of %v in:\n%s", c.spike, strings.Join(lines, "\n"))
		}
	}
}

func TestAwkwardSeriesDraw(t *testing.T) {
	awkward := [][]float64{{5}, {3, 3}, {math.NaN(), math.NaN()}, {math.Inf(1), 1}, {-1e308, 1e308}, {1e-300, 0}}
	for _, values := range awkward {
		lines := draw(values, data.Grid{Start: year.Start, Step: time.Hour, Len: len(values)}, plot.Peak)
		if !strings.Contains(strings.Join(lines, ""), "┤") || !strings.Contains(lines[12], "1 Jan") {
			t.Errorf("%v has no axes:\n%s", values, strings.Join(lines, "\n"))
		}
	}
}

func TestBucketsAgreeWithANaiveLoop(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for range 200 {
		grid := data.Grid{Start: year.At(random.IntN(50)), Step: data.BaseStep, Len: 1 + random.IntN(500)}
		periods := data.Grid{Start: year.At(random.IntN(100)), Len: 20}
		periods.Step = time.Duration(1+random.IntN(30)) * data.BaseStep
		values := make([]float64, grid.Len)
		sums := make([]float64, periods.Len)
		for row := range values {
			values[row] = float64(random.IntN(100))
			if since := grid.At(row) - periods.Start; since >= 0 && since < 20*data.Stamp(periods.Step) {
				sums[since/data.Stamp(periods.Step)] += values[row]
			}
		}
		for i, bucket := range plot.Buckets(values, grid, periods) {
			if bucket.Sum != sums[i] {
				t.Fatalf("period %d of %+v over %+v sums to %v, want %v", i, periods, grid, bucket.Sum, sums[i])
			}
		}
	}
}

func TestZoomKeepsTheCursorInViewDownToSingleSteps(t *testing.T) {
	const width = 68
	span := plot.Span{Extent: year, Width: width, Wall: data.NewWallClock(0, data.Zone{})}
	w := plot.Window{Cursor: year.At(77777)}
	for _, in := range []bool{true, false} {
		for range 25 {
			w.Zoom(in, span)
			s := w.Scale(span)
			column := s.Column(w.Cursor)
			if w.Cursor != year.At(77777) || column < 0 || column >= s.Columns() || s.Columns() > width {
				t.Fatalf("cursor %v is not in %+v", w.Cursor, s)
			}
		}
		if s := w.Scale(span); in != (s.Periods.Step == year.Step) || in == s.Whole {
			t.Errorf("zooming (in: %v) ends at %+v", in, s)
		}
	}
}

func TestTicksFollowTheCalendar(t *testing.T) {
	const want = "[{5 2023} {20 Feb} {34 Mar}]"
	periods := data.Grid{Start: year.Start.Add(-10 * data.Day), Step: 2 * data.Day, Len: 40}
	if got := fmt.Sprint(plot.Ticks(plot.Scale{Periods: data.EvenGrid(periods), Stretch: 1})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEveryStateHasItsOwnGlyphAlsoInASCII(t *testing.T) {
	seen := map[rune]audit.State{themes.ASCII(plot.Absent): 99}
	for state := audit.Measured; state <= audit.Missing; state++ {
		for _, rows := range []int32{1, 200, 1000} {
			cell := audit.Cell{audit.Measured: 1000 - rows}
			cell[state] += rows
			glyph, _ := plot.Glyph(cell)
			if other, taken := seen[themes.ASCII(glyph)]; taken && other != state {
				t.Errorf("%v shares %c with another state", state, glyph)
			}
			seen[themes.ASCII(glyph)] = state
		}
	}
}
