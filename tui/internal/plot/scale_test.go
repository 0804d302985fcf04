package plot_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

var dutch = data.NewWallClock(0, data.Zone{})

func TestTicksSkipAndRepeatTheHourOfAChange(t *testing.T) {
	for start, want := range map[string]string{
		"2023-03-25 23:00": "[{0 Sun 26} {12 01:00} {24 03:00} {36 04:00}]",
		"2023-10-28 23:00": "[{0 01:00} {12 02:00} {24 02:00} {36 03:00}]",
	} {
		from, _ := data.Calendar{}.ParseMoment(start)
		hours := data.Grid{Start: from.First, Step: data.BaseStep, Len: 48}
		if got := fmt.Sprint(plot.Ticks(plot.Fit(plot.Span{Extent: hours, Width: 48, Wall: dutch}))); got != want {
			t.Errorf("from %s UTC: got %s, want %s", start, got, want)
		}
	}
}

func TestATableOfDaysKeepsItsOwnDays(t *testing.T) {
	days := data.Grid{Start: year.Start, Step: data.Day, Len: 365}
	scale := plot.Fit(plot.Span{Extent: days, Width: 400, Wall: dutch})
	if got := scale.Describe(scale.PeriodAt(days.At(194))); got != "14 Jul 02:00 - 15 Jul 2023 02:00" {
		t.Errorf("the row of 14 July is called %s", got)
	}
}

func TestColumnsAndZoomsHoldWhatTheyShould(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 9))
	for range 300 {
		extent := data.Grid{Start: year.At(random.IntN(year.Len)), Step: data.BaseStep, Len: 100 + random.IntN(year.Len)}
		span := plot.Span{Extent: extent, Width: 60 + random.IntN(140), Wall: dutch, Fills: true}
		scale := plot.Fit(span)
		if scale.Columns() != span.Width || scale.Periods.Start > extent.Start || scale.Periods.End() <= extent.Last() {
			t.Fatalf("%+v does not fill %+v", scale, span)
		}
		for column := range scale.Columns() {
			if period := scale.PeriodIn(column); column < scale.Left(period) || column >= scale.Left(period+1) {
				t.Fatalf("column %d of %+v is not in period %d", column, scale, period)
			}
		}

		first := random.IntN(extent.Len - 50)
		from := extent.At(first)
		to := extent.At(first + 50 + random.IntN(extent.Len-first-50))
		var w plot.Window
		w.ZoomTo(from, to, span)
		view := w.Scale(span).Periods
		if view.Start > from || view.End() < to || time.Duration(view.End()-view.Start) > 4*time.Duration(to-from) {
			t.Fatalf("a zoom from %v to %v shows %v to %v", from, to, view.Start, view.End())
		}
	}
}
