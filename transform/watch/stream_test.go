package watch

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/notify"
	"github.com/etd-explorer/etd/transform/runs"
)

func (r *rig) receive(topic string, texts ...string) {
	whole, _ := sheet.SplitTelegrams(strings.Join(texts, ""))
	storetest.Must(r.T, r.stream.spool.add(topic, whole))
}

// wantAsBatch compares the first home with one import of all its telegrams.
func (r *rig) wantAsBatch(topic string, telegrams []string) {
	r.Helper()
	batch := store.Workspace(r.TempDir())
	log := filepath.Join(r.TempDir(), "log.txt")
	storetest.Must(r.T, os.WriteFile(log, []byte(strings.Join(telegrams, "")), 0o666))
	options := importer.Options{Files: []string{log}, Folders: batch, Answers: importer.Answers{Home: topic}}
	_, err := importer.Run(r.Context(), options)
	storetest.Must(r.T, err)
	want := storetest.Checksums(r.T, batch.Mapped, "*.parquet")
	got := storetest.Checksums(r.T, r.folders().Mapped, "*.parquet")
	if len(want) == 3 && maps.Equal(got, want) {
		return
	}
	r.Errorf("the stream gives %v, and the batch %v\n%v", got, want, r.setAside())
	for name := range want {
		storetest.CompareFiles(r.T, filepath.Join(batch.Mapped, name), filepath.Join(r.folders().Mapped, name))
	}
}

func TestAStreamGivesTheFilesOfABatchWhereverItIsCut(t *testing.T) {
	for seed, apart := range []time.Duration{10 * time.Second, 7 * time.Second, time.Minute} {
		t.Run(fmt.Sprint(apart), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			all := storetest.Telegrams(uint64(seed), monday.Add(time.Duration(seed)*101*time.Second), apart, 900)
			for range 2 { // holes of up to half an hour
				from := 10 + random.IntN(len(all)-300)
				all = slices.Delete(all, from, from+random.IntN(int(30*time.Minute/apart)))
			}
			r := newRig(t, "")
			for next := 0; next < len(all); {
				end := min(next+1+random.IntN(2)*random.IntN(120), len(all))
				repeats := min(random.IntN(3), next)
				r.receive("../dsmr/Anna/raw", all[next-repeats:end]...)
				if random.IntN(4) == 0 {
					r.restart()
				}
				r.flush(t.Context())
				next = end
			}
			r.wantAsBatch("../dsmr/Anna/raw", all)

			b, err := r.stream.spool.read("../dsmr/Anna/raw")
			storetest.Must(t, err)
			if most := tailTelegrams + int(tailTime/apart); len(b.all()) > most {
				t.Errorf("the spool keeps %d telegrams, want %d at most", len(b.all()), most)
			}
		})
	}
}

func TestALogThatGrowsInTheInboxGivesTheFilesOfABatch(t *testing.T) {
	all := storetest.Telegrams(1, monday, 10*time.Second, 200)
	r := newRig(t, "")
	for _, count := range []int{35, 40, 130, 200} {
		r.deliver("anna.txt", strings.Join(all[:count], ""))
	}
	r.wantAsBatch("anna", all)
}

func TestLateTelegramsFillTheirHoleAndAReplayChangesNothing(t *testing.T) {
	all := storetest.Telegrams(1, monday, 10*time.Second, 900)
	r := newRig(t, "")
	for _, part := range [][]string{all[:100], all[300:], all[100:300], all[:45], all[45:700]} {
		r.receive("p1", part...)
		r.flush(t.Context())
	}
	r.wantAsBatch("p1", all)
}

func TestAKillBetweenAnImportAndItsNoteCountsNothingTwice(t *testing.T) {
	all := storetest.Telegrams(1, monday, 10*time.Second, 400)
	r := newRig(t, "")
	r.receive("p1", all[:200]...)
	r.flush(t.Context())
	r.receive("p1", all[200:300]...)
	path := r.stream.spool.pathOf("p1")
	before, err := os.ReadFile(path)
	storetest.Must(t, err)
	r.flush(t.Context())

	torn := all[300][:150]
	storetest.Must(t, os.WriteFile(path, append(before, torn...), 0o666))
	r.restart()
	r.receive("p1", all[300:]...)
	r.flush(t.Context())
	r.wantAsBatch("p1", all)
}

func TestTopicsAreHomesAndTwoMetersOnOneAreSetAside(t *testing.T) {
	one := storetest.Telegrams(1, monday, 10*time.Second, 60)
	other := storetest.Telegrams(2, monday.Add(time.Second), 10*time.Second, 60)
	r := newRig(t, "")
	r.receive("dsmr/anna", one...)
	r.receive("dsmr/Anna", other...)
	r.receive("dsmr/raw", slices.Concat(one, other)...)
	r.flush(t.Context())
	r.pass(0)
	r.wantOutputRows(2 * 4) // 09:00 to 09:15
	r.wantTold(notify.SetAside, 1)
	aside := r.setAside()[0]
	kept, err := os.ReadFile(aside.File)
	storetest.Must(t, err)
	if strings.Count(string(kept), "!") != 120 || !strings.Contains(aside.Reason, "dsmr/raw: several meters") {
		t.Errorf("%v has %d bytes", aside, len(kept))
	}
}

func TestOnlyTheRecordsOfTelegramsAreDeleted(t *testing.T) {
	all := storetest.Telegrams(1, monday, 10*time.Second, 30)
	r := newRig(t, "")
	r.deliver("anna.csv", readings(12))
	r.receive("p1", all[:15]...)
	r.flush(t.Context())
	r.memory.Records = append(r.memory.Records, make([]ownRecord, keptRecords-1)...)
	r.receive("p1", all[15:]...)
	r.flush(t.Context())
	var left []string
	storetest.Must(t, runs.Imports.Newest(r.folders(), func(record *runs.Record) bool {
		left = append(left, record.ID())
		return true
	}))
	if !slices.Equal(left, []string{"i3", "i1"}) {
		t.Errorf("the records are %v", left)
	}
}

func TestACopyOfAWorkspaceGetsItsOwnSession(t *testing.T) {
	var first session
	first.claim(t.TempDir())
	copied := first
	copied.claim(t.TempDir())
	moved := first
	storetest.Must(t, os.Remove(first.Folder))
	moved.claim(t.TempDir())
	if copied.ClientID == first.ClientID || moved.ClientID != first.ClientID {
		t.Errorf("%v has the copy %v, and moves to %v", first, copied, moved)
	}
}
