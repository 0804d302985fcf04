package audit_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

func open(t *testing.T, folders store.Folders) *audit.Audit {
	t.Helper()
	a, err := audit.Open(transform.Options{Folders: folders, Method: transform.ETD})
	storetest.Must(t, err)
	return a
}

func near(x, y float64) bool { return math.Abs(x-y) < 1e-7 || data.IsNull(x) && data.IsNull(y) }

func TestPreviewGivesTheExpectedValues(t *testing.T) {
	for _, name := range []string{"corrections", "edges"} {
		a := open(t, store.Folders{Mapped: storetest.TestData(name, "mapped"), Aggregate: t.TempDir()})
		expected := storetest.Read(t, storetest.TestData(name, "expected", data.Calculated.File()))
		ids := expected.Floats(data.HouseholdID)
		compared := 0
		for _, h := range a.Households {
			first := slices.Index(ids, float64(h.ID))
			if first < 0 {
				continue
			}
			view, err := a.View(t.Context(), data.Calculated, h.ID)
			storetest.Must(t, err)
			for _, field := range view.Fields {
				v := data.Describe(field.Name)
				isComputed := v.OfMeter() || v.Role == data.RoleDerived
				if expected.Cells[field.Name] == nil || field.Kind == store.Bool || !isComputed {
					continue
				}
				got, err := view.Series(t.Context(), field.Name)
				storetest.Must(t, err)
				want := expected.Floats(field.Name)[first:][:len(got)]
				compared++
				if !slices.EqualFunc(got, want, near) {
					t.Errorf("%s: household %d, %s differs", name, h.ID, field.Name)
				}
			}
		}
		if compared < 500 {
			t.Errorf("%s: only %d columns were compared", name, compared)
		}
	}
}

func TestQualityMatchesTheExpectedSummaryFromEverySource(t *testing.T) {
	ran := storetest.CopyCase(t, "corrections")
	_, err := transform.Run(t.Context(), transform.Options{Folders: ran, Method: transform.ETD})
	storetest.Must(t, err)
	expectedFolder := storetest.TestData("corrections", "expected")
	expected := storetest.Read(t, filepath.Join(expectedFolder, data.HouseholdSummary.File()))
	for source, folders := range map[string]store.Folders{
		"our run":     ran,
		"a preview":   {Mapped: ran.Mapped, Aggregate: t.TempDir()},
		"their files": {Mapped: t.TempDir(), Aggregate: expectedFolder},
	} {
		a := open(t, folders)
		if _, known := a.KnownTriage(a.Households[0], nil); known != (source == "our run") {
			t.Errorf("%s: known at once: %v", source, known)
		}
		for row, column := range expected.Cells["column"] {
			h, _ := a.Household(int64(expected.Floats(data.HouseholdID)[row]))
			triage := a.Triage(t.Context(), h)
			storetest.Must(t, triage.Err)
			q := triage.Meters[data.Describe(column.(string)).Meter]
			got := []float64{float64(q.Missing), float64(q.Imputed), float64(q.StillMissing), float64(q.Bits()), q.Total}
			for i, name := range []string{"missing", "imputed", "imputed_na", "bitwise_methods", "diff_col_total"} {
				if want := expected.Floats(name)[row]; math.Abs(got[i]-want) > 1e-7 {
					t.Errorf("%s: household %d, %s: %s is %v, want %v", source, h.ID, column, name, got[i], want)
				}
			}
		}
	}
}

func TestTriageFindsTheFaultsPlantedInTheDemo(t *testing.T) {
	folders := store.Workspace(t.TempDir())
	storetest.Must(t, synth.Write(t.Context(), folders, synth.Size{Households: 12, Projects: 3, Days: 40, Seed: 1}))
	a := open(t, folders)
	planted := map[string]string{
		"sticks and catches up": "PV: 1 jump over the limit", "reports hourly": "ventilation: reports every 1h",
		"meter replaced": "heat pump: 1 reset", "jumps by 400 kWh": "import, low tariff: 1 jump over the limit",
		"repeats its reading": "heat pump: repeats its value", "jumps during an outage": "1 suspiciously large gap jump",
	}
	var triages []*audit.Triage
	for _, h := range a.Households {
		triage := a.Triage(t.Context(), h)
		storetest.Must(t, triage.Err)
		triages = append(triages, triage)
		reasons := strings.Join(triage.Reasons, "; ")
		for fault, reason := range planted {
			if strings.Contains(h.Note, fault) != strings.Contains(reasons, reason) {
				t.Errorf("household %d (%s) has the reasons: %s", h.ID, h.Note, reasons)
			}
		}
	}
	slices.SortFunc(triages, audit.WorstFirst)
	if !strings.Contains(triages[0].Note, "stops reporting") {
		t.Errorf("the worst is household %d (%s)", triages[0].ID, triages[0].Note)
	}

	var states coverage.Cell
	for _, id := range []int64{3, 8} {
		covered, err := a.CoverageOf(t.Context(), id, data.Ventilation)
		storetest.Must(t, err)
		states.Add(covered.Cells(coverage.Periods(covered.Grid, 1))[0])
	}
	// No step ends in a home's first row.
	if slices.Contains(states[:], 0) || states.Rows() != 2*(40*288-1) {
		t.Errorf("want rows in every state, got %v", states)
	}
}
