package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/notify"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// monday is an hour of the high tariff.
var monday = time.Date(2024, time.January, 8, 9, 1, 3, 0, time.UTC)

// rig is a watch whose rounds the test takes one at a time. Nothing delivers its notifications.
type rig struct {
	*testing.T
	*watcher
	dir   string
	lines []string
}

func newRig(t *testing.T, settings string) *rig {
	r := &rig{T: t, dir: t.TempDir()}
	storetest.Must(t, os.Mkdir(filepath.Join(r.dir, "inbox"), 0o777))
	r.configure(settings)
	r.restart()
	return r
}

func (r *rig) configure(settings string) {
	r.write(pipeline.FileName, "notify: {command: never-run}\n"+settings)
}

// restart is as after a kill: only the files are left.
func (r *rig) restart() {
	file, err := pipeline.Open(r.dir)
	storetest.Must(r.T, err)
	r.watcher = &watcher{started: time.Now(), Options: Options{
		Workspace: pipeline.Workspace{File: file},
		Inbox:     filepath.Join(r.dir, "inbox"),
		Broker:    &Broker{URL: "mqtt://127.0.0.1"}, // never dialled
		Log:       func(line string) { r.lines = append(r.lines, line) },
	}}
	storetest.Must(r.T, r.checkOptions())
	r.folder = r.folders().WatchFolder()
	storetest.Must(r.T, store.MakeFolder(r.folder))
	storetest.Must(r.T, r.open())
}

func (r *rig) write(name, content string) {
	storetest.Must(r.T, os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o666))
}

// pass takes a round after the inbox has been left alone for some time.
func (r *rig) pass(quiet time.Duration) {
	r.readSettings()
	r.inbox.scan(time.Now())
	for _, file := range r.inbox.arriving {
		file.since = file.since.Add(-quiet)
	}
	r.inbox.nextScan = time.Time{}
	r.round(r.Context())
}

func (r *rig) deliver(name, content string) {
	r.write("inbox/"+name, content)
	r.pass(settleTime)
}

// told returns the messages of an event so far.
func (r *rig) told(event notify.Event) (messages []notify.Message) {
	var stored struct {
		Waiting []struct{ Message notify.Message }
	}
	if content, err := os.ReadFile(filepath.Join(r.folder, outboxName)); err == nil {
		storetest.Must(r.T, json.Unmarshal(content, &stored))
	}
	for _, letter := range stored.Waiting {
		if letter.Message.Event == event {
			messages = append(messages, letter.Message)
		}
	}
	return messages
}

func (r *rig) wantTold(event notify.Event, count int) {
	r.Helper()
	if got := r.told(event); len(got) != count {
		r.Fatalf("%s was told %d times, want %d: %v\n%s", event, len(got), count, got, strings.Join(r.lines, "\n"))
	}
}

func (r *rig) wantOutputRows(rows int) {
	r.Helper()
	path := filepath.Join(r.folders().Aggregate, "household_default.parquet")
	got := 0
	if _, err := os.Stat(path); err == nil {
		got = len(storetest.Read(r.T, path).Floats("HuisIdBSV"))
	}
	if got != rows {
		r.Fatalf("the outputs have %d rows, want %d\n%s", got, rows, strings.Join(r.lines, "\n"))
	}
}

func (r *rig) setAside() []Aside {
	status, err := ReadStatus(r.folders())
	storetest.Must(r.T, err)
	return status.SetAside
}

// readings are some rows of a table with the ETD's columns, whose file's name tells the home.
func readings(rows int) string {
	text := "ReadingDate,ElektriciteitNetgebruikHoog\n"
	for row := range rows {
		at := monday.Truncate(time.Hour).Add(time.Duration(row) * 5 * time.Minute)
		text += fmt.Sprintf("%s,%.2f\n", at.Format(time.DateTime), 5000+0.05*float64(row)+0.01*float64(row%3))
	}
	return text
}

// flush imports the telegrams that wait, whatever the pace.
func (r *rig) flush(ctx context.Context) {
	r.readSettings()
	r.importTelegrams(ctx, true)
}
