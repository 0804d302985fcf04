package knmi_test

import (
	"fmt"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/knmi"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestStationsByTheNamesInUse(t *testing.T) {
	for name, want := range map[string]int{
		"Cabauw Mast": 348, "cabauw": 348, "Twente": 290, "TWENTHE": 290, "Horst": 392, "Arcen": 391,
		"Hoorn (Terschelling)": 251, "Maastricht Aachen Airport": 380, "Groningen Airport Eelde": 280,
		"Vliegbasis Gilze Rijen": 350, "06260": 260, "260.0": 260, "999": 999, "Mast": 0, "Utrecht": 0, "": 0,
	} {
		if got, _ := knmi.Find(name); got.Number != want {
			t.Errorf("%q is station %d, want %d", name, got.Number, want)
		}
	}
}

func days(t *testing.T, first, last string) data.Period {
	period, err := data.Calendar{}.ParsePeriod(first, last)
	storetest.Must(t, err)
	return period
}

func TestTheNearestStationMeasuredAtTheTime(t *testing.T) {
	const (
		latitude  = 51.48
		longitude = 6.18
	) // in Arcen
	for _, c := range [][3]string{
		{"2023-01-01", "2023-12-31", "Arcen"},
		{"2026-01-01", "2026-12-31", "Horst"},
		{"2023-01-01", "2026-12-31", "Volkel"},
	} {
		if got, _ := knmi.Nearest(knmi.Stations(days(t, c[0], c[1])), latitude, longitude); got.Name != c[2] {
			t.Errorf("from %s to %s it is %s, want %s", c[0], c[1], got.Name, c[2])
		}
	}
	all, err := readTexts(t, "STN,YYYYMMDD,HH,T\n391,20230101,1,10\n392,20260101,1,20\n")
	storetest.Must(t, err)
	covering := knmi.Covering(all, days(t, "2026-01-01", "2026-01-01"))
	if got, _ := knmi.Nearest(covering, latitude, longitude); got.Name != "Horst" {
		t.Errorf("of the files it is %s", got.Name)
	}
}

func TestSyntheticWeatherNeverMixesWithKNMIs(t *testing.T) {
	const header = "# STN,YYYYMMDD,HH,T,FH,U\n"
	// The first line is as every demo has written it.
	const demo = "# SYNTHETIC weather from etd demo. These are not KNMI's observations.\n" + header +
		"260,20230101,1,41,30,80\n260,20230101,2,42,30,80\n"
	const measured = header + "260,20230101,1,124,,\n"
	for _, c := range []struct {
		files []string
		want  string
	}{
		{[]string{demo}, "[4.1 4.2] [3 3] true"},
		{[]string{measured, demo}, "[12.4] [NaN] false"},
		{[]string{demo, measured}, "[12.4] [NaN] false"},
		{[]string{demo + measured}, "[12.4] [NaN] false"},
		{[]string{demo, header + "344,20230101,1,124,,\n"}, "none"},
	} {
		all, err := readTexts(t, c.files...)
		storetest.Must(t, err)
		got := "none"
		if o := all[260]; o != nil {
			got = fmt.Sprint(o.Temperature, o.WindSpeed, o.Synthetic)
		}
		if got != c.want {
			t.Errorf("%q gives %s, want %s", c.files, got, c.want)
		}
	}
}
