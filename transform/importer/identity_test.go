package importer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/importer"
)

// homeWizard writes two days of a meter that counts 0.1 kWh a quarter hour in each register,
// from some day after monday on.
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

// etdTable writes two days of home 1 in the ETD's own columns. It takes 0.1 kWh a quarter hour, so 19.1 in the file.
func (d *desk) etdTable(name string, day int, first float64) string {
	start := monday.AddDate(0, 0, day)
	return d.series(name, "ReadingDate,HuisId,"+high, start, quarter, 2*96, func(row int, _ time.Time) any {
		return fmt.Sprint("1,", milli(first+0.1*float64(row)))
	})
}

func TestOneIDFromTwoSuppliers(t *testing.T) {
	for name, c := range map[string]struct {
		file  string
		day   int
		first float64
		same  bool
	}{
		"the next delivery":            {"acme/b.csv", 2, 1019.2, true},
		"the next, in another folder":  {"july/b.csv", 2, 1019.2, true},
		"months later":                 {"acme/b.csv", 60, 1576, true},
		"far higher":                   {"bolt/b.csv", 60, 25000, false},
		"far higher, in one folder":    {"acme/b.csv", 60, 25000, false},
		"lower, in one folder":         {"acme/b.csv", 60, 300, false},
		"another folder, months later": {"bolt/b.csv", 60, 1576, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, "")
			first := d.etdTable("acme/a.csv", 0, 1000)
			later := d.etdTable(c.file, c.day, c.first)
			if _, err := d.try(first, later); (err == nil) != c.same {
				t.Errorf("both at once gave %v", err)
			}
			d = newDesk(t, "")
			d.imports(d.etdTable(first, 0, 1000))
			d.etdTable(later, c.day, c.first)
			if c.same {
				d.imports(later, "extended 1 household")
				return
			}
			d.refuses(later, `--supplier "ETD"`)
			d.answers = map[string]string{importer.SupplierFlag: "bolt"}
			d.imports(later, "added 1 household: 2")
			d.totals(highDiff, 19.1)
		})
	}
}

func TestANewMeterIsOneAnswerAway(t *testing.T) {
	d := newDesk(t, "")
	d.imports(d.etdTable("a.csv", 0, 1000))
	d.refuses(d.etdTable("b.csv", 2, 0), "not one meter's", "new meter")
	d.answers = map[string]string{importer.SupplierFlag: "ETD"}
	d.imports("b.csv", "extended 1 household")
	d.answers = nil
	d.imports("b.csv", "nothing has changed")
	d.imports(d.etdTable("c.csv", 4, 19.2), "extended 1 household")
}

// An import of one's own names its supplier, so only readings that even a new meter cannot explain stop it.
func TestOneIDInAnImportOfOnesOwn(t *testing.T) {
	d := newDesk(t, "imports: [{name: s, time: {column: ReadingDate}, home: {column: HuisId}, "+
		"variables: [{name: "+high+"}]}]")
	d.imports(d.etdTable("acme/a.csv", 0, 1000))
	d.refuses(d.etdTable("bolt/b.csv", 60, 25000), "not one meter's", `--supplier "s"`)
	d.imports(d.etdTable("july/b.csv", 2, 0), "extended 1 household")
}

func TestOneIDWithOtherRegisters(t *testing.T) {
	d := newDesk(t, "")
	d.etdTable("in/acme.csv", 0, 1000)
	d.write("in/bolt.csv", strings.Replace(readFile(t, d.etdTable("in/bolt.csv", 60, 25000)), "Hoog", "", 1))
	d.refuses("in", "a single register", "--supplier")
	d.imports("in/acme.csv")
	d.refuses("in/bolt.csv", "a single register", "--supplier")
}

func TestOneIDWithOnlyAmounts(t *testing.T) {
	d := newDesk(t, "")
	amounts := func(name string, day int) string {
		return d.series(name, "ReadingDate,HuisId,"+highDiff, monday.AddDate(0, 0, day), quarter, 96,
			func(int, time.Time) any { return "1,0.1" })
	}
	d.imports(amounts("acme-2024-06.csv", 0))
	d.imports(amounts("acme-2024-07.csv", 30), "extended")
	d.refuses(amounts("bolt.csv", 60), "bolt.csv", "--supplier")
}

func TestNumbersInNames(t *testing.T) {
	for _, names := range [][2]string{
		{"in/Dorpsstraat (12).csv", "in/Dorpsstraat (14).csv"},
		{"in/Dorpsstraat (12) 2024-06.csv", "in/Dorpsstraat (14) 2024-06.csv"},
		{"in/Dorpsstraat (12)/export.csv", "in/Dorpsstraat (14)/export.csv"},
		{"in/export.csv", "in/export (1).csv"},
		{"in/klant_20110412.csv", "in/klant_20120513.csv"},
	} {
		t.Run(names[1], func(t *testing.T) {
			d := newDesk(t, "")
			d.dsmr(names[0], monday, 48, 2)
			d.dsmr(names[1], monday.AddDate(0, 0, 2), 48, 2)
			d.refuses("in", "--home")
			d.imports(names[0])
			d.refuses(names[1], names[1], "--home")
			d.answers = map[string]string{importer.HomeFlag: "other"}
			d.imports(names[1], "added 1 household: 2")
			d.totals(highDiff, 15) // two days of 15 hours at 0.5 kWh
		})
	}
}

func TestDownloadsThatOverlapAreOneHome(t *testing.T) {
	d := newDesk(t, "")
	for day, name := range []string{"in/export.csv", "in/export (1).csv", "in/export (2).csv"} {
		d.dsmr(name, monday.AddDate(0, 0, day), 48, 2)
	}
	d.imports("in", "added 1 household")
	d.imports(d.dsmr("in/export (3).csv", monday.AddDate(0, 0, 3), 48, 2), "extended 1 household")
	d.totals(highDiff, 37.5)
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
	const (
		north = "1,north,2023-07-01 12:00,100\n1,north,2023-07-01 13:00,101\n"
		south = "1,south,2023-09-01 12:00,140\n1,south,2023-09-01 13:00,141\n"
	)
	d.refuses(d.write("a.csv", "id,p,t,v\n"+north+south), `"north" and in "south"`)
	d.imports(d.write("a.csv", "id,p,t,v\n"+north))
	d.refuses(d.write("a.csv", "id,p,t,v\n"+south), `"north" and in "south"`)

	d = newDesk(t, byColumn)
	d.answers = map[string]string{importer.HomeFlag: "mine"}
	d.refuses(d.write("a.csv", "id,t,v\na,2023-07-01 12:00,1\nb,2023-07-02 12:00,2\n"), `"a" and "b"`)
}

func TestRoundedEANs(t *testing.T) {
	row := func(id string) string { return id + ";Afname Dag;0,1;kWh;Gevalideerd" }
	for _, id := range []string{
		"5,41449E+17", "5.41448820012345e+17", "541449000000000000", "541448820012346000", "541448820012345600.0",
	} {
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
	book := d.workbook("a.xlsx", []any{"id", "t", "v"}, []any{5.41448820012345678e17, "2023-07-01 12:00", 1})
	d.refuses(book, "lost its last digits")
}
