package tui

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

var update = flag.Bool("update", false, "rewrite the golden frames and docs/keys.md")

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		writeFile(t, path, got)
	}
	if want, _ := os.ReadFile(path); string(want) != got {
		t.Errorf("%s differs; look it over after go test ./tui -update. Got:\n%s", path, got)
	}
}

func TestGoldenFrames(t *testing.T) {
	folders := enterCase(t, "corrections", true)
	for _, size := range [][2]int{{80, 24}, {160, 50}} {
		d := explore(t, folders, size[0], size[1])
		for _, frame := range []struct {
			name string
			keys []string
		}{
			{"browse", nil},
			{"home", []string{"enter"}},
			{"grid", []string{"shift+tab", "u"}},
			{"series", []string{"enter", "v", "NetgebruikHoogDiff", "enter", "enter", "n", "+", "p"}},
			{"why", []string{"y"}},
			{"rows", []string{"esc", "3"}},
			{"imputation", []string{"4"}},
			{"pipeline", []string{"5"}},
			{"coverage", []string{"6", "0"}},
			{"analyse", []string{"7", "A", "Peaks", "enter"}},
			{"faults", []string{"8", "o", "enter"}},
			{"help", []string{"?"}},
		} {
			name := fmt.Sprintf("%s_%dx%d.txt", frame.name, size[0], size[1])
			checkGolden(t, storetest.TestData("frames", name), d.press(frame.keys...).View()+"\n")
		}
	}
}

func TestAKeyMeansOneThing(t *testing.T) {
	var known, spellings []string
	for _, key := range screen.Keys() {
		known = append(known, key.Keys)
		for name := range strings.FieldsSeq(key.Keys) {
			if slices.Contains(spellings, name) || keyNamed(name).Type == tea.KeyRunes && len(name) > 1 {
				t.Errorf("key %q has two meanings, or is no key", name)
			}
			spellings = append(spellings, name)
		}
	}
	for _, group := range launch(t, store.Folders{}, 80, 24).keyGroups() {
		var seen []string
		for _, b := range group.bindings {
			if b.IsOption() || strings.HasPrefix(b.Help, "go to ") && b.Keys >= "1" && b.Keys <= "9" {
				continue
			}
			if slices.Contains(seen, b.Keys) || !slices.Contains(known, b.Keys) {
				t.Errorf("%s: %q is bound twice, or is not one of screen.Keys", group.name, b.Keys)
			}
			seen = append(seen, b.Keys)
		}
	}
}

func TestManualListsEveryKey(t *testing.T) {
	row := func(keys, text string) string {
		if keys == "" {
			return "| option | " + text + " |\n"
		}
		return "| `" + strings.ReplaceAll(keys, " ", "` `") + "` | " + text + " |\n"
	}
	page := "# Keys\n\nA key means the same on every screen that has a use for it. " +
		"What has no key is an option of its screen, which `o` lists and `:` finds.\n" +
		"`?` shows the keys in the explorer. This page is written from the key bindings by `go test ./tui -update`.\n" +
		"\n| Key | Meaning |\n|---|---|\n"
	for _, key := range screen.Keys() {
		page += row(key.Keys, key.Meaning)
	}
	for _, group := range launch(t, store.Folders{}, 80, 24).keyGroups() {
		page += "\n## " + group.name + "\n\n| Key | Action |\n|---|---|\n"
		for _, b := range group.bindings {
			page += row(b.Keys, b.Help)
		}
	}
	checkGolden(t, filepath.Join(storetest.TestData(), "..", "docs", "keys.md"), page)
}

// Loads finish late and out of order here, as they can in a real terminal.
func TestRandomKeysNeverPanicOrOverflow(t *testing.T) {
	storetest.Long(t)
	for seed, name := range []string{"corrections", "edges"} {
		random := rand.New(rand.NewPCG(uint64(seed), 5))
		d := launch(t, enterCase(t, name, seed == 0), 80, 24)
		keys := []string{"enter", "enter", "esc", "y", "backspace", "14 jun", "imputed > 3", "\u5bb6"}
		for _, group := range d.keyGroups() {
			for _, b := range group.bindings {
				keys = append(keys, strings.Fields(b.Keys)...)
			}
		}
		for step := range 2500 {
			// Left to chance, the keys get stuck in a prompt and never reach some views.
			const keysPerVisit = 10
			if step%keysPerVisit == 0 {
				d.visitView(step / keysPerVisit)
			}
			d.send(randomInput(random, keys, d.size.Width, d.size.Height))
			if random.IntN(100) == 0 {
				d.drag(random.IntN(d.size.Width+1), random.IntN(d.size.Width+1))
			}
			for len(d.queue) > 0 && random.IntN(4) > 0 {
				d.finish(random.IntN(len(d.queue)))
			}
			lines := strings.Split(d.View(), "\n")
			hasOtherWidth := func(line string) bool { return lipgloss.Width(line) != d.size.Width }
			if len(lines) != d.size.Height || slices.ContainsFunc(lines, hasOtherWidth) {
				t.Fatalf("the frame is not %v:\n%s", d.size, d.View())
			}
		}
		d.settle()
	}
}

// visitView leaves any dialog, and opens the views of all tabs in turn.
func (d *driver) visitView(turn int) {
	var views []screen.Screen
	for _, t := range d.tabs {
		views = append(views, t.views...)
	}
	d.Open(views[turn%len(views)])
	if d.dialogs.IsOpen() {
		d.send(keyNamed("esc"))
	}
	d.send(tea.WindowSizeMsg{Width: d.size.Width, Height: d.size.Height})
}

// randomInput is mostly one of some keys, sometimes the mouse, and rarely a new size.
func randomInput(random *rand.Rand, keys []string, width, height int) tea.Msg {
	switch percentile := random.IntN(100); {
	case percentile < 2:
		return tea.WindowSizeMsg{Width: random.IntN(220), Height: 1 + random.IntN(70)}
	case percentile < 10:
		buttons := []tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonWheelUp, tea.MouseButtonWheelDown}
		actions := []tea.MouseAction{tea.MouseActionPress, tea.MouseActionMotion, tea.MouseActionRelease}
		return tea.MouseMsg{
			Button: buttons[random.IntN(len(buttons))],
			X:      random.IntN(width + 1),
			Y:      random.IntN(height + 1),
			Action: actions[random.IntN(len(actions))],
		}
	}
	return keyNamed(keys[random.IntN(len(keys))])
}
