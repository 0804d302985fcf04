package ingest_test

import (
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/ingest"
)

func TestUngroupNeedsProof(t *testing.T) {
	for _, c := range []struct{ cells, want, doubtful string }{
		{"1.085,5 2.500 Assen 1975", "1085.5 2500 Assen 1975", ""},
		{"1,085.5 2,500 52.123", "1085.5 2500 52.123", ""},
		{"85,5 2.500", "85,5 2.500", "2.500"},
		{"85.5 2.500", "85.5 2.500", ""},
		{"2.500 1.2.3", "2.500 1.2.3", ""},
	} {
		cells := strings.Fields(c.cells)
		doubtful := ingest.Ungroup(cells, false)
		if got := strings.Join(cells, " "); got != c.want || doubtful != c.doubtful {
			t.Errorf("%s gives %s and doubts %q", c.cells, got, doubtful)
		}
	}
}
