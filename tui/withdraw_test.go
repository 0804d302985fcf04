package tui

import (
	"testing"

	"github.com/etd-explorer/etd/data/store"
)

func TestAnImportIsShownAndTakenBack(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "P1e.csv", "time,Import T1 kWh\n2023-07-01 12:00,50\n2023-07-01 12:15,50.5\n")
	d := explore(t, store.Workspace("."), 100, 30).press("I", "P1e.csv", "enter").sees("1 added")
	d.press("H").sees("what the delivery brought", "import-low", "0.5 kWh")
	d.press("U").sees("would take back import i1").press("y").sees("press I to import")
}

func TestAHomeIsRemovedOnceItsNumberIsTyped(t *testing.T) {
	d := explore(t, enterCase(t, "reference", false), 100, 30).press(":", "home 2", "enter")
	d.press("X").sees("Remove home 2 for good").press("y", "enter").sees("not this home's number")
	d.press("ctrl+u", "2", "enter").sees("removed household 2", "the removal is done")
}
