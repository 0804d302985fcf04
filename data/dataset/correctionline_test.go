package dataset_test

import (
	"testing"

	"github.com/etd-explorer/etd/data/dataset"
)

func TestCorrectionsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"Blank 5 Heat-Pump from 15-1-2023 to 2023-02-14": "blank 5 heat-pump from 2023-01-15 00:00 to 2023-02-14 23:59",
		"leave out 5 Zon-opwekTotaal from 2023-06":       "leave-out 5 pv from 2023-06-01 00:00",
		"swap 3 TARIFFS # as the supplier says":          "swap 3 tariffs",
		"shift 4 by +60min":                              "shift 4 by 1h",
		"scale 6 pv, gas by 1e-3":                        "scale 6 pv,gas by 0.001",
		"replaced 2 pv at 2023-01-26 14:00":              "replaced 2 pv at 2023-01-26 14:00",
	} {
		got, err := dataset.ParseCorrections(typed)
		if err != nil || len(got) != 1 || got[0].String() != want {
			t.Errorf("%q gave %v, %v", typed, got, err)
		}
	}
}

// A line that is accepted must print as one that means the same.
func FuzzCorrection(f *testing.F) {
	f.Add("shift 1,2 pv local Europe/Amsterdam by -1h from 2023-01-01 12:00 to 2023-02 # note")
	f.Add("trust 9 frozen import to 2023-03-01")
	f.Add("scale 6 pv by 0.001")
	f.Fuzz(func(t *testing.T, line string) {
		corrections, _ := dataset.ParseCorrections(line)
		for _, c := range corrections {
			again, err := dataset.ParseCorrections(c.String())
			if err != nil || again[0].String() != c.String() {
				t.Errorf("%q prints as %q, which gives %v, %v", line, c, again, err)
			}
		}
	})
}
