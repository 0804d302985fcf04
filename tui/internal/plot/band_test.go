package plot_test

import (
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/lipgloss"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

func linesOf(width, height int, ascii bool, draw func(canvas.Area)) []string {
	frame := canvas.New(width, height)
	draw(frame.Area())
	plain := canvas.NewPalette(themes.Theme{}, lipgloss.NewRenderer(io.Discard))
	return strings.Split(frame.Render(plain, ascii), "\n")
}

// sawChart has 0, 0, 0, 4 over and over: a mean of 1 in a band from 0 to 4.
func sawChart(spike float64) *plot.Chart {
	values := make([]float64, year.Len)
	for row := 3; row < len(values); row += 4 {
		values[row] = 4
	}
	values[54321] = spike
	chart := &plot.Chart{Scale: plot.Fit(plot.Span{Extent: year, Width: 70}), FromZero: true}
	chart.SetMeans(chart.Scale.Buckets(frame.Series{Values: values, Grid: year}), 1)
	return chart
}

func isBraille(r rune) bool { return unicode.Is(unicode.Braille, r) }

func TestTheMeanIsALineInABand(t *testing.T) {
	lines := linesOf(80, 5, false, sawChart(0).DrawRow)
	for y, line := range lines {
		isMean := strings.Contains(line, " 1┤─────")
		if isMean != (y == 3) || strings.ContainsFunc(line, isBraille) == isMean {
			t.Errorf("line %d is wrong in:\n%s", y, strings.Join(lines, "\n"))
		}
	}
}

func TestASpikeGetsAnArrowAndFlattensNothing(t *testing.T) {
	lines := linesOf(80, 5, false, sawChart(100).DrawRow)
	if !strings.Contains(lines[0], " 4┤") || strings.Count(lines[0], "↑") != 1 {
		t.Errorf("got:\n%s", strings.Join(lines, "\n"))
	}
}

func TestTheAxisFitsAndItsLabelsAreTrue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 8))
	for range 500 {
		rows := 8 + random.IntN(40)
		low := 200*random.Float64() - 100
		high := low + 1 + 500*random.Float64()
		scale := plot.Scale{Periods: data.WallGrid{Start: year.Start, Step: data.Day, Len: 2}, Stretch: 4}
		chart := plot.Chart{Scale: scale, Values: []float64{low, high}}
		lines := linesOf(20, rows, false, chart.DrawRow)

		var labelled, labels []float64
		top := -1
		for y, line := range lines {
			if text, _, found := strings.Cut(line, "┤"); found {
				label, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
				labelled = append(labelled, float64(y))
				labels = append(labels, label)
			}
			if strings.Contains(line, "╭") {
				top = y
			}
		}
		perRow := (labels[0] - labels[1]) / (labelled[1] - labelled[0])
		read := labels[0] + (labelled[0]-float64(top))*perRow
		if top < 0 || top > rows/3 || max(read-high, high-read) > perRow/2+1e-9 {
			t.Fatalf("%v to %v is drawn as:\n%s", low, high, strings.Join(lines, "\n"))
		}
	}
}
