package importer_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/runs"
)

// ofJansen has a resident's name wherever one can be.
const ofJansen = "id,t,v\nJansen,2023-07-01 12:00,5\nJansen,2023-07-01 12:05,6\nJansen,2023-07-01 12:05,6\n,Total,1\n"

// record reads one of the desk's, and checks that it names no one.
func (d *desk) record(number int) *runs.Record {
	d.Helper()
	text := readFile(d.T, fmt.Sprintf("aggregate/.etd/runs/i%d.json", number))
	if strings.Contains(strings.ToLower(text), "jansen") {
		d.Errorf("the record names a resident:\n%s", text)
	}
	var record runs.Record
	storetest.Must(d, json.Unmarshal([]byte(text), &record))
	return &record
}

func TestAnImportLeavesARecord(t *testing.T) {
	d := newDesk(t, byColumn)
	d.answers = map[string]string{importer.SupplierFlag: "Jansen BV", importer.ProjectFlag: "Jansenstraat"}
	d.write("Jansen/read me.pdf", "")
	d.write("Jansen/Jansen.csv", ofJansen)
	d.imports("Jansen", "recorded as i1")

	record := d.record(1)
	if record.Command != "import" || record.Outcome != runs.Done || len(record.Seconds) == 0 {
		t.Errorf("the record is %+v", record)
	}
	// This is what sha256sum prints for the file.
	const sum = "db7b7f868396917d7e623c6eda31c85a83214516c1a59db378948df25056e7d7"
	if got := record.Inputs["file 1"]; len(record.Inputs) != 1 || got == "" || !strings.HasPrefix(sum, got) {
		t.Errorf("the inputs are %v", record.Inputs)
	}
	for name, want := range map[string]float64{"rows": 4, "rows_dropped": 2, "values_imported": 2, "homes_added": 1} {
		if record.Metrics[name] != want {
			t.Errorf("%s is %v, want %v", name, record.Metrics[name], want)
		}
	}

	d.refuses(d.write("Jansen.csv", strings.ReplaceAll(ofJansen, ",6", ",6.5")), "is 6.5, and was 6")
	if record := d.record(2); record.Outcome != runs.Failed || !strings.Contains(record.Error, "--on-conflict") {
		t.Errorf("the record of a conflict is %+v", record)
	}
	d.refuses(d.write("Jansen.csv", ofJansen+"a,2023-07-01 12:10,Jansen\n"), `"Jansen" is not a number`)
	d.record(3)
}

func TestWhatLeavesNoRecord(t *testing.T) {
	d := newDesk(t, byColumn)
	d.refuses("missing.csv", "missing.csv")
	file := d.write("a.csv", "time,Import T1 kWh\n2023-07-01 12:00,5\n2023-07-01 12:15,6\n")
	_, err := importer.Run(t.Context(), importer.Options{Files: []string{file}, Folders: d.folders, DryRun: true})
	storetest.Must(t, err)
	if _, err := os.Stat("aggregate"); err == nil {
		t.Error("a dry run, or a failure before there was a workspace, made the aggregate folder")
	}
}

func TestAnImportStandsWithoutItsRecord(t *testing.T) {
	d := newDesk(t, byColumn)
	d.write("aggregate", "a file is in the folder's way")
	d.imports(d.write("a.csv", ofJansen), "added 1 household", "could not be recorded")
	d.has("Gasgebruik", "12:00", 5, 6)
}
