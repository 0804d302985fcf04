package report_test

import (
	"image"
	"image/color"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/report"
)

func pictureOf(t *testing.T, figure analysis.Figure) image.Image {
	path := filepath.Join(t.TempDir(), "figure.png")
	result := &analysis.Result{Figures: []analysis.Figure{figure}}
	storetest.Must(t, report.Write(t.Context(), path, nil, result, nil))
	file, err := os.Open(path)
	storetest.Must(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	storetest.Must(t, err)
	return picture
}

// blueRows returns the rows of the pale and of the deep blue pixels, at some share of a picture's width.
func blueRows(picture image.Image, across float64) (pale, deep []int) {
	x := int(across * float64(picture.Bounds().Dx()))
	for y := range picture.Bounds().Dy() {
		pixel, _ := color.RGBAModel.Convert(picture.At(x, y)).(color.RGBA)
		switch blueness := int(pixel.B) - int(pixel.R); {
		case blueness > 150:
			deep = append(deep, y)
		case blueness > 25:
			pale = append(pale, y)
		}
	}
	return pale, deep
}

func TestBarsAreAsTallAsTheirValues(t *testing.T) {
	bars := analysis.Line{Name: "use", Style: analysis.Bars, X: []float64{0, 1}, Y: []float64{1, 3}}
	picture := pictureOf(t, analysis.Figure{
		Axis: analysis.Category, Categories: []string{"a", "b"}, Lines: []analysis.Line{bars},
	})
	_, first := blueRows(picture, 0.25)
	_, second := blueRows(picture, 0.7)
	if len(first) == 0 || math.Abs(float64(len(second))/float64(len(first))-3) > 0.1 {
		t.Fatalf("bars of 1 and 3 are %d and %d pixels tall", len(first), len(second))
	}
	if first[len(first)-1] != second[len(second)-1] {
		t.Error("the bars do not stand on one line")
	}
}

func TestABandReachesFromLowToHigh(t *testing.T) {
	line := analysis.Line{
		Name: "mean", X: []float64{0, 1}, Y: []float64{2, 2},
		RangeName: "quartiles", Low: []float64{1, 1}, High: []float64{5, 5},
	}
	band, stroke := blueRows(pictureOf(t, analysis.Figure{Lines: []analysis.Line{line}}), 0.4)
	if len(band) == 0 || len(stroke) == 0 {
		t.Fatalf("the band has %d pixels, and the line %d", len(band), len(stroke))
	}
	middle := stroke[len(stroke)/2]
	above := middle - band[0]
	below := band[len(band)-1] - middle
	if math.Abs(float64(above)/float64(below)-3) > 0.15 {
		t.Errorf("a band of 3 above and 1 below has %d and %d pixels", above, below)
	}
}
