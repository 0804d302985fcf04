package importer_test

import (
	"slices"
	"testing"

	"github.com/etd-explorer/etd/transform/importer"
)

func TestCorrectionsOverValuesThatCameAgainAreNamed(t *testing.T) {
	d, later := twoDeliveries(t)
	overlaid := []string{"scale 1 import-high by 2", "blank 2 from 2023-07-01 12:05 to 2023-07-01 12:10"}
	d.write("decisions.txt", overlaid[0]+"\n"+overlaid[1]+"\n"+
		"blank 1 from 2023-07-01 12:00 to 2023-07-01 12:05\n"+ // before the revised values
		"scale 2 import-high by 2\n"+ // what fills the gap has the same factor
		"blank 3 from 2023-07-01 12:05 to 2023-07-01 12:10\n")
	d.onConflict = importer.Replace
	report := d.imports(later, "etd fix --remove '"+overlaid[0]+"'")
	if !slices.Equal(report.CorrectionsToCheck, overlaid) {
		t.Errorf("it names %q", report.CorrectionsToCheck)
	}
}
