package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/importer"
)

// homeWizard writes two days of a meter that counts 0.1 kWh a quarter hour in each register, from some day after monday on.
func (d *desk) homeWizard(folder string, day int, onMonday float64) string {
	start := monday.AddDate(0, 0, day)
	name := fmt.Sprintf("%s/P1e-%s-%s.csv", folder, start.Format("2006-1-02"), start.AddDate(0, 0, 2).Format("2006-1-02"))
	return d.series(name, "time,Import T1 kWh,Import T2 kWh", start, quarter, 2*96, func(row int, _ time.Time) any {
		reading := onMonday + 0.1*float64(96*day+row)
		return fmt.Sprintf("%.3f,%.3f", reading, reading+500)
	})
}

func TestFilesOfOneNameAreOneHomeOnlyIfTheyFit(t *testing.T) {
	for name, c := range map[string]struct {
		folder   string
		day      int
		onMonday float64
		same     bool
	}{
		"the next export":               {"anna", 2, 5000, true},
		"months later":                  {"anna", 90, 5000, true},
		"an earlier export":             {"anna", -30, 5000, true},
		"an export that overlaps":       {"anna", 1, 5000, true},
		"the next, in a dated folder":   {"anna/2024", 90, 5000, true},
		"the next, in another folder":   {"downloads", 2, 5000, true},
		"another folder, weeks later":   {"bert", 40, 5000, false},
		"another folder, other numbers": {"bert", 2, 7000, false},
		"the same folder, lower":        {"anna", 40, 2000, false},
		"the same folder, higher":       {"anna", 40, 7600, false},
		"the same folder, before":       {"anna", -40, 7600, false},
		"the same folder, at once":      {"anna", 1, 7600, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, "")
			d.imports(d.homeWizard("anna", 0, 5000))
			later := d.homeWizard(c.folder, c.day, c.onMonday)
			if c.same {
				d.imports(later, "extended 1 household")
				return
			}
			d.refuses(later, `--home "P1e"`)
			d.answers = map[string]string{importer.HomeFlag: "bert"}
			d.imports(later, "added 1 household: 2")
		})
	}
}

func TestTwoHomesInOneFolder(t *testing.T) {
	d := newDesk(t, "")
	d.homeWizard("in", 0, 5000)
	d.homeWizard("in", 30, 800)
	d.refuses("in", "not one meter's", "--home")
}

func TestAmountsFromAnotherFolder(t *testing.T) {
	d := newDesk(t, "")
	d.imports(d.dsmr("anna/export.csv", monday, 48, 2))
	d.imports(d.dsmr("anna/export.csv", monday.AddDate(0, 0, 2), 48, 2), "extended")
	later := d.dsmr("bert/export.csv", monday.AddDate(0, 0, 4), 48, 2)
	d.refuses(later, "bert/export.csv", "--home")
	d.answers = map[string]string{importer.HomeFlag: "export"}
	d.imports(later, "extended")
	d.answers = nil
	d.imports(d.dsmr("bert/export.csv", monday.AddDate(0, 0, 6), 48, 2), "extended")
}

func TestIDsThatWeFold(t *testing.T) {
	const first = "id,t,v\nxY,2023-07-01 12:00,100\nxY,2023-07-01 13:00,101\n"
	for name, other := range map[string]string{
		"at once": "Xy,2023-07-01 12:00,100.5\nXy,2023-07-01 13:00,102\n",
		"later":   "Xy,2023-07-03 12:00,40\nXy,2023-07-03 13:00,41\n",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, byColumn)
			d.refuses(d.write("both.csv", first+other), `"xY" and "Xy"`, "exact: true")
			d.imports(d.write("a.csv", first))
			d.refuses(d.write("b.csv", "id,t,v\n"+other), "exact: true")
			d.write("pipeline.yaml", strings.Replace(byColumn, "column: id", "column: id, exact: true", 1))
			d.imports("both.csv", "added 1 household: 2", "no change in 1 household: 1")
			d.wantIndex("xY; Xy", data.SupplierHouseholdID)
		})
	}
}

func TestOneIDForTwoHomes(t *testing.T) {
	d := newDesk(t, strings.Replace(byColumn, "home:", "project: {column: p}, home:", 1))
	const north, south = "1,north,2023-07-01 12:00,100\n1,north,2023-07-01 13:00,101\n", "1,south,2023-09-01 12:00,140\n1,south,2023-09-01 13:00,141\n"
	d.refuses(d.write("a.csv", "id,p,t,v\n"+north+south), `"north" and in "south"`)
	d.imports(d.write("a.csv", "id,p,t,v\n"+north))
	d.refuses(d.write("a.csv", "id,p,t,v\n"+south), `"north" and in "south"`)

	d = newDesk(t, byColumn)
	d.answers = map[string]string{importer.HomeFlag: "mine"}
	d.refuses(d.write("a.csv", "id,t,v\na,2023-07-01 12:00,1\nb,2023-07-02 12:00,2\n"), `"a" and "b"`)
}

func TestRoundedEANs(t *testing.T) {
	row := func(id string) string { return id + ";Afname Dag;0,1;kWh;Gevalideerd" }
	for _, id := range []string{"5,41449E+17", "5.41448820012345e+17", "541449000000000000", "541448820012346000", "541448820012345600.0"} {
		d := newDesk(t, "")
		d.refuses(d.fluvius("a.csv", row(id), row(id)), "a.csv", id, "lost its last digits")
		d.answers = map[string]string{importer.HomeFlag: "anna"}
		d.imports("a.csv", "added 1 household")
	}
	// The first ends in zeros, but its check digit fits.
	for _, id := range []string{"541448820012340000", "541448820012345678", "5E17"} {
		d := newDesk(t, "")
		d.imports(d.fluvius("a.csv", row(id), row(id)))
	}
	d := newDesk(t, byColumn)
	d.refuses(d.workbook("a.xlsx", []any{"id", "t", "v"}, []any{5.41448820012345678e17, "2023-07-01 12:00", 1}), "lost its last digits")
}
