package tui

import (
	"os"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
)

// exploreBroken opens 60 days of the demo's broken homes, which are 2 to 9, before any run.
func exploreBroken(t *testing.T) *driver {
	t.Chdir(t.TempDir())
	folders := store.Workspace(".")
	size := synth.Size{Households: 1, Projects: 1, Days: 60, Seed: 1, WithBroken: true}
	storetest.Must(t, synth.Write(t.Context(), folders, size))
	return explore(t, folders, 120, 40)
}

func decided() string {
	text, _ := os.ReadFile("decisions.txt") // there is none at first
	return string(text)
}

func TestTheInboxPreviewsAcceptsTrustsAndUndoes(t *testing.T) {
	d := exploreBroken(t).sees("swapped tariffs", "wrong clock")
	d.press("8").click("swapped tariffs").sees("> Home 4     swapped tariffs", "Correction: swap 4 tariffs", "neighbours")
	d.press("b").sees("project peak stays", "corrected", "delivered")

	d.press("a").seesNo("swapped tariffs").sees("swap 4 tariffs; U undoes")
	if !strings.Contains(decided(), "\nswap 4 tariffs # swapped_tariffs") {
		t.Error("the correction is not in the file")
	}
	d.press("U").sees("> Home 4     swapped tariffs")
	d.press("d").seesNo("swapped tariffs")
	if text := decided(); strings.Contains(text, "swap 4") || !strings.Contains(text, "trust 4 swapped_tariffs") {
		t.Error("the file must have only the trust")
	}

	d.click("heat pump: frozen").sees("Every run: blank 3 heat-pump from", "heat delivered, scaled")
	d.press("enter").sees("Home 3", "* heat pump: frozen (repaired)")
	d.press("l", "l", "l", "y").sees("A correction makes this a gap", "as delivered")
	d.press("esc", "8", "d").seesNo("heat pump: frozen")
	d.press("2").seesNo("(repaired)")
}

func TestTheInboxTakesOutACorrectionThatHasBecomeTheFault(t *testing.T) {
	d := exploreBroken(t)
	writeFile(t, "decisions.txt", "swap 4 tariffs\nswap 1 tariffs # an old delivery\n")
	d.press("ctrl+r", "8").click("swapped tariffs").sees("> Home 1 ", "Correction: remove swap 1 tariffs")
	d.press("a").seesNo("swapped tariffs")
	if strings.Contains(decided(), "swap 1") {
		t.Error("the correction is still there")
	}
	d.press("U").sees("swapped tariffs")
	if !strings.Contains(decided(), "swap 1 tariffs # an old delivery") {
		t.Errorf("the undo left %q", decided())
	}
}

func TestAStretchIsMarkedAndCorrected(t *testing.T) {
	d := exploreBroken(t).about(data.ImportHigh).press(":", "Home 2", "enter", "2", "enter")
	d.press("t", "2023-01-10", "enter", "space")
	d.press("t", "2023-01-11", "enter").sees("marked")
	d.press("x", "leave out", "enter").sees("leave-out 2 import-high from 2023-01-09 23:05 to 2023-01-1")
	d.press(" # a test", "enter").sees("corrected; y explains", "missing")
	d.press("x", "remove", "enter").sees("removed")
	if strings.Contains(decided(), "leave-out") {
		t.Error("the correction is still in the file")
	}
	d.press("U")
	if !strings.Contains(decided(), "# a test") {
		t.Error("the correction is not back with its note")
	}

	d.mouse(tea.MouseButtonLeft, 30, 10).press("space").drag(40, 50).sees(strings.Repeat("█", 21), "marked")
	d.press("space").seesNo("marked")
}
