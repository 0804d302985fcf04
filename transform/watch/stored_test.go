package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/notify"
)

// storedRig is a copy of a workspace whose watch was killed. It has not been started again.
func storedRig(t *testing.T) *rig {
	r := &rig{T: t, dir: t.TempDir()}
	storetest.Must(t, os.CopyFS(r.dir, os.DirFS(storetest.TestData("workspaces", "7"))))
	return r
}

func TestAStoredWatchGoesOnWhereItWasKilled(t *testing.T) {
	r := storedRig(t)
	status, err := ReadStatus(store.Workspace(r.dir))
	storetest.Must(t, err)
	if status.IsRunning || len(status.SetAside) != 1 || status.SetAside[0].File != "notes.csv" {
		t.Errorf("the status is %+v", status)
	}

	r.restart()
	r.wantTold(notify.SetAside, 1)
	if len(r.outbox.Standing(notify.SetAside)) != 1 || len(r.memory.Heard) != 3 || !r.memory.KnowsFaults {
		t.Errorf("%v stands, and the memory is %+v", r.outbox.Standing(notify.SetAside), r.memory)
	}

	// The spool has the first two of these, which were too few to start a home.
	all := storetest.Telegrams(1, monday, 10*time.Second, 60)
	r.receive("dsmr/anna/raw", all[2:]...)
	r.flush(t.Context())
	fine := storetest.Read(t, r.folders().FinePath(4))
	if rows := len(fine.Floats("ElektriciteitNetgebruikHoog")); rows != len(all) {
		t.Errorf("the home has %d of its %d telegrams", rows, len(all))
	}
}

// Whatever one of the watch's files says, the watch either names that file or goes on to import.
func FuzzStoredFiles(f *testing.F) {
	names := []string{memoryName, outboxName, filepath.Join("spool", fileNameOf("dsmr/anna/raw"))}
	for which, name := range names {
		content, err := os.ReadFile(storetest.TestData("workspaces", "7", ".mapped-watch", name))
		storetest.Must(f, err)
		f.Add(uint8(which), content)
	}
	f.Add(uint8(0), []byte(`{"files": null, "heard": null}`))
	f.Add(uint8(0), []byte(`{"files": {"notes.csv": null}}`))
	f.Add(uint8(1), []byte(`{"standing": null}`))
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		name := names[int(which)%len(names)]
		r := newRig(t, "")
		storetest.Must(t, os.WriteFile(filepath.Join(r.folder, name), content, 0o666))
		if err := r.open(); err != nil {
			if !strings.Contains(err.Error(), name) {
				t.Errorf("%q does not name %s", err, name)
			}
			return
		}
		r.write("inbox/notes.csv", "no,readings\n")
		r.deliver("bert.csv", readings(12))
		if taken := r.memory.Files["bert.csv"]; taken == nil || taken.Reason != "" {
			t.Errorf("the file was not imported: %v", r.lines)
		}
	})
}
