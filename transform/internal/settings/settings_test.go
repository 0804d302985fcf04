package settings

import (
	"maps"
	"testing"
)

// Settings are remembered as text, so those that are accepted must come back the same.
func FuzzText(f *testing.F) {
	f.Add(Tables, "project_*, household_60min")
	f.Add(Layout, "Parts")
	f.Add(Meters, "Gasgebruik")
	f.Add("limit Gasgebruik", "2.5")
	f.Fuzz(func(t *testing.T, name, value string) {
		given, err := Text{name: value}.Parse()
		if err != nil || given.Validate() != nil {
			return
		}
		remembered, err := given.Text().Parse()
		if err != nil || !maps.Equal(remembered.Text(), given.Text()) {
			t.Errorf("%v came back as %v: %v", given.Text(), remembered.Text(), err)
		}
	})
}
