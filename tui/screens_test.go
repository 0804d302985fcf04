package tui

import (
	"go/build"
	"path/filepath"
	"strings"
	"testing"
)

// A screen reaches another only through a function that the root gives it.
func TestNoScreenImportsAnother(t *testing.T) {
	screens := must(filepath.Glob("internal/screen/*/*.go"))
	if len(screens) == 0 {
		t.Fatal("there are no screens")
	}
	checked := map[string]bool{}
	for _, file := range screens {
		dir := filepath.Dir(file)
		if checked[dir] {
			continue
		}
		checked[dir] = true
		for _, imported := range must(build.ImportDir(dir, 0)).Imports {
			if strings.Contains(imported, "/tui/internal/screen/") {
				t.Errorf("%s imports %s", dir, imported)
			}
		}
	}
}
