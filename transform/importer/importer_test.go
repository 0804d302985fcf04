package importer_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
)

func TestAgainLaterAndInConflict(t *testing.T) {
	d := newDesk(t, oneMeter("", ""))
	first := d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6")
	d.imports(first, "added 1 household")
	before := d.state()
	d.imports(first, "2 values had been imported before", "nothing has changed")
	if d.state() != before {
		t.Error("the same file changed the folder")
	}
	d.imports(d.rows("b.csv", "2023-07-01", "12:10=6.5 12:15=7"), "extended 1 household", "2 values of "+high+": 1 kWh")
	d.imports(d.rows("b.csv", "2023-07-01", "11:50=4 11:55=4.25"))
	d.has(highDiff, "11:50", 0, 0.25, 0.75, 1, 0.5, 0.5)

	other := d.rows("c.csv", "2023-07-01", "12:15=7.25 12:20=8")
	d.refuses(other, "household 1", "12:15", "is 7.25, and was 7")
	d.onConflict = importer.Keep
	d.imports(other, "dropped 1 value in conflict with an earlier import")
	d.has(high, "11:50", 4, 4.25, 5, 6, 6.5, 7, 8)
	d.onConflict = importer.Replace
	d.imports(other, "changed 1 value in the place of an earlier import's")
	d.has(high, "11:50", 4, 4.25, 5, 6, 6.5, 7.25, 8)
}

func (d *desk) index(columns ...string) (rows []string) {
	table := storetest.Read(d, d.folders.IndexPath())
	for row := range table.Rows {
		var cells []any
		for _, name := range columns {
			cells = append(cells, table.Cells[name][row])
		}
		rows = append(rows, strings.TrimSpace(fmt.Sprintln(cells...)))
	}
	return rows
}

func (d *desk) wantIndex(want string, columns ...string) {
	d.Helper()
	if got := strings.Join(d.index(columns...), "; "); got != want {
		d.Errorf("the index has %s, want %s", got, want)
	}
}

func TestShapesGiveTheSameHomes(t *testing.T) {
	const start = "imports:\n- name: s\n  time: {column: t}\n  "
	variables := func(electricity, gas string) string {
		return fmt.Sprintf("\n  variables: [{name: %s, %s}, {name: Gasgebruik, %s}]", high, electricity, gas)
	}
	for name, c := range map[string]struct {
		config string
		files  map[string]string
	}{
		"a file per home": {
			config: `home: {path: 'home_(\w+)\.csv'}` + "\n  triggers: [^in/]" + variables("column: v", "column: g"),
			files: map[string]string{
				"in/home_a.csv": "t,v,g\n2023-07-01 12:00,1,7\n2023-07-01 12:05,2,7.5\n",
				"in/home_b.csv": "g,t,v\n9,2023-07-01 12:00,3\n9,2023-07-01 12:05,3.5\n",
				".hidden":       "x",
			},
		},
		"a column per home": {
			config: `home: {columns: '^(\w) '}` + variables("column: '{home} v'", "column: '{home} g'"),
			files: map[string]string{
				"in/all.csv": "t,a v,a g,b v,b g\n2023-07-01 12:00,1,7,3,9\n2023-07-01 12:05,2,7.5,3.5,9\n",
			},
		},
		"a row per register": {
			config: "home: {column: id}" + variables("column: x, when: {r: E}", "column: x, when: {r: [G, gas]}"),
			files: map[string]string{"in/all.csv": `id,t,r,x
a,2023-07-01 12:00,E,1
b,2023-07-01 12:00,E,3
a,2023-07-01 12:00,G,7
b,2023-07-01 12:00,G,9
A,2023-07-01 12:05,e,2
b,2023-07-01 12:05,E,3.5
a,2023-07-01 12:05,Gas,7.5
b,2023-07-01 12:05,G,9
b,2023-07-01 12:05,water,1
`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, start+c.config)
			for name, content := range c.files {
				d.write(name, content)
			}
			d.imports("in", "added 2 households")
			d.wantIndex("1 a 1 true; 2 b 1 true", data.HouseholdID, data.SupplierHouseholdID, data.ProjectID, data.Include)
			d.has("Gasgebruik", "12:00", 7, 7.5)
			if got := d.table(2).Floats(highDiff); !slices.Equal(got, []float64{0, 0.5}) {
				t.Errorf("household 2 has %v", got)
			}
			for _, m := range slices.DeleteFunc(data.Meters(), data.Meter.IsOptional) {
				columns := d.table(1).Columns
				if !slices.Contains(columns, m.String()) || !slices.Contains(columns, m.Diff()) {
					t.Errorf("etdtransform needs %v and its Diff", m)
				}
			}
		})
	}
}

