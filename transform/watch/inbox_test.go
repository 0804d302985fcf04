package watch

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/notify"
)

func TestABadFileAmongGoodOnesIsSetAsideUntilItIsCorrected(t *testing.T) {
	r := newRig(t, "")
	r.write("inbox/anna.csv", readings(24))
	r.write("inbox/bert.csv", "a,b\n1,2\n")
	r.write("inbox/carla.csv", readings(12))
	before := storetest.Checksums(t, r.Inbox, "*")
	r.pass(settleTime)
	r.wantOutputRows(36)
	aside := r.setAside()
	if len(aside) != 1 || aside[0].File != "bert.csv" || !strings.Contains(aside[0].Reason, "fits") {
		t.Errorf("set aside: %v", aside)
	}
	if !maps.Equal(before, storetest.Checksums(t, r.Inbox, "*")) {
		t.Error("the inbox has changed")
	}

	r.restart()
	r.pass(settleTime)
	r.wantTold(notify.SetAside, 1)
	if text := r.told(notify.SetAside)[0].Text; strings.Contains(text, "bert") {
		t.Errorf("a file's name goes out in %q", text)
	}

	r.deliver("bert.csv", readings(6))
	r.wantOutputRows(42)
	if aside := r.setAside(); aside != nil {
		t.Errorf("still set aside: %v", aside)
	}
	r.deliver("bert.csv", "a,b\n1,2\n")
	r.wantTold(notify.SetAside, 2)
}

func TestAFileIsTriedAgainWhenThePipelineFileDescribesIt(t *testing.T) {
	r := newRig(t, "")
	r.deliver("anna.csv", strings.Replace(readings(12), "ReadingDate,ElektriciteitNetgebruikHoog", "at,used", 1))
	r.wantOutputRows(0)
	r.configure("imports: [{name: mine, time: {column: at}, variables: [{name: Gasgebruik, column: used}]}]")
	r.pass(settleTime)
	r.wantOutputRows(12)
}

func TestUnfinishedFilesWait(t *testing.T) {
	whole := readings(12)
	var archive bytes.Buffer
	zipper := zip.NewWriter(&archive)
	member, err := zipper.Create("bert.csv")
	storetest.Must(t, err)
	_, err = member.Write([]byte(whole))
	storetest.Must(t, err)
	storetest.Must(t, zipper.Close())

	r := newRig(t, "")
	r.write("inbox/anna.csv", whole[:len(whole)-6]) // 5000.57 is 50 so far
	r.write("inbox/b.zip", archive.String()[:archive.Len()/2])
	r.write("inbox/empty.csv", "")
	for _, name := range []string{"carla.csv.part", ".carla.csv.Xy12", "~$carla.xlsx", "carla.CSV.crdownload"} {
		r.write("inbox/"+name, whole)
	}
	r.pass(patience / 2)
	r.wantOutputRows(0)
	r.wantTold(notify.SetAside, 0)

	r.write("inbox/anna.csv", strings.TrimSpace(whole))
	r.write("inbox/b.zip", archive.String())
	r.pass(0)
	r.wantOutputRows(0)
	r.pass(settleTime + gatherTime)
	r.wantOutputRows(0) // a copy that has paused so long may pause again
	r.pass(patience * 3 / 4)
	r.wantOutputRows(24)
	if aside := r.setAside(); len(aside) != 1 || aside[0].File != "empty.csv" {
		t.Errorf("set aside: %v", aside)
	}
}

func TestAFileWaitsForItsWriter(t *testing.T) {
	r := newRig(t, "")
	file, err := os.Create(filepath.Join(r.Inbox, "anna.csv"))
	storetest.Must(t, err)
	defer file.Close()
	_, err = file.WriteString(readings(12))
	storetest.Must(t, err)
	if runtime.GOOS == "linux" && isOpenForWriting(file.Name()) { // not every file system tells
		r.pass(settleTime)
		r.wantOutputRows(0)
	}
	storetest.Must(t, file.Close())
	r.pass(settleTime)
	r.wantOutputRows(12)
}

func TestALockIsWaitedOut(t *testing.T) {
	r := newRig(t, "")
	r.deliver("anna.csv", readings(12))
	importing, err := store.StageFolder(r.folders().Mapped)
	storetest.Must(t, err)
	running, err := r.folders().Stage()
	storetest.Must(t, err)

	r.deliver("anna.csv", readings(24))
	r.pass(0)
	importing.Close()
	r.pass(0)
	r.wantOutputRows(12)
	running.Close()
	r.pass(0)
	r.wantOutputRows(24)
	for _, event := range []notify.Event{notify.SetAside, notify.RunFailed, notify.ImportFailed} {
		r.wantTold(event, 0)
	}
	if records, _ := os.ReadDir(r.folders().SideFolder("runs")); len(records) != 4 {
		t.Errorf("two imports and two runs have left %v", records)
	}
}
