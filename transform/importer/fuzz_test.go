package importer_test

import (
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
)

// fuzzDesk has a home, so that a list or a history has something to be about.
func fuzzDesk(t *testing.T) *desk {
	d := newDesk(t, oneMeter("", "values: energy"))
	d.imports(d.rows("a.csv", "2023-07-01", "12:00=5 12:05=6"))
	return d
}

// A list of homes is merged, or else it leaves the mapped folder as it was.
func FuzzListOfHomes(f *testing.F) {
	f.Add("Our homes\nHuisId;Oppervlakte;ProjectId\nh;85,5;north\n")
	f.Add("HuisIdBSV,Meenemen,ProjectIdBSV\n1,nee,3\n")
	f.Fuzz(func(t *testing.T, text string) {
		d := fuzzDesk(t)
		before := d.state()
		if _, err := d.try(d.write("list.csv", text)); err != nil && d.state() != before {
			t.Errorf("the folder changed, although the import gave %v", err)
		}
		storetest.Read(t, d.folders.IndexPath())
	})
}

// A damaged history may stop a later delivery, but cannot change its values.
func FuzzHistory(f *testing.F) {
	f.Add(`{"folders": ["00"], "low_tariff": "2", "left_out": {"` + high + `": [{"at": 1, "amount": 2}]}}`)
	f.Add(`{"two_way": [99]`)
	f.Fuzz(func(t *testing.T, text string) {
		d := fuzzDesk(t)
		d.write(d.folders.MappedSidePath("household_1.json"), text)
		if _, err := d.try(d.rows("b.csv", "2023-07-01", "12:10=1 12:15=2")); err == nil {
			d.totals(highDiff, 14)
		}
	})
}