func (d *desk) workbook(name string, rows ...[]any) string {
	book := excelize.NewFile()
	for i, row := range rows {
		storetest.Must(d, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	storetest.Must(d, book.SaveAs(name))
	return name
}

func TestIDsStayAndWorkbooksMerge(t *testing.T) {
	d := newDesk(t, strings.Replace(oneMeter("", ""), "home: {name: h}", "", 1))
	d.imports(d.rows("m 2023-07-01.csv", "2023-07-01", "12:00=5 12:05=6"))
	d.imports(d.rows("b.csv", "2023-07-01", "12:00=5 12:15=6"))
	d.imports(d.rows("m 2023-07-02.csv", "2023-07-01", "12:10=7 12:15=8"), "extended 1 household: 1")
	// A project has one step.
	d.wantIndex("1 m 1; 2 b 2", data.HouseholdID, data.SupplierHouseholdID, data.ProjectID)
	meta := d.workbook("meta.xlsx", []any{"Our homes"}, []any{"HuisId", "Oppervlakte"},
		[]any{"b", 85.5}, []any{"nobody", 1})
	d.imports(meta, "1 row about a home that has no data yet")
	d.imports(d.workbook("review.xlsx", []any{"HuisIdBSV", "Meenemen", "Notities"}, []any{1, "nee", "empty house"}))
	d.imports("b.csv", "nothing has changed")
	d.wantIndex("1 false <nil> empty house; 2 true 85.5 <nil>", data.HouseholdID, data.Include, data.FloorArea, data.Notes)
	d.refuses(d.workbook("meta.xlsx", []any{"HuisId", "Oppervlakte"}, []any{"b", 90}),
		`line 2: Oppervlakte is "90", and was "85.5"`)
	d.refuses(d.workbook("review.xlsx", []any{"HuisIdBSV", "HuisIdLeverancier", "Meenemen"}, []any{1, "b", 1}),
		"ids never change")
}

func TestExtendingAnotherProgramsFolder(t *testing.T) {
	folders := storetest.CopyCase(t, "reference")
	d := newDesk(t, "folders: {mapped: '"+folders.Mapped+"'}\n"+oneMeter("", ""))
	before := storetest.Checksums(t, folders.Mapped, "household*")
	old := storetest.Read(t, folders.IndexPath())
	report := d.imports(d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6"))
	now := storetest.Read(t, folders.IndexPath())
	for _, name := range old.Columns {
		if !slices.Equal(now.Cells[name][:old.Rows], old.Cells[name]) {
			t.Errorf("the index's %s changed", name)
		}
	}
	after := storetest.Checksums(t, folders.Mapped, "household*")
	if len(after) != len(before)+1 || float64(report.Added[0]) != slices.Max(old.Floats(data.HouseholdID))+1 {
		t.Errorf("added %v, and there are %d tables", report.Added, len(after))
	}
}

func zipOf(t *testing.T, members ...string) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for i := 0; i < len(members); i += 2 {
		w, err := archive.Create(members[i])
		storetest.Must(t, err)
		_, err = w.Write([]byte(members[i+1]))
		storetest.Must(t, err)
	}
	storetest.Must(t, archive.Close())
	return content.String()
}

func tarOf(t *testing.T, header tar.Header, text string) string {
	var content bytes.Buffer
	packed := gzip.NewWriter(&content)
	archive := tar.NewWriter(packed)
	header.Size = int64(len(text))
	errHeader := archive.WriteHeader(&header)
	_, err := archive.Write([]byte(text))
	storetest.Must(t, errors.Join(errHeader, err, archive.Close(), packed.Close()))
	return content.String()
}

func TestEveryReaderGivesTheSame(t *testing.T) {
	const text = "t,v\n2023-06-01 00:00,5\n2023-06-01 00:05,6.5\n"
	for name, write := range map[string]func(d *desk, name string){
		"a.csv.zip": func(d *desk, name string) {
			d.write(name, zipOf(t, "x/a.csv", text, "__MACOSX/._a.csv", "\x00", "read me.pdf", ""))
		},
		"a.tar.gz": func(d *desk, name string) {
			d.write(name, tarOf(t, tar.Header{Name: "./b.zip"}, zipOf(t, "a.csv", text)))
		},
		"a.xlsx": func(d *desk, name string) {
			first := storetest.Start.Time()
			second := first.Add(data.BaseStep)
			d.workbook(name, nil, []any{"t", "v"}, []any{first, 5}, []any{second, "6,5"}, []any{"Total", 11.5})
		},
		"a.parquet": func(d *desk, name string) {
			stamps := store.NamedColumn{Name: "t", Column: storetest.Minutes(0, 5).Column}
			storetest.Write(d, name, stamps, storetest.Floats("v", 5, 6.5))
		},
		"a.nc": func(d *desk, name string) {
			content, err := os.ReadFile(storetest.TestData("netcdf", "packed.nc"))
			storetest.Must(d, err)
			d.write(name, string(content))
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, oneMeter("", ""))
			write(d, name)
			d.imports(name)
			d.has(high, "2023-06-01 00:00", 5, 6.5)
		})
	}
}

