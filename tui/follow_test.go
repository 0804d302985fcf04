package tui

import (
	"context"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/transform/watch"
)

// look is one turn of keepLooking, and reports whether there was any news.
func (d *driver) look() bool {
	change := d.dataset.Look(d.follow)
	d.send(change)
	d.settle()
	return change != nil
}

func TestTheExplorerFollowsAWatchAndKeepsItsView(t *testing.T) {
	storetest.Long(t)
	d := exploreDemo(t).press("down", "down", "2", "tab", "tab", "+", "+")
	if d.look() {
		t.Error("there is news though nothing has changed")
	}
	home := d.at.HomeID()
	window := d.window.Window
	view := d.current

	storetest.Must(t, os.Mkdir("in", 0o777))
	telegrams := storetest.Telegrams(1, time.Date(2024, time.January, 8, 9, 0, 0, 0, time.UTC), time.Minute, 60)
	writeFile(t, "in/anna.txt", strings.Join(telegrams, ""))
	writeFile(t, "in/junk.csv", "a,b\n1,2\n")
	ran := make(chan string, 1000)
	options := watch.Options{Inbox: "in", Log: func(line string) { ran <- line }}
	options.Workspace = pipeline.Workspace{Given: d.workspace.Given}
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() {
		defer close(ran)
		if err := watch.Run(ctx, options); err != nil {
			t.Error(err)
		}
	})
	for line := range ran {
		if line == "ran the pipeline" {
			break
		}
	}

	d.look()
	d.sees("new outputs since 12:00:00")
	if len(d.dataset.Audit.Households) != 9 {
		t.Errorf("the homes are %v", d.dataset.Audit.Households)
	}
	if d.at.HomeID() != home || d.window.Window != window || d.current != view {
		t.Errorf("home %d in %v has become home %d in %v", home, window, d.at.HomeID(), d.window.Window)
	}
	if d.look() {
		t.Error("the same news comes twice")
	}
	d.press("5").sees("watching ", "set aside junk.csv: no import fits", "up to date")
	d.option("set aside").sees("--suggest")
}
