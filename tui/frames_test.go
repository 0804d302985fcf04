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
)

var update = flag.Bool("update", false, "rewrite the golden frames and docs/keys.md")

func checkGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		storetest.Must(t, os.WriteFile(path, []byte(got), 0o666))
	}
	if want, _ := os.ReadFile(path); string(want) != got {
		t.Errorf("%s differs; look it over after go test ./tui -update. Got:\n%s", path, got)
	}
}

func TestGoldenFrames(t *testing.T) {
	folders := workspace(t, "corrections", true)
	for _, size := range [][2]int{{80, 24}, {160, 50}} {
		d := explore(t, folders, size[0], size[1])
		for _, frame := range []struct {
			name string
			keys []string
		}{
			{"browse", nil},
			{"series", []string{"enter", "n", "+", "p"}},
			{"why", []string{"y"}},
			{"rows", []string{"esc", "3"}},
			{"imputation", []string{"4"}},
			{"pipeline", []string{"5"}},
			{"coverage", []string{"6", "0"}},
			{"analyse", []string{"7", "n", "n", "n"}},
			{"help", []string{"?"}},
		} {
			checkGolden(t, storetest.TestData("frames", fmt.Sprintf("%s_%dx%d.txt", frame.name, size[0], size[1])), d.press(frame.keys...).View()+"\n")
		}
	}
}

func TestManualListsEveryKey(t *testing.T) {
	page := "# Keys\n\n`?` shows this list in the explorer. A screen's own keys come before those that work everywhere.\n" +
		"The page is written from the key bindings by `go test ./tui -update`.\n"
	for _, group := range launch(t, store.Folders{}, 80, 24).keyGroups() {
		page += "\n## " + group.name + "\n\n| Key | Action |\n|---|---|\n"
		var seen []string
		for _, b := range group.bindings {
			page += "| `" + strings.ReplaceAll(b.keys, " ", "` `") + "` | " + b.help + " |\n"
			for key := range strings.FieldsSeq(b.keys) {
				if slices.Contains(seen, key) || keyNamed(key).Type == tea.KeyRunes && len(key) > 1 {
					t.Errorf("%s: key %q is bound twice, or is no key", group.name, key)
				}
				seen = append(seen, key)
			}
		}
	}
	checkGolden(t, filepath.Join(storetest.TestData(), "..", "docs", "keys.md"), page)
}

// Loads finish late and out of order here, as they can in a real terminal.
func TestRandomKeysNeverPanicOrOverflow(t *testing.T) {
	storetest.Long(t)
	for seed, name := range []string{"corrections", "edges"} {
		random := rand.New(rand.NewPCG(uint64(seed), 5))
		d := launch(t, workspace(t, name, seed == 0), 80, 24)
		keys := []string{"enter", "enter", "esc", "y", "backspace", "14 jun", "imputed > 3", "\u5bb6"}
		for _, group := range d.keyGroups() {
			for _, b := range group.bindings {
				keys = append(keys, strings.Fields(b.keys)...)
			}
		}
		keys = slices.DeleteFunc(keys, func(key string) bool { return key == "d" }) // the demo takes a second
		for range 2500 {
			switch n := random.IntN(100); {
			case n < 2:
				d.send(tea.WindowSizeMsg{Width: random.IntN(220), Height: 1 + random.IntN(70)})
			case n < 10:
				button := []tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonWheelUp, tea.MouseButtonWheelDown}[random.IntN(3)]
				d.send(tea.MouseMsg{X: random.IntN(d.width + 1), Y: random.IntN(d.height + 1), Button: button, Action: tea.MouseActionPress})
			default:
				d.send(keyNamed(keys[random.IntN(len(keys))]))
			}
			for len(d.queue) > 0 && random.IntN(4) > 0 {
				d.finish(random.IntN(len(d.queue)))
			}
			lines := strings.Split(d.View(), "\n")
			if len(lines) != d.height || slices.ContainsFunc(lines, func(line string) bool { return lipgloss.Width(line) != d.width }) {
				t.Fatalf("the frame is not %d×%d:\n%s", d.width, d.height, d.View())
			}
		}
		d.settle()
	}
}