func TestParquetWithATimeOfDay(t *testing.T) {
	file := storetest.TestData("timeofday", "duckdb.parquet")
	d := newDesk(t, oneMeter("time_of_day: clock", ""))
	d.imports(file)
	d.has(high, "2023-06-01 23:50", 5, 6.5, 7)
}

func TestBadFiles(t *testing.T) {
	d := newDesk(t, oneMeter("", ""))
	const good = "t,v\n2023-06-01 00:00,5\n2023-06-01 00:05,6\n"
	link := tar.Header{Name: "a.csv", Typeflag: tar.TypeSymlink, Linkname: "pipeline.yaml"}
	for _, c := range [][3]string{
		{"a.csv", good + "2023-06-01 00:10,six\n", `a.csv: line 4, column "v": "six" is not a number`},
		{"a.csv", good + "2023-06-31 00:10,7\n", `line 4, column "t"`},
		{"a.csv", good + "2023-06-01 00:10,7,5\n", "line 4 has 3 cells"},
		{"a.csv", "t,v\n01/02/2023 00:00,5\n01/02/2023 00:05,6\n", "day or its month first"},
		{"a.csv", "t,w\n2023-06-01 00:00,5\n", `nothing is called "v"`},
		{"a.csv", "t,v,v\n2023-06-01 00:00,5,6\n", `both called "v"`},
		{"a.csv", "t,v\n", "no rows"},
		{"a.csv", "", "it is empty"},
		{"a.csv", "t,v\n1900-01-01 00:00,1\n2199-01-01 00:00,2\n2100-01-01 00:00,2\n", "limit"},
		{"a.xlsx", good, "cannot be read as an .xlsx workbook"},
		{"a.nc", good, "not a NetCDF file"},
		{"a.pdf", good, "etd reads files that end in"},
		{"a.zip", zipOf(t, "../a.csv", good), "leaves the archive"},
		{"a.zip", zipOf(t, `C:\a.csv`, good), "leaves the archive"},
		{"a.tgz", tarOf(t, tar.Header{Name: "/etc/a.csv"}, good), "leaves the archive"},
		{"a.tgz", tarOf(t, link, ""), "is a link"},
		{"a.zip", zipOf(t, "a.csv", strings.Repeat("\n", 90<<20)), "unpacks to over 200 times"},
		{"a.zip", zipOf(t, "b.zip", zipOf(t, "c.zip", zipOf(t, "d.zip", zipOf(t, "a.csv", good)))), "nest over 3 deep"},
	} {
		d.refuses(d.write(c[0], c[1]), c[2])
	}
	d.refuses(steady(d, 100, func(row int, _ float64) float64 { return float64(row%3) / 10 }), "set values: energy")
	d.refuses(steady(d, 100, func(_ int, v float64) float64 { return v * 1000 }), "check its input_units")
	t.Setenv("PATH", "")
	d.refuses(d.write("a.nc", "\x89HDF\r\n\x1a\n"), "NetCDF-4", "nccopy")
}

