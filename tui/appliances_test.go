package tui

import (
	"regexp"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
)

func TestCyclesAreMarkedOnThePlot(t *testing.T) {
	t.Chdir(t.TempDir())
	folders := store.Workspace(".")
	storetest.Must(t, synth.WriteAppliances(t.Context(), folders, synth.Size{Days: 14, Seed: 1}))
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders})
	storetest.Must(t, err)

	d := explore(t, folders, 80, 24).press("7", "A", "appliances", "enter").sees("washing_machine")
	d.press("enter").sees("W washing machine, ", "% sure")
	if !regexp.MustCompile(`cycles .*WWW`).MatchString(d.View()) {
		t.Errorf("no wash is marked:\n%s", d.View())
	}
	d.press("i").sees("14 days of fine data", "kWh a cycle", "under 28 days").press("esc")
	d.press("v", "export", "enter").seesNo("washing machine")
}
