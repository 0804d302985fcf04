package metered_test

import (
	"fmt"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/internal/metered"
)

// rises has how much each of a home's meters rises in its one step.
type rises map[data.Meter]float64

func open(t *testing.T, homes ...rises) []*query.Selection {
	var tables [][]store.NamedColumn
	for _, home := range homes {
		columns := []store.NamedColumn{storetest.Minutes(0, 5)}
		for m, rise := range home {
			columns = append(columns, storetest.Floats(m.String(), 7, 7+rise))
		}
		tables = append(tables, columns)
	}
	opened, err := query.Open(storetest.Project(t, tables...), "")
	storetest.Must(t, err)
	rows := make([]*query.Selection, len(homes))
	for i := range rows {
		rows[i], err = opened.Select(query.Mapped, int64(i+1))
		storetest.Must(t, err)
	}
	return rows
}

func TestAmong(t *testing.T) {
	homes := open(t,
		rises{data.ImportLow: 1, data.ImportHigh: 0, data.ExportLow: 0, data.Solar: 1, data.HeatPump: 1},
		rises{data.ImportLow: 1, data.ExportLow: 1, data.HeatPump: 1}, // has PV without a meter
		rises{data.ImportLow: 1, data.HeatPump: 0},                    // has a column of zeros, and no gas
		rises{data.ImportLow: 1, data.Gas: 1},
	)
	for name, want := range map[string]string{
		data.ImportHigh.Diff():        "[true false false false]",
		data.ExportTotal.String():     "[true true false false]",
		data.HeatPumpTotal.String():   "[true true false false]",
		data.SelfConsumption.String(): "[true false false false]",
		data.GrossTotal.String():      "[true false true true]",
		data.DomesticTotal.String():   "[true false false true]",
	} {
		counts, err := metered.Among(t.Context(), homes, data.Describe(name))
		storetest.Must(t, err)
		if got := fmt.Sprint(counts[0]); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
