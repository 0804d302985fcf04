package importer_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer"
)

// content has the checksums of the mapped folder, less what is kept for an undo.
func (d *desk) content() map[string]string {
	sums := storetest.Checksums(d, "mapped", "*")
	maps.DeleteFunc(sums, func(name, _ string) bool { return strings.HasPrefix(name, ".etd/undo") })
	return sums
}

func (d *desk) undo(texts ...string) {
	d.Helper()
	withdrawal, err := importer.Undo(d.folders, false)
	storetest.Must(d, err)
	d.wantText(strings.Join(withdrawal.Summary(), "\n"), texts)
}

func (d *desk) remove(ids ...int64) {
	d.Helper()
	_, err := importer.Remove(d.folders, ids, false)
	storetest.Must(d, err)
}

func TestUndoTakesBackTheLastImportToTheByte(t *testing.T) {
	d, later := twoDeliveries(t)
	before := d.content()
	d.onConflict = importer.Replace
	d.write("pipeline.yaml", strings.Replace(homesOf("readings"), "column: t", "column: t, zone: UTC", 1))
	_, err := d.try(later, d.street("c.csv", "Vos 12:00=3 12:05=3.1"))
	storetest.Must(t, err)
	d.imports(later, "nothing has changed")
	after := d.state()

	_, err = importer.Undo(d.folders, true)
	if err != nil || d.state() != after {
		t.Errorf("a dry run changed the folder, or failed: %v", err)
	}
	d.undo("took back import i2", "recorded as i4")
	if got := storetest.Checksums(t, "mapped", "*"); !maps.Equal(got, before) {
		t.Errorf("the folder has %v, and had %v", got, before)
	}
	if _, err := importer.Undo(d.folders, false); !errors.Is(err, store.ErrNoUndo) {
		t.Errorf("a second undo gives %v", err)
	}
	records, err := importer.History(d.folders)
	storetest.Must(t, err)
	d.wantText(strings.Join(importer.HistoryLines(records), "\n"), []string{"2 extended; taken back by i4"})
}

func TestUndoTakesAwayAFolderThatTheImportMade(t *testing.T) {
	d, _ := twoDeliveries(t)
	d.undo()
	if d.state() != "no folder" {
		t.Errorf("it left %s", d.state())
	}

	d.folders = storetest.CopyCase(t, "reference")
	before := storetest.Checksums(t, d.folders.Mapped, "*")
	file := d.write("P1e.csv", "time,Import T1 kWh\n2023-07-01 12:00,5\n2023-07-01 12:15,6\n")
	_, err := importer.Run(t.Context(), importer.Options{Files: []string{file}, Folders: d.folders})
	storetest.Must(t, err)
	d.undo()
	if got := storetest.Checksums(t, d.folders.Mapped, "*"); !maps.Equal(got, before) {
		t.Errorf("another program's folder has %v, and had %v", got, before)
	}
}

func TestUndoRefusesAFolderThatHasChanged(t *testing.T) {
	for name, want := range map[string]string{
		"household_1_table.parquet": "has changed since",
		"household_9_table.parquet": "has changed since",
		"index.parquet":             "has changed since",
		".etd/undo.json":            "from a newer etd",
	} {
		d, later := twoDeliveries(t)
		d.onConflict = importer.Replace
		d.imports(later)
		d.write("mapped/"+name, `{"format": 99}`)
		before := d.state()
		_, err := importer.Undo(d.folders, false)
		if err == nil || !strings.Contains(err.Error(), want) || d.state() != before {
			t.Errorf("after a change of %s: %v", name, err)
		}
	}
}

func TestARemovedHomeIsGoneForGood(t *testing.T) {
	d := newDesk(t, homesOf("readings"))
	// Jansen is a copy of Bos, so that its readings outlive it.
	d.imports(d.street("a.csv", "Bos 12:00=1 12:05=1.1", "Jansen 12:00=1 12:05=1.1"))
	d.imports(d.street("b.csv", "Jansen 12:10=1.2 12:15=1.3"))
	d.write(d.folders.FinePath(2), "fine")
	d.write("mapped/.etd/household_2.json", "{}")
	d.write("decisions.txt", "exclude 2 withdrew\nscale 2 import-high by 2\n")
	d.remove(2)

	for name := range storetest.Checksums(t, "mapped", "*") {
		if strings.Contains(name, "household_2") || strings.Contains(name, "undo") {
			t.Errorf("%s is still there", name)
		}
	}
	d.wantIndex("1 Bos", data.HouseholdID, data.SupplierHouseholdID)
	d.imports(d.street("c.csv", "Vos 12:00=3 12:05=3.1"), "added 1 household: 3")
	index, err := dataset.ReadIndex(d.folders, "")
	storetest.Must(t, err)
	for _, h := range index.Households {
		if h.Status != data.Included || len(h.Corrections) > 0 || len(index.Warnings()) > 0 {
			t.Errorf("the decisions reach %+v, with the warnings %v", h, index.Warnings())
		}
	}
	d.remove(1, 3)
	d.imports("c.csv", "added 1 household: 4")
	if _, err := importer.Remove(d.folders, []int64{4, 2}, false); !strings.Contains(fmt.Sprint(err), "removed already") {
		t.Errorf("removing a home twice gives %v", err)
	}
}

func TestADecisionUnderAnEarlierNumberOutlivesItsHome(t *testing.T) {
	d := newDesk(t, homesOf("readings"))
	jansen := d.street("a.csv", "Jansen 12:00=1 12:05=1.1")
	d.imports(jansen)
	_, err := dataset.Decide(d.folders, dataset.Decision{Household: 1, Status: data.LeftOut})
	storetest.Must(t, err)
	storetest.Must(t, os.RemoveAll("mapped"))
	d.imports(d.street("b.csv", "Bos 12:00=5 12:05=5.1"))
	d.imports(jansen)
	d.remove(2)
	index, err := dataset.ReadIndex(d.folders, "")
	if err != nil || index.Households[0].Status != data.Included {
		t.Errorf("the index is %+v: %v", index, err)
	}
}
