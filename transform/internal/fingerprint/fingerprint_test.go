package fingerprint_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
)

// The SHA-256 of "abc", from FIPS 180-2.
const ofABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

func writeAt(t *testing.T, path, content string, second int64) {
	t.Helper()
	storetest.Must(t, os.WriteFile(path, []byte(content), 0o666))
	storetest.Must(t, os.Chtimes(path, time.Time{}, time.Unix(second, 0)))
}

func TestSizeAndTimeAreOnlyAShortcut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "table")
	files := []string{path}
	writeAt(t, path, "abc", 100)
	first := fingerprint.Home{}.Again(files)
	if first.Content != ofABC {
		t.Fatalf("the fingerprint is %s", first.Content)
	}

	for _, c := range []struct {
		name, content string
		second        int64
		same          bool
	}{
		{"a copy", "abc", 200, true},
		{"other content of the same size", "abd", 200, false},
		{"another size at the same time", "abcd", 100, false},
		{"the shortcut, which does not read the file", "xyz", 100, true},
	} {
		writeAt(t, path, c.content, c.second)
		if same := first.Again(files).SameContent(first); same != c.same {
			t.Errorf("%s: the same is %v", c.name, same)
		}
	}
	storetest.Must(t, os.Remove(path))
	if first.Again(files).SameContent(first) {
		t.Error("a file that is gone is the same")
	}
}

// The expected values are from sha256sum, by the recipe in the manual.
func TestProjectsAndTheWhole(t *testing.T) {
	homes := fingerprint.Homes{
		10: {Project: 1, Content: "b", Bytes: 5},
		2:  {Project: 1, Content: "a"},
		3:  {Project: 7, Content: "c"},
	}
	if got := homes.ByProject()[1]; got != "9c99b44e1e07640317e1347c4800cc03ba6e017184b7914c5c35d6e63ac2e593" {
		t.Errorf("project 1 has %s", got)
	}
	if got := homes.Whole(); got != "631dece17a9f93aa0bf9d42c1e2136d99521325df0dcc0745f50f0f6956319f4" {
		t.Errorf("the whole has %s", got)
	}
}

func TestChanges(t *testing.T) {
	before := fingerprint.Homes{
		1: {Project: 1, Content: "a"},
		2: {Project: 2, Content: "b"},
		3: {Project: 3, Content: "c"},
		4: {Project: 4, Content: "d"},
		5: {Project: 5, Bytes: 9}, // from before there were fingerprints
	}
	now := fingerprint.Homes{
		1: {Project: 1, Content: "a", Bytes: 1},
		2: {Project: 2, Content: "x"},
		3: {Project: 6, Content: "c"},
		5: {Project: 5, Content: "e", Bytes: 9},
		7: {Project: 7, Content: "f"},
	}
	const want = "{Added:[7] Gone:[4] Moved:[3] Changed:[2] Corrected:[] " +
		"Projects:map[2:true 3:true 4:true 6:true 7:true]}"
	if got := fmt.Sprintf("%+v", now.Since(before)); got != want {
		t.Errorf("the changes are %s", got)
	}
}
