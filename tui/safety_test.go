package tui

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

func TestCtrlZSuspendsAlsoInAPopup(t *testing.T) {
	d := explore(t, workspace(t, "reference", false), 80, 24)
	for _, before := range []string{"j", "/"} {
		_, command := d.press(before).Update(keyNamed("ctrl+z"))
		if _, suspends := command().(tea.SuspendMsg); !suspends {
			t.Errorf("after %s, ctrl+z does not suspend", before)
		}
	}
	d.sees("Filter")
}

func TestJumpFindsASuppliersID(t *testing.T) {
	d := explore(t, workspace(t, "reference", false), 80, 24)
	for _, h := range d.audit.Households {
		id := h.Metadata[data.SupplierHouseholdID]
		d.press(":").seesNo(id).press(id, "enter")
		if d.at.household != h.ID {
			t.Errorf("%s led to household %d, want %d", id, d.at.household, h.ID)
		}
	}
}

func TestExportAsksBeforeItReplacesAndSparesInputs(t *testing.T) {
	folders := workspace(t, "reference", true)
	storetest.Must(t, os.WriteFile("pipeline.yaml", []byte("sources: [{class: CsvSource, params: {file_path: prices.csv}}]"), 0o666))
	for _, name := range []string{"prices.csv", "delivery.csv"} {
		storetest.Must(t, os.WriteFile(name, []byte("2024-01-01,mine"), 0o666))
	}
	d := explore(t, folders, 160, 50)
	d.press("e", "ctrl+u", "prices.csv", "enter").sees("belongs to the dataset").press("esc")
	d.press("e", "ctrl+u", "delivery.csv", "enter").sees("not an unchanged export").press("n")
	for _, name := range []string{"prices.csv", "delivery.csv"} {
		if content, _ := os.ReadFile(name); string(content) != "2024-01-01,mine" {
			t.Errorf("%s was replaced", name)
		}
	}
	d.press("e", "ctrl+u", "delivery.csv", "enter", "y").sees("Wrote delivery.csv")
}

func TestAFilterWithASlipIsRefused(t *testing.T) {
	d := explore(t, workspace(t, "reference", true), 160, 50)
	d.press("/", "imputed != lots", "enter").sees("cannot be compared")
	d.press("ctrl+u", "not house > project", "enter").sees("1 of 8")
}

func TestTheCommandShownHasTheSettings(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("the command is quoted for a POSIX shell")
	}
	bin := t.TempDir()
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../cmd/etd").CombinedOutput(); err != nil {
		t.Fatal(string(output))
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	d := explore(t, workspace(t, "corrections", false), 160, 50)
	repeats := func(screen string) string {
		d.press(screen, "e", "ctrl+u", "view.csv", "enter").sees("Wrote view.csv")
		command := d.popup.(*textPopup).lines[2].text
		written, _ := os.ReadFile("view.csv")
		output, err := exec.CommandContext(t.Context(), shell, "-c", command).CombinedOutput()
		if repeated, _ := os.ReadFile("view.csv"); err != nil || string(repeated) != string(written) {
			t.Fatalf("%s\n%s\ngives other data than the explorer", command, output)
		}
		storetest.Must(t, os.Remove("view.csv"))
		d.press("esc")
		return string(written)
	}
	seen := map[string]bool{repeats("1"): true}
	given := &d.config.Options
	for i, give := range []func(){
		func() { given.Method = transform.ETD },
		func() { given.Limits = data.Limits{data.ImportLow: 0.02} },
		func() { given.Meters = []data.Meter{data.ImportHigh, data.ImportLow} },
	} {
		give()
		d.press("ctrl+r")
		view := repeats("1")
		if seen[view] {
			t.Errorf("setting %d changes nothing in the view", i)
		}
		seen[view] = true
	}
	d.press("r").sees("the run is done") // from here on they are remembered
	for _, screen := range []string{"1", "2", "4", "7"} {
		repeats(screen)
	}
}
