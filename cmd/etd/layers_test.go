package main

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
)

const module = "github.com/etd-explorer/etd/"

func readManual(t *testing.T, page string) string {
	content, err := os.ReadFile(storetest.TestData("..", page))
	storetest.Must(t, err)
	return string(content)
}

// The order is that of the table in the guide to the code, so that the guide stays true.
func TestImportsRunOneWay(t *testing.T) {
	var order []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]*)\\|").FindAllStringSubmatch(readManual(t, "docs/code.md"), -1) {
		for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(row[1], -1) {
			order = append(order, name[1])
		}
	}
	onlyIn := map[string]string{"github.com/apache/arrow": "data/store", "github.com/charmbracelet/bubbletea": "tui", "github.com/guptarohit/asciigraph": "tui/plot", "net/http": "data"}
	root := storetest.TestData("..")
	packages := 0
	storetest.Must(t, fs.WalkDir(os.DirFS(root), ".", func(dir string, entry fs.DirEntry, err error) error {
		found, noCode := build.ImportDir(filepath.Join(root, dir), 0)
		if err != nil || !entry.IsDir() || noCode != nil || len(found.GoFiles) == 0 {
			return err
		}
		packages++
		if !slices.Contains(order, dir) {
			t.Errorf("the guide lacks %s", dir)
		}
		for _, path := range found.Imports {
			if own, is := strings.CutPrefix(path, module); is && slices.Index(order, own) >= slices.Index(order, dir) {
				t.Errorf("%s imports %s, which comes after it", dir, own)
			}
			for library, home := range onlyIn {
				if strings.HasPrefix(path, library) && !strings.HasPrefix(dir, home) {
					t.Errorf("%s imports %s, which belongs in %s", dir, path, home)
				}
			}
		}
		return nil
	}))
	if packages != len(order) {
		t.Errorf("there are %d packages, and the guide has %d", packages, len(order))
	}
}
