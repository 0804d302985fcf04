package draft_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer/draft"
)

// Whatever a file has, its draft is YAML that a terminal can show.
func FuzzDraft(f *testing.F) {
	f.Add("Time,Import (kWh),PV,Type" + rows(3, load.times(1), pv.counter(4), text("Gas")))
	f.Add("Title\nDatum;Tijd;Meter;Export L1 \x1b[2J\n1-7-2023;12:15;a;-1,5\n1-7-2023;12:30;b;\n")
	f.Add("1700002800,2000000\n1700006400,2000300")
	f.Add("t,Grid W,Gas\n2024-12-31T23:00:00+05:00,1\n2025-04-01T00:00:00+05:00,-1,2")
	path := filepath.Join(f.TempDir(), "a.csv")
	f.Fuzz(func(t *testing.T, content string) {
		storetest.Must(t, os.WriteFile(path, []byte(content), 0o666))
		drafts, err := draft.Make(t.Context(), draft.Options{Files: []string{path}})
		if err != nil {
			return
		}
		for _, c := range drafts[0].Columns {
			c.Profile(24)
		}
		entries := drafts.Entries()
		storetest.Must(t, yaml.Unmarshal([]byte(entries), new(any)))
		if strings.ContainsFunc(entries, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("a control character in %q", entries)
		}
	})
}
