package query_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

// homeOf has a reading that rises by 0, 1 or 2 Wh every five minutes, from a first minute on.
func homeOf(random *rand.Rand, first, rows int) []store.NamedColumn {
	minutes := make([]int, rows)
	readings := make([]float64, rows)
	for row := range minutes {
		minutes[row] = first + 5*row
		readings[row] = data.Round10(readings[max(row-1, 0)] + float64(random.IntN(3))/1000)
	}
	return []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.ImportLow.String(), readings...)}
}

// A scan makes the keys of a run's tables from their footers. They must be the ones that another reader finds there.
func TestKeysFromFootersAreThoseInTheFile(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	// The hole between these homes leaves the project's tables with fewer rows than steps.
	folders := storetest.Project(t, homeOf(random, 0, 3000), homeOf(random, 35, 700), homeOf(random, 20_000, 1500))
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders})
	storetest.Must(t, err)
	opened, err := query.Open(folders, "")
	storetest.Must(t, err)

	name := data.ImportTotal.String()
	for _, table := range []data.Table{data.Calculated, "household_5min", "household_15min", "project_5min"} {
		path, _ := folders.TablePath(table)
		rows := rowsOf(storetest.Read(t, path), name)
		for range 25 {
			a := rows[random.IntN(len(rows))].stamp
			b := rows[random.IntN(len(rows))].stamp
			for where, keep := range map[string]func(r storedRow) bool{
				"ReadingDate >= '%[1]v' && ReadingDate < '%[2]v'": func(r storedRow) bool { return r.stamp >= a && r.stamp < b },
				"ReadingDate < '%[1]v' || ReadingDate == '%[2]v'": func(r storedRow) bool { return r.stamp < a || r.stamp == b },
				"ReadingDate > '%[1]v' || %[3]s > 0.001":          func(r storedRow) bool { return r.stamp > a || r.value > 0.001 },
				"not (ReadingDate <= '%[2]v') && %[3]s == 0":      func(r storedRow) bool { return r.stamp > b && r.value == 0 },
			} {
				q := query.Query{Table: table, Columns: []string{name}, Where: fmt.Sprintf(where, a, b, name)}
				if random.IntN(2) == 0 {
					q.Period = data.Period{First: min(a, b) - 1, Last: rows[random.IntN(len(rows))].stamp}
				}
				isLeftOut := func(r storedRow) bool { return !keep(r) || !q.Period.Holds(r.stamp) }
				want := slices.DeleteFunc(slices.Clone(rows), isLeftOut)
				if got := scanRows(t, opened, q); fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("%s, %s, %v: %d rows, want %d, or other values", table, q.Where, q.Period, len(got), len(want))
				}
			}
		}
	}
}

type storedRow struct {
	project int64
	stamp   data.Stamp
	value   float64
}

func scanRows(t *testing.T, d *query.Dataset, q query.Query) (rows []storedRow) {
	t.Helper()
	scan, err := d.Scan(q)
	storetest.Must(t, err)
	storetest.Must(t, scan.Each(t.Context(), func(columns []*store.Column) error {
		last := len(columns) - 1
		for row, value := range columns[last].Floats() {
			rows = append(rows, storedRow{project: columns[0].Ints()[row], stamp: columns[last-1].Stamps()[row], value: value})
		}
		return nil
	}))
	return rows
}

// rowsOf takes the rows as Arrow has read them.
func rowsOf(table *storetest.Table, name string) (rows []storedRow) {
	for row, value := range table.Floats(name) {
		project := table.Cells[data.ProjectID][row].(int64)
		stamp := data.Stamp(table.Cells[data.ReadingDate][row].(int64))
		rows = append(rows, storedRow{project: project, stamp: stamp, value: value})
	}
	return rows
}
