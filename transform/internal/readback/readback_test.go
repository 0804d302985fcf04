package readback_test

import (
	"fmt"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/internal/readback"
)

// The first release named no method in the footer, and had the analog fill at bit 33.
func TestATableOfTheFirstRelease(t *testing.T) {
	null := data.Null()
	const analog = 1 << 33
	names := data.HeatPump.Columns()
	folders := storetest.Project(t, []store.NamedColumn{
		storetest.Minutes(0, 5, 10, 15),
		storetest.Floats(names.Original, 5, 5.25, null, 5.75),
		storetest.Floats(names.OldDiff, 0, 0.25, null, null),
		storetest.Floats(data.HeatPump.Diff(), 0, 0.25, 0.125, 0.375),
		storetest.Floats(names.ImputeType, null, null, analog, analog),
		storetest.Floats(names.IsImputed, 0, 0, 1, 1),
		storetest.Floats(data.Gas.Diff(), 0, 0.5, null, 0.5),
	})
	opened, err := query.Open(folders, "")
	storetest.Must(t, err)
	rows, err := opened.Select(query.Mapped, 1)
	storetest.Must(t, err)
	table, err := rows.Open()
	storetest.Must(t, err)
	defer table.Close()

	for m, want := range map[data.Meter]string{
		data.HeatPump: "[0 0.25 0.125 0.375] true",
		data.Gas:      "[0 0.5 NaN 0.5] false", // was not imputed
	} {
		s, err := readback.Series(table, m, nil)
		storetest.Must(t, err)
		if got := fmt.Sprint(s.Filled, s.Methods[2] == data.Analog); got != want {
			t.Errorf("%s: got %s, want %s", m.Label(), got, want)
		}
	}
}
