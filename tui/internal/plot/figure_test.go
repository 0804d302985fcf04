package plot_test

import (
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

func drawnFigure(figure *analysis.Figure, width, height int, ascii bool) string {
	frame := canvas.New(width, height)
	plot.DrawFigure(frame.Area(), figure)
	return frame.Render(canvas.NewPalette(themes.Theme{}, lipgloss.NewRenderer(io.Discard)), ascii)
}

// lineWith returns the first line of a drawing that has a text.
func lineWith(t *testing.T, drawing, text string) string {
	t.Helper()
	for line := range strings.SplitSeq(drawing, "\n") {
		if strings.Contains(line, text) {
			return line
		}
	}
	t.Fatalf("%q is not in:\n%s", text, drawing)
	return ""
}

func hasBraille(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r > '\u2800' && r <= '\u28ff' })
}

func TestABandReachesFromItsLowToItsHigh(t *testing.T) {
	figure := &analysis.Figure{Lines: []analysis.Line{{
		Name: "median", RangeName: "quartiles",
		X: []float64{0, 9}, Y: []float64{6, 6}, Low: []float64{4, 4}, High: []float64{10, 10},
	}}}
	drawing := drawnFigure(figure, 60, 14, false)
	lineWith(t, drawing, "quartiles")
	for label, inBand := range map[string]bool{" 2┤": false, " 4┤": true, " 8┤": true, "10┤": true} {
		if hasBraille(lineWith(t, drawing, label)) != inBand {
			t.Errorf("the band is wrong at %s:\n%s", label, drawing)
		}
	}
	lineWith(t, drawing, " 6┤────")
}

func TestBarsOfCategoriesAreAsLongAsTheirValues(t *testing.T) {
	figure := &analysis.Figure{
		Axis:       analysis.Category,
		Categories: []string{"import", "export", "gas"},
		Lines:      []analysis.Line{{Style: analysis.Bars, X: []float64{0, 1, 2}, Y: []float64{40, -10, math.NaN()}}},
	}
	drawing := drawnFigure(figure, 69, 8, false)
	// The names, the axis and the values leave 50 columns for a range of 50.
	lineWith(t, drawing, "import           │"+strings.Repeat("█", 40)+" 40")
	lineWith(t, drawing, "export "+strings.Repeat("█", 10)+"│ -10")
	lineWith(t, drawing, "gas              │ no value")
}

func TestUprightBarsEndAtTheirValues(t *testing.T) {
	figure := &analysis.Figure{Lines: []analysis.Line{{Style: analysis.Bars, X: []float64{1, 2}, Y: []float64{10, 4}}}}
	drawing := drawnFigure(figure, 50, 14, false)
	bar := strings.Count(lineWith(t, drawing, "10┤"), "▄")
	for label, want := range map[string]int{" 8┤": bar, " 4┤": bar, " 2┤": 2 * bar} {
		if got := strings.Count(lineWith(t, drawing, label), "█"); got != want || bar == 0 {
			t.Errorf("%d full blocks at %s, want %d:\n%s", got, label, want, drawing)
		}
	}
}

func TestLinesDifferWithoutColour(t *testing.T) {
	figure := &analysis.Figure{}
	for i, name := range []string{"flat", "terraced", "detached"} {
		height := float64(2 + 4*i)
		figure.Lines = append(figure.Lines, analysis.Line{Name: name, X: []float64{0, 9}, Y: []float64{height, height}})
	}
	drawing := drawnFigure(figure, 60, 14, true)
	lineWith(t, drawing, "-- flat  -o terraced  -x detached")
	for mark, label := range map[string]string{"-o-": " 6|", "-x-": "10|"} {
		if !strings.Contains(lineWith(t, drawing, label), mark) {
			t.Errorf("no %s at %s:\n%s", mark, label, drawing)
		}
	}
}

func TestAnyFigureDrawsInASCII(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	awkward := []float64{0, 1, -3, 0.001, 1e12, math.NaN(), math.Inf(1), 7, 2.5}
	pick := func() float64 { return awkward[random.IntN(len(awkward))] }
	for range 500 {
		figure := &analysis.Figure{Axis: analysis.Axis(random.IntN(5)), Categories: []string{"a", "b", "c"}}
		for range random.IntN(9) {
			line := analysis.Line{Name: "line", Style: analysis.Style(random.IntN(4))}
			for x := range random.IntN(40) {
				y := pick()
				line.X = append(line.X, float64(x))
				line.Y = append(line.Y, y)
				line.Low = append(line.Low, y-math.Abs(pick()))
				line.High = append(line.High, y+math.Abs(pick()))
			}
			figure.Lines = append(figure.Lines, line)
		}
		if drawing := drawnFigure(figure, 1+random.IntN(120), 1+random.IntN(30), true); strings.Contains(drawing, "?") {
			t.Fatalf("a character has no stand-in:\n%s", drawing)
		}
	}
}
