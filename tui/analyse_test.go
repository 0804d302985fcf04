package tui

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
)

func exploreDemo(t *testing.T) *driver {
	t.Chdir(t.TempDir())
	folders := store.Workspace(".")
	storetest.Must(t, synth.Write(t.Context(), folders, synth.Size{Households: 8, Projects: 2, Days: 20, Seed: 1}))
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders})
	storetest.Must(t, err)
	return explore(t, folders, 80, 24)
}

func TestAnalyseScreen(t *testing.T) {
	d := exploreDemo(t).press(":", "House 6", "enter", "7")
	for _, a := range analysis.All() {
		d.sees("Project 2 › "+a.Title, "4 homes", "imputed", "Europe/Amsterdam", "┤").press("n")
	}
	d.press("a", "load dur", "enter", "+").sees("above 1.6").press("I").sees("imputed and not counted").press("I", "A").sees("per 100 m²").press("A")
	d.press("/", "Opervlakte > 1", "enter").sees("did you mean Oppervlakte?").press("ctrl+u", "HuisIdBSV > 5", "enter").sees("3 homes")
	d.press("t", "2023-01-05 to 2023-01-06", "enter").sees("2023-01-05 to 2023-01-07")

	d.press("u", "n").sees("Project 2 › Peaks")
	peak := d.analyse.shownTable().Links[0]
	d.press("enter").sees("The homes at 2023-01-0", "of the peak").press("enter").sees("[2 Series]")
	if d.at.household != peak.Household || d.window.Cursor != peak.At {
		t.Errorf("the plot is at house %d, %v, and the peak at %+v", d.at.household, d.window.Cursor, peak)
	}
	d.press("w").sees("outdoors:", "°C").press("esc").sees("Project 2 › Peaks")
}

func TestAnalyseNeedsARun(t *testing.T) {
	explore(t, workspace(t, "corrections", false), 80, 24).press("7").sees("which is not there").press("2", "e").sees("this is a preview")
}

var (
	commandOnScreen = regexp.MustCompile(`(?m)^etd (.*\\\n)*.*`)
	// lineEnds are the blanks that a terminal leaves out of a selection.
	lineEnds = regexp.MustCompile(` +\n`)
)

func TestTheCommandShownRepeatsTheExport(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("the command is quoted for a POSIX shell")
	}
	bin := t.TempDir()
	if output, err := exec.Command("go", "build", "-o", bin, "../cmd/etd").CombinedOutput(); err != nil {
		t.Fatal(string(output))
	}
	t.Setenv("PATH", bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	d := exploreDemo(t)
	for _, keys := range [][]string{
		{"/", "Oppervlakte > 80", "enter", "shift+tab", "j"}, {"2", "+", "+", "w"}, {"3", "i"}, {"i", "u"}, {"4"}, {"6"},
		{"7", "s", "s", "K", "A", "I", "t", "2023-01-03", "enter"}, {"n", "n", "+"}, {"n", "tab"},
	} {
		d.press(keys...).press("e", "ctrl+u", "my view.csv", "enter").sees("Wrote my view.csv")
		command := commandOnScreen.FindString(lineEnds.ReplaceAllString(ansi.Strip(d.View()), "\n"))
		written, _ := os.ReadFile("my view.csv")
		storetest.Must(t, os.Remove("my view.csv"))
		output, err := exec.Command(shell, "-c", command).CombinedOutput()
		if repeated, _ := os.ReadFile("my view.csv"); err != nil || string(repeated) != string(written) || strings.Count(string(written), "\n") < 2 {
			t.Fatalf("%s\n%s\ngives %d bytes, and the explorer %d", command, output, len(repeated), len(written))
		}
		d.press("esc", "e", "ctrl+u", "my view.csv", "enter").sees("exists. Replace it?").press("n")
		storetest.Must(t, os.Remove("my view.csv"))
	}
}
