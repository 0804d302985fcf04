package importer_test

import (
	"encoding/csv"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// ownTotal sums the cells of a file that a test picks. With readings, it takes the last row less the first.
func ownTotal(t *testing.T, path string, separator rune, readings bool, picks func(column int) bool) (total float64) {
	file, err := os.Open(path)
	storetest.Must(t, err)
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = separator
	reader.LazyQuotes = true
	rows, err := reader.ReadAll()
	storetest.Must(t, err)
	for i, row := range rows[1:] {
		for column, cell := range row {
			v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
			if err == nil && picks(column) && !readings {
				total += v
			} else if err == nil && picks(column) {
				total += v * map[int]float64{0: -1, len(rows) - 2: 1}[i]
			}
		}
	}
	return total
}

func TestRealExportsKeepTheirTotals(t *testing.T) {
	storetest.Long(t)
	others := func(column int) bool { return column > 0 }
	for name, c := range map[string]struct {
		separator rune
		readings  bool
		picks     func(int) bool
		perKWh    float64
	}{
		"dsmrreader-data-export-hour.csv":     {',', false, others, 1},
		"homewizard_2022-09_15min_elec.csv":   {',', true, others, 1},
		"fluvius_nl_kwartiertotalen.csv":      {';', false, func(column int) bool { return column == 8 }, 1},
		"liander_zonnedael_2013_original.csv": {',', false, others, 1000},
	} {
		t.Run(name, func(t *testing.T) {
			path := storetest.Real(t, "exports", name)
			config := ""
			if c.perKWh > 1 {
				config = `imports:
- name: liander
  time: {column: datetime, zone: Europe/Amsterdam, marks: start}
  home: {columns: '^Klant \d+$'}
  variables: [{name: ElektriciteitNetgebruik, values: energy, input_units: Wh}]
`
			}
			d := newDesk(t, config)
			want := ownTotal(t, path, c.separator, c.readings, c.picks) / c.perKWh
			for _, a := range d.imports(path).Adjustments {
				for _, amount := range a.Amounts {
					want -= amount
				}
			}
			table := data.Default
			got := 0.0
			if strings.HasPrefix(name, "fluvius") {
				table = data.Imputed // its estimates are gaps until then
			}
			combined := d.run(table)
			for _, m := range data.Meters() {
				got += sum(combined.Floats(m.Diff()))
			}
			if math.Abs(got-want) > 1e-4 || want < 10 {
				t.Errorf("the total is %v, and the file's own less what was dropped is %v", got, want)
			}
			d.imports(path, "nothing has changed")
		})
	}
}

func readFile(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	storetest.Must(t, err)
	return string(content)
}

// dumped returns a NetCDF variable's values as Unidata's own program prints them.
func dumped(t *testing.T, path, name string) (values []float64) {
	if _, err := exec.LookPath("ncdump"); err != nil {
		t.Skip("ncdump is not installed")
	}
	out, err := exec.CommandContext(t.Context(), "ncdump", "-v", name, path).Output()
	storetest.Must(t, err)
	cells := regexp.MustCompile(`(?s)\ndata:.*= (.*);`).FindStringSubmatch(string(out))[1]
	for cell := range strings.SplitSeq(cells, ",") {
		v, err := strconv.ParseFloat(strings.TrimSpace(cell), 64)
		if err != nil {
			v = null
		}
		values = append(values, v)
	}
	return values
}

func TestTheNCEITutorial(t *testing.T) {
	input := storetest.Real(t, "tsdat", "arctic_ocean.sample_data.csv")
	expected := storetest.Real(t, "tsdat", "arctic_ocean.ncei_arctic_cruise_example.a1.20150112.000000.nc")
	d := newDesk(t, readFile(t, storetest.TestData("..", "docs", "examples", "ncei.yaml")))
	t.Setenv("OUT", "tables")
	d.imports(input, "55 rows")
	d.imports(input, "nothing has changed")
	table := storetest.Read(t, filepath.Join("tables", "arctic_ocean.sample_data.parquet"))
	if len(table.Columns) != 25 || d.state() != "no folder" {
		t.Errorf("the columns are %v", table.Columns)
	}
	for _, name := range table.Columns {
		got := table.Floats(name)
		for row := 0; row < len(got) && name == "time"; row++ {
			got[row] /= 1e9
		}
		if want := dumped(t, expected, name); !slices.EqualFunc(got, want, near) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

func TestRealNetCDF(t *testing.T) {
	for name, variable := range map[string]string{
		"sgpmetE13.b1.20190101.000000.cdf":                              "temp_mean",
		"arctic_ocean.ncei_arctic_cruise_example.a1.20150112.000000.nc": "wave_height",
	} {
		path := storetest.Real(t, "tsdat", name)
		want := dumped(t, path, variable)
		d := newDesk(t, "imports: [{name: n, table: out.parquet, time: {column: time}, variables: [{name: "+variable+"}]}]")
		d.imports(path)
		if got := storetest.Read(t, "out.parquet").Floats(variable); !slices.EqualFunc(got, want, near) {
			t.Errorf("%s is %v, want %v", variable, got, want)
		}
	}
}

func TestTheETDsOwnWorkbooks(t *testing.T) {
	review := storetest.Real(t, "etd_workbooks", "example_processor_metadata.xlsx")
	metadata := storetest.Real(t, "etd_workbooks", "example_supplier_metadata.xlsx")
	d := newDesk(t, "imports: [{name: Data supplier name, time: {column: t}, variables: [{name: Gasgebruik, column: v}]}]")
	d.rows("in/1.csv", "2023-07-01", "12:00=5 12:05=6")
	d.rows("in/ABCDEF.csv", "2023-07-01", "12:00=5 12:05=6")
	_, err := d.try("in", review, metadata)
	storetest.Must(t, err)
	d.wantIndex("2 1 DE BILT 100; 1 ABCDEF <nil> <nil>",
		data.HouseholdID, data.SupplierHouseholdID, data.Station, data.FloorArea)
}