func TestOneBadFileStopsAll(t *testing.T) {
	d := newDesk(t, oneMeter("", ""))
	d.rows("in/a.csv", "2023-07-01", "12:00=5 12:05=6")
	d.rows("in/b.csv", "2023-07-01", "12:10=x")
	d.rows("in/c.csv", "2023-07-01", "12:15=y")
	d.refuses("in", "in/b.csv: line 2", "in/c.csv: line 2")
}

func TestDryRunAndCancelWriteNothing(t *testing.T) {
	d := newDesk(t, "")
	file := d.write("P1e.csv", "time,Import T1 kWh\n2023-07-01 12:00,5\n2023-07-01 12:15,6\n")
	options := importer.Options{Files: []string{file}, Folders: d.folders, DryRun: true}
	report, err := importer.Run(t.Context(), options)
	if err != nil || len(report.Added) != 1 || d.state() != "no folder" {
		t.Errorf("a dry run gave %v and %v", report, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	options.DryRun = false
	options.OnProgress = func(p transform.Progress) {
		if p.Fraction == 1 {
			cancel()
		}
	}
	if _, err := importer.Run(ctx, options); !errors.Is(err, context.Canceled) || d.state() != "no folder" {
		t.Errorf("a cancelled import gave %v", err)
	}
}

func TestRowsOnDiskGiveTheSame(t *testing.T) {
	var states []string
	for _, budget := range []int{1 << 30, 1} {
		importer.SetSpoolBytes(t, budget)
		d := newDesk(t, oneMeter("", ""))
		d.imports(steady(d, 100_000, func(_ int, v float64) float64 { return v }), "100,000 values", "9999.9 kWh")
		states = append(states, fmt.Sprint(storetest.Checksums(t, "mapped", "*.parquet")))
	}
	if states[0] != states[1] {
		t.Error("the folders differ")
	}
}

func TestQualityControlOfAHome(t *testing.T) {
	d := newDesk(t, `imports:
- name: s
  time: {column: t}
  variables: [{name: CO2, column: v, attrs: {valid_max: 5000}}]
  quality:
    quality_management:
    - name: Too high
      checker: {classname: tsdat.qc.checkers.CheckValidMax}
      handlers:
      - {classname: RecordQualityResults, parameters: {bit: 10, assessment: Bad, meaning: over the range}}
      - LinearInterp
      apply_to: [DATA_VARS]
    - {name: Steep, checker: {class: CheckWarnDelta, params: {bound: 150}}, handlers: [RecordQualityResults]}
`)
	d.imports(d.rows("a.csv", "2023-07-01", "12:00=400 12:05=9999 12:10=600 12:15=900"),
		"changed 1 value removed or replaced by Too high", "flagged 1 value by Steep")
	d.has("CO2", "12:00", 400, 500, 600, 900)
	d.has("qc_CO2", "12:00", 0, 1, 0, 2)
	d.has("raw_CO2", "12:00", 400, 9999, 600, 900)
	// The file is compared with what was delivered, and not with what the rules made of it.
	d.imports("a.csv", "nothing has changed")
}

func TestInterpolationIsCountedAndPaddingIsNotMissing(t *testing.T) {
	const managers = "{name: Holes, checker: CheckMissing, handlers: [LinearInterp]}, " +
		"{checker: CheckMissing, handlers: [FailPipeline]}"
	d := newDesk(t, oneMeter("", "values: energy", "quality: {managers: ["+managers+"]}"))
	d.imports(d.rows("a.csv", "2023-07-01", "12:15=1 12:30= 12:45=2"),
		"changed 1 value removed or replaced by Holes; 1.5 kWh more", "3 values of "+high+": 4.5 kWh")
}

func TestSignsTellRegistersApart(t *testing.T) {
	d := newDesk(t, `imports:
- name: s
  time: {column: t}
  variables:
  - {name: ElektriciteitNetgebruikHoog, column: v, when: {r: A+}}
  - {name: ElektriciteitTerugleveringHoog, column: v, when: {r: A-}}
`)
	const text = `t,r,v
2023-07-01 12:00,A+,1
2023-07-01 12:00,A-,5
2023-07-01 12:05,A+,2
2023-07-01 12:05,A-,5
Total 2023,,13
`
	d.imports(d.write("a.csv", text), "1 row without a time")
	d.has(high, "12:00", 1, 2)
}

func TestAWorkbooksCellsKeepTheirType(t *testing.T) {
	day := storetest.Start.Time()
	d := newDesk(t, oneMeter(`time_of_day: h, format: "%d|%m|%Y %H"`, "values: energy", `decimal: ","`))
	d.imports(d.workbook("a.xlsx", []any{"t", "h", "v"},
		[]any{day, 1, 1.234}, []any{day, 2, "0,5"}, []any{"01|06|2023", 3, 2}))
	d.has(highDiff, "2023-06-01 00:00", 0, 1.234, 0.5, 2)

	d = newDesk(t, oneMeter("", "values: energy, input_units: Wh"))
	d.refuses(d.workbook("a.xlsx", []any{"t", "v"}, []any{"2023-06-01 01:00", "1.200"}, []any{"2023-06-01 02:00", "40"}),
		"decimals or thousands")
	d.refuses(d.write("a.csv", "t;v\n2023-06-01 01:00;1.200\n2023-06-01 02:00;2.000\n"), "decimals or thousands")
}

const byColumn = "imports: [{name: s, time: {column: t}, home: {column: id}, " +
	"variables: [{name: Gasgebruik, column: v}]}]\n"

func TestHomesWithoutValuesCount(t *testing.T) {
	d := newDesk(t, byColumn+"assertions: homes_with_values >= 90")
	text := "id,t,v\na,2023-07-01 12:00,\nb,2023-07-01 12:00,1\nb,2023-07-01 12:05,1.1\nb,2023-07-01 12:10,1.2\n"
	d.imports(d.write("a.csv", text), "added 2 households", "found no values of 1 household: 1")
	file, _ := pipeline.Open(".")
	options, _ := file.Options("")
	_, err := transform.Run(t.Context(), options)
	if err == nil || !strings.Contains(err.Error(), "homes_with_values is 50") {
		t.Errorf("the run gave %v", err)
	}
	d.imports(d.write("b.csv", "id,t,v\na,2023-07-01 12:00,1\na,2023-07-01 13:00,2\n"), "extended 1 household")
	d.wantIndex("a 2; b 1", data.SupplierHouseholdID, data.ProjectID)
	d.refuses(d.write("c.csv", "id,t,v\nZo\xeb,2023-07-01 12:00,1\n"), "line 2", "not UTF-8")
}

func TestAWorkbookPlacesItsOwnHomes(t *testing.T) {
	d := newDesk(t, byColumn)
	d.write("in/a.csv", "id,t,v\na,2023-07-01 12:00,1\nb,2023-07-01 12:00,1\nc,2023-07-01 12:00,1\n")
	d.write("in/read me.txt", "Dear reader, here are three homes.")
	d.workbook("in/meta.xlsx", []any{"HuisId", "ProjectId"}, []any{"a", "north"}, []any{"b", "south"})
	d.imports("in", "passed over in/read me.txt")
	d.wantIndex("north 1; south 2; s 3", data.SupplierProjectID, data.ProjectID)
	d.imports(d.workbook("later.xlsx", []any{"HuisId", "ProjectId"}, []any{"c", "north"}))
	d.refuses(d.workbook("later.xlsx", []any{"HuisId", "ProjectId"}, []any{"c", "south"}),
		`is "south", and was "north"`)
	d.imports(d.workbook("other.xlsx", []any{"HuisId", "Dataleverancier", "Meenemen"}, []any{"a", "another", 0}),
		"nothing has changed")
	d.wantIndex("1 true; 2 true; 1 true", data.ProjectID, data.Include)
}

func TestFileNamesAsHomes(t *testing.T) {
	d := newDesk(t, strings.Replace(oneMeter("", ""), "home: {name: h}", "", 1))
	for _, name := range []string{
		"two/anna/P1e.csv", "two/bob/P1e.csv",
		"one/2023/P1e-2023-7-01-2023-8-01.csv", "one/2024/P1e (1).csv",
		"one/meter_1019990105.csv", "one/meter_20231935.csv",
	} {
		d.rows(name, "2023-07-01", "12:00=5 12:05=6")
	}
	d.refuses("two", `home "P1e", as does that of a file in two/anna`)
	d.imports("one")
	d.wantIndex("P1e; meter_1019990105; meter_20231935", data.SupplierHouseholdID)
}
