package publish_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/publish"
)

const (
	// secret is in every text that must stay in the building.
	secret = "Jansen"
	// The made homes have four days of quarters of an hour.
	quartersPerDay = 96
	quarters       = 4 * quartersPerDay
	minHomes       = 3
)

// made is a home in project 1 with import, unless it says otherwise.
type made struct {
	project int
	from    int // the first quarter
	meters  []data.Meter
	// change alters the amount in a quarter. Null blanks the reading at its end.
	change func(m data.Meter, quarter int, amount float64) float64
}

func (h made) columns(id int) []store.NamedColumn {
	var minutes []int
	for quarter := h.from; quarter <= quarters; quarter++ {
		minutes = append(minutes, 15*quarter)
	}
	tenant := storetest.Texts("Bewoner", slices.Repeat([]string{secret}, len(minutes))...)
	columns := []store.NamedColumn{storetest.Minutes(minutes...), tenant}
	for _, m := range append([]data.Meter{data.ImportLow}, h.meters...) {
		random := rand.New(rand.NewPCG(uint64(id), uint64(m)))
		total := 100.0
		readings := []float64{total}
		for quarter := h.from; quarter < quarters; quarter++ {
			amount := float64(10+random.IntN(30)) / 1000
			if m == data.ImportLow {
				amount += 0.2
			}
			changed := amount
			if h.change != nil {
				changed = h.change(m, quarter, amount)
			}
			readings = append(readings, total+changed)
			if data.IsNull(changed) {
				changed = amount
			}
			total += changed
		}
		columns = append(columns, storetest.Floats(m.String(), readings...))
	}
	return columns
}

func build(t *testing.T, homes ...made) transform.Options {
	folders := store.Workspace(filepath.Join(t.TempDir(), secret))
	var ids, projects []float64
	var texts []string
	for i, h := range homes {
		ids = append(ids, float64(i+1))
		projects = append(projects, float64(max(h.project, 1)))
		texts = append(texts, fmt.Sprint(secret, i+1))
		storetest.Write(t, folders.HouseholdPath(int64(i+1)), h.columns(i+1)...)
	}
	index := []store.NamedColumn{
		storetest.Floats(data.HouseholdID, ids...), storetest.Floats(data.ProjectID, projects...),
		storetest.Floats(data.Include, slices.Repeat([]float64{1}, len(homes))...),
	}
	for _, name := range []string{data.Notes, data.SupplierHouseholdID, data.HouseType, data.Station, "Van" + secret} {
		index = append(index, storetest.Texts(name, texts...))
	}
	storetest.Write(t, folders.IndexPath(), index...)
	return transform.Options{Folders: folders}
}

func run(t *testing.T, options transform.Options) *audit.Audit {
	t.Helper()
	_, err := transform.Run(t.Context(), options)
	storetest.Must(t, err)
	a, err := audit.Open(options)
	storetest.Must(t, err)
	return a
}

func published(t *testing.T, a *audit.Audit, options publish.Options) (folder string) {
	t.Helper()
	options.Folder = filepath.Join(t.TempDir(), "public")
	options.MinHomes = minHomes
	_, err := publish.Write(t.Context(), a, options)
	storetest.Must(t, err)
	return options.Folder
}

func columnOf(t *testing.T, folder string, table data.Table, name string) *store.Column {
	t.Helper()
	columns, err := store.ReadFile(filepath.Join(folder, table.File()))
	storetest.Must(t, err)
	return columns[slices.IndexFunc(columns, func(c store.NamedColumn) bool { return c.Name == name })].Column
}

// valued draws a column of a project table with a character for each run: x for values, and . for nulls.
func valued(t *testing.T, folder string, interval data.Interval, name string) string {
	var runs []string
	for rest := columnOf(t, folder, interval.Projects(), name).Floats(); len(rest) > 0; {
		mark := "x"
		next := data.SkipValues(rest)
		if data.IsNull(rest[0]) {
			mark = "."
			next = data.SkipNulls(rest)
		}
		runs = append(runs, fmt.Sprint(len(rest)-len(next), mark))
		rest = next
	}
	return strings.Join(runs, " ")
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	storetest.Must(t, err)
	return content
}

func with(meters ...data.Meter) made { return made{meters: meters} }
