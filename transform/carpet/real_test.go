package carpet_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/carpet"
)

// A run of 2 kW on Tuesdays from 13:00 to 14:00 is laid over each real home, gaps and all.
func TestWeeklyRunsInRealHomes(t *testing.T) {
	folder := os.Getenv("ETD_REAL_DATA")
	if folder == "" {
		t.Skip("ETD_REAL_DATA is not set")
	}
	t.Run("Zonnedael", func(t *testing.T) { checkPlantedRuns(t, filepath.Join(folder, "zonnedael", "mapped"), 85) })
	t.Run("Swiss", func(t *testing.T) { checkPlantedRuns(t, filepath.Join(folder, "swiss_heat_pumps", "mapped"), 55) })
}

func checkPlantedRuns(t *testing.T, mapped string, leastPercent int) {
	folders := store.Folders{Mapped: mapped, Aggregate: t.TempDir()}
	a, err := audit.Open(transform.Options{Folders: folders})
	storetest.Must(t, err)
	wall := a.WallClock()
	var planted, shown, others, cells int
	for _, home := range a.Households {
		view, err := a.View(t.Context(), query.Mapped, home.ID)
		storetest.Must(t, err)
		values, err := view.Series(t.Context(), data.ImportLow.Diff())
		storetest.Must(t, err)
		steps := view.Steps(slices.Clone(values))
		for row := range steps.Values {
			if at := wall.Time(steps.Grid.At(row)); at.Weekday() == time.Tuesday && at.Hour() == 13 {
				steps.Values[row] += 2 * steps.Grid.Step.Hours()
				if at.Minute() == 0 && !data.IsNull(steps.Values[row]) {
					planted++
				}
			}
		}
		source := carpet.Source{Steps: steps, Variable: data.Describe(data.ImportLow.Diff()), Wall: wall}
		daily := carpet.Fold(source, time.Hour)
		inWeeks := daily.Squeeze(data.Grid{Start: daily.Days.Start, Step: 7 * data.Day, Len: (daily.Days.Len + 6) / 7})
		for hour, runs := range runsPerHour(inWeeks) {
			if hour == 13 {
				shown += runs
			} else {
				others += runs
				cells += inWeeks.Days.Len
			}
		}
	}
	t.Logf("%d of %d planted runs show, and %d of %d other cells have a run", shown, planted, others, cells)
	if 100*shown < leastPercent*planted || 100*others > 2*cells {
		t.Error("too few runs show, or too many others")
	}
}
