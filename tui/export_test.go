package tui

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

var (
	commandOnScreen = regexp.MustCompile(`(?m)^etd (.*\\\n)*.*`)
	// lineEnds are the blanks that a terminal leaves out of a selection.
	lineEnds = regexp.MustCompile(` +\n`)
)

// shellWithEtd returns a POSIX shell that finds a fresh build of etd. Call it before the test changes folder.
func shellWithEtd(t *testing.T) string {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("the command is quoted for a POSIX shell")
	}
	bin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-o", bin, "../cmd/etd")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatal(string(output))
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return shell
}

const viewFile = "my view.csv"

// exportAndRepeat exports the screen, removes the file, and has the command that is shown write it again.
func (d *driver) exportAndRepeat(shell string) (written string) {
	d.Helper()
	d.press("e", "ctrl+u", viewFile, "enter").sees("Wrote " + viewFile)
	command := commandOnScreen.FindString(lineEnds.ReplaceAllString(ansi.Strip(d.View()), "\n"))
	d.press("esc")
	written = string(must(os.ReadFile(viewFile)))
	storetest.Must(d, os.Remove(viewFile))

	output, err := exec.CommandContext(d.Context(), shell, "-c", command).CombinedOutput()
	repeated, _ := os.ReadFile(viewFile)
	if err != nil || string(repeated) != written || strings.Count(written, "\n") < 2 {
		d.Fatalf("%s\n%s\ngives %d bytes, and the explorer %d", command, output, len(repeated), len(written))
	}
	return written
}

func TestTheCommandShownRepeatsTheExport(t *testing.T) {
	shell := shellWithEtd(t)
	d := exploreDemo(t)
	for _, keys := range [][]string{
		{"/", "Oppervlakte > 80", "enter", "shift+tab", "j"},
		{"2", "+"},
		{"enter", "+", "w"},
		{"3", "i"},
		{"i", "u"},
		{"4"},
		{"B"},
		{"6"},
		{"7", "o", "season", "enter", "K", "o", "scale", "enter", "o", "imputed", "enter", "t", "2023-01-03", "enter"},
		{"o", "weather", "enter", "Temperatuur < 20", "enter", "o", "compare", "enter", "WoningType", "enter"},
		{"A", "load dur", "enter", "o", "threshold", "enter", "2", "enter"},
		{"n", "tab"},
	} {
		d.press(keys...).exportAndRepeat(shell)
		d.press("e", "ctrl+u", viewFile, "enter").sees("exists. Replace it?").press("n")
		storetest.Must(t, os.Remove(viewFile))
	}
}

func TestTheCommandShownHasTheSettings(t *testing.T) {
	shell := shellWithEtd(t)
	d := explore(t, enterCase(t, "corrections", false), 160, 50)
	repeat := func(screen string) string {
		written := d.press(screen).exportAndRepeat(shell)
		storetest.Must(t, os.Remove(viewFile))
		return written
	}

	seen := map[string]bool{repeat("1"): true}
	given := &d.workspace.Given
	for i, give := range []func(){
		func() { given.Method = transform.ETD },
		func() { given.Limits = data.Limits{data.ImportLow: 0.02} },
		func() { given.Meters = []data.Meter{data.ImportHigh, data.ImportLow} },
	} {
		give()
		d.press("ctrl+r")
		view := repeat("1")
		if seen[view] {
			t.Errorf("setting %d changes nothing in the view", i)
		}
		seen[view] = true
	}
	d.press("r").sees("the run is done") // from here on they are remembered
	for _, screen := range []string{"1", "2", "4", "7"} {
		repeat(screen)
	}
}

func TestExportAsksBeforeItReplacesAndSparesInputs(t *testing.T) {
	folders := enterCase(t, "reference", true)
	writeFile(t, "pipeline.yaml", "sources: [{class: CsvSource, params: {file_path: prices.csv}}]")
	for _, name := range []string{"prices.csv", "delivery.csv"} {
		writeFile(t, name, "2024-01-01,mine")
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
