package ids_test

import (
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]int64{"0": 0, "12": 12, "12.0": 12, "1e3": 1000, "9007199254740991": 1<<53 - 1} {
		if got, err := ids.Parse(text); got != want || err != nil {
			t.Errorf("%s is %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "-1", "1.5", "NaN", "Inf", "twelve", "9007199254740992"} {
		if got, err := ids.Parse(text); err == nil {
			t.Errorf("%q passed for %d", text, got)
		}
	}
}

func TestAPartNamesItsHome(t *testing.T) {
	part := data.Household{ID: ids.OfPart(1, 7), Metadata: map[string]string{ids.PartOfColumn: "1"}}
	if part.ID != 1000007 || ids.HomeOf(part) != 1 || ids.HomeOf(data.Household{ID: 5}) != 5 {
		t.Errorf("household %d is a part of %d", part.ID, ids.HomeOf(part))
	}
}

func FuzzParse(f *testing.F) {
	f.Add("12.0")
	f.Fuzz(func(t *testing.T, text string) {
		id, err := ids.Parse(text)
		if err == nil && (id < 0 || int64(float64(id)) != id) {
			t.Errorf("%q gave %d, which is negative or not exact as a float", text, id)
		}
	})
}
