package audit_test

import (
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/audit"
)

func TestTheMeanOfSomeHomesIsTheSameBeforeAndAfterARun(t *testing.T) {
	folders := threeHomes(t)
	check := func(a *audit.Audit) {
		for _, name := range []string{data.ImportTotal.String(), data.ImportLow.Diff()} {
			mean, err := a.MeanOf(t.Context(), []int64{1, 3}, name)
			storetest.Must(t, err)
			want := []float64{0.35, 0.35, 0.35, 0.35}
			if mean.Homes != 2 || mean.Grid.Start != storetest.Start || !slices.EqualFunc(mean.Values, want, near) {
				t.Errorf("%s: got %+v", name, mean)
			}
		}
		_, err := a.MeanOf(t.Context(), []int64{1, 3}, data.Solar.Diff())
		wantError(t, err, "none of the included homes has the meters")
		_, err = a.MeanOf(t.Context(), []int64{1, 3}, data.ImportLow.String())
		wantError(t, err, "only an amount per step")
	}
	check(open(t, folders))
	check(afterARun(t, folders))
}

func TestHomesWithOtherStepsAreAveragedAtTheLongest(t *testing.T) {
	name := data.ImportLow.String()
	folders := storetest.Project(t,
		[]store.NamedColumn{storetest.Minutes(0, 15, 30, 45), storetest.Floats(name, 1, 1.5, 2.4, 3)},
		[]store.NamedColumn{storetest.Minutes(0, 30, 60), storetest.Floats(name, 1, 1.6, 2)})
	mean, err := open(t, folders).MeanOf(t.Context(), []int64{1, 2}, data.ImportTotal.String())
	storetest.Must(t, err)
	if mean.Grid.Step != 30*time.Minute || !near(mean.Values[0], (1.4+0.6)/2) {
		t.Errorf("got %+v", mean)
	}
}
