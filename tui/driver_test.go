package tui

import (
	"io"
	"os"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
)

// driver plays Bubble Tea's part, one command at a time, so that a test decides when loads finish.
type driver struct {
	testing.TB
	*model
	queue []tea.Cmd
	frame string // the last that was drawn
	quit  bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// launch starts the explorer without running any command.
func launch(t testing.TB, folders store.Folders, width, height int) *driver {
	config := Config{Options: transform.Options{Folders: folders}, Theme: must(themes.Find("default"))}
	d := &driver{TB: t, model: newModel(t.Context(), config, lipgloss.NewRenderer(io.Discard))}
	d.jobs.Now = func() time.Time { return time.Date(2024, time.January, 1, 12, 0, 0, 0, time.UTC) }
	t.Cleanup(d.jobs.Wait)
	d.queue = append(d.queue, d.Init())
	d.send(tea.WindowSizeMsg{Width: width, Height: height})
	return d
}

func explore(t testing.TB, folders store.Folders, width, height int) *driver {
	d := launch(t, folders, width, height)
	d.settle()
	return d
}

// enterCase copies a case into a new current folder, so that frames show no temporary paths.
func enterCase(t testing.TB, name string, run bool) store.Folders {
	copied := storetest.CopyCase(t, name)
	t.Chdir(copied.Mapped + "/..")
	folders := store.Workspace(".")
	if run {
		published := transform.Options{Folders: folders, Method: transform.ETD, Bins: data.FloorBins}
		_, err := transform.Run(t.Context(), published)
		storetest.Must(t, err)
	}
	return folders
}

func exploreDemo(t *testing.T) *driver {
	t.Chdir(t.TempDir())
	folders := store.Workspace(".")
	storetest.Must(t, synth.Write(t.Context(), folders, synth.Size{Households: 8, Projects: 2, Days: 20, Seed: 1}))
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders})
	storetest.Must(t, err)
	return explore(t, folders, 80, 24)
}

func (d *driver) send(message tea.Msg) {
	switch message := message.(type) {
	case tea.BatchMsg:
		d.queue = append(d.queue, message...)
	case tea.QuitMsg:
		d.quit = true
	default:
		_, command := d.Update(message)
		d.queue = append(d.queue, command)
		d.frame = d.View()
	}
}

// finish runs one of the waiting commands.
func (d *driver) finish(i int) {
	command := d.queue[i]
	d.queue = append(d.queue[:i], d.queue[i+1:]...)
	if command != nil {
		d.send(command())
	}
}

func (d *driver) settle() {
	for len(d.queue) > 0 {
		d.finish(0)
	}
}

// keyNamed returns the key that Bubble Tea gives a name. Any other name is typed as text.
func keyNamed(name string) tea.KeyMsg {
	if name == "space" {
		return tea.KeyMsg{Type: tea.KeySpace, Runes: []rune{' '}}
	}
	for kind := tea.KeyType(-100); kind <= tea.KeyBackspace; kind++ {
		if key := (tea.KeyMsg{Type: kind}); kind != tea.KeyRunes && key.String() == name {
			return key
		}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// press sends keys, and lets each one's loads finish.
func (d *driver) press(keys ...string) *driver {
	for _, name := range keys {
		d.send(keyNamed(name))
		d.settle()
	}
	return d
}

// option chooses the screen's option that a text finds.
func (d *driver) option(text string) *driver { return d.press("o", text, "enter") }

// about makes a meter's amounts the variable, in place of total import.
func (d *driver) about(meter data.Meter) *driver {
	d.at.Variable = meter.Diff()
	return d
}

// inUTC is as --zone UTC, which shows the times that a test has written in its stamps.
func (d *driver) inUTC() *driver {
	d.workspace.Given.Zone = must(data.ParseZone("UTC"))
	return d.press("ctrl+r")
}

// find returns where a text is on the screen.
func (d *driver) find(text string) (x, y int) {
	d.Helper()
	for y, line := range strings.Split(d.View(), "\n") {
		if before, _, found := strings.Cut(line, text); found {
			return len([]rune(before)), y
		}
	}
	d.Fatalf("%q is not on the screen:\n%s", text, d.View())
	return 0, 0
}

func (d *driver) mouse(button tea.MouseButton, x, y int) *driver {
	d.send(tea.MouseMsg{X: x, Y: y, Button: button, Action: tea.MouseActionPress})
	d.settle()
	return d
}

// drag holds the button from one column of a plot to another.
func (d *driver) drag(from, to int) *driver {
	const line = 8
	d.mouse(tea.MouseButtonLeft, from, line)
	d.send(tea.MouseMsg{X: to, Y: line, Button: tea.MouseButtonLeft, Action: tea.MouseActionMotion})
	d.send(tea.MouseMsg{X: to, Y: line, Action: tea.MouseActionRelease})
	d.settle()
	return d
}

func (d *driver) click(text string) *driver {
	x, y := d.find(text)
	return d.mouse(tea.MouseButtonLeft, x, y)
}

func (d *driver) sees(texts ...string) *driver {
	d.Helper()
	for _, text := range texts {
		d.find(text)
	}
	return d
}

func (d *driver) seesNo(text string) *driver {
	d.Helper()
	if strings.Contains(d.View(), text) {
		d.Fatalf("%q is on the screen:\n%s", text, d.View())
	}
	return d
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	storetest.Must(t, os.WriteFile(path, []byte(content), 0o666))
}
