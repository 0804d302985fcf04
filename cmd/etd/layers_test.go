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

// guideOrder has the packages in the order of the table in the guide to the code.
func guideOrder(t *testing.T) []string {
	firstCells := regexp.MustCompile("(?m)^\\| (`[^|]*)\\|")
	quoted := regexp.MustCompile("`([^`]+)`")
	var order []string
	for _, row := range firstCells.FindAllStringSubmatch(readManual(t, "docs/code.md"), -1) {
		for _, name := range quoted.FindAllStringSubmatch(row[1], -1) {
			order = append(order, name[1])
		}
	}
	return order
}

// libraryHomes has the only packages that may import a library.
var libraryHomes = map[string][]string{
	"github.com/apache/arrow/go/v17/parquet": {"data/internal/parquet", "data/store/storetest"},
	"github.com/apache/arrow/go/v17/arrow":   {"data/internal/parquet", "data/query"},
	"github.com/charmbracelet/bubbletea":     {"tui", "tui/internal/dialog"},
	"github.com/eclipse/paho.mqtt.golang":    {"transform/watch"},
	"github.com/guptarohit/asciigraph":       {"tui/internal/plot"},
	"go.temporal.io":                         {"transform/cluster"},

	"net/http": {
		"data/internal/web", "data/internal/knmi", "data/source", "data/source/sourcetest",
		"transform/tracking", "transform/notify",
	},
}

func TestImportsRunOneWay(t *testing.T) {
	order := guideOrder(t)
	root := storetest.TestData("..")
	packages := 0
	storetest.Must(t, fs.WalkDir(os.DirFS(root), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == ".ci" {
			return fs.SkipDir
		}
		found, _ := build.ImportDir(filepath.Join(root, dir), 0) // fails for a folder without code
		if len(found.GoFiles) == 0 {
			return nil
		}
		packages++
		if !slices.Contains(order, dir) {
			t.Errorf("the guide lacks %s", dir)
		}
		for _, path := range found.Imports {
			own, isOwn := strings.CutPrefix(path, module)
			if isOwn && slices.Index(order, own) >= slices.Index(order, dir) {
				t.Errorf("%s imports %s, which comes after it", dir, own)
			}
			for library, homes := range libraryHomes {
				if strings.HasPrefix(path, library) && !slices.Contains(homes, dir) {
					t.Errorf("%s imports %s, which belongs in %v", dir, path, homes)
				}
			}
		}
		return nil
	}))
	if packages != len(order) {
		t.Errorf("there are %d packages, and the guide has %d", packages, len(order))
	}
}
