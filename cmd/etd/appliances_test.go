package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
)

// dishwasherWatts has a home whose dishwasher runs from 20:00 to 21:20, and heats for the wash and for the rinse.
func dishwasherWatts(at time.Time) int {
	const standby = 90
	switch minute := 60*(at.Hour()-20) + at.Minute(); {
	case minute >= 10 && minute < 24, minute >= 65 && minute < 77:
		return standby + 2070
	case minute >= 0 && minute < 80:
		return standby + 70
	}
	return standby
}

func TestAppliancesFromALogWithoutARun(t *testing.T) {
	t.Chdir(t.TempDir())
	first := time.Date(2024, time.June, 1, 0, 0, 0, 0, time.UTC)
	lines := []string{"time_utc,mains_w"}
	for at := first; at.Before(first.AddDate(0, 0, 10)); at = at.Add(30 * time.Second) {
		lines = append(lines, fmt.Sprintf("%s,%d", at.Format(time.DateTime), dishwasherWatts(at)))
	}
	writeFile(t, "home.csv", strings.Join(lines, "\n"))
	says(t, 0, "import home.csv --accept-draft --clock UTC+2")
	says(t, 0, "appliances --from 2024-06-03 --to 2024-06-04 --out cycles.csv", "wrote", "under 28 days")

	rows, err := csv.NewReader(strings.NewReader(readText(t, "cycles.csv"))).ReadAll()
	storetest.Must(t, err)
	if !slices.Equal(rows[0], []string{"household", "appliance", "start", "end", "kwh"}) || len(rows) < 3 {
		t.Fatalf("the file has %q", rows)
	}
	for _, row := range rows[1:] {
		day, clock, _ := strings.Cut(row[2], "T")
		if day < "2024-06-03" || day > "2024-06-04" || clock < "19:30" || clock > "21:20" {
			t.Errorf("nothing ran at %q", row)
		}
	}
	// The cycle of 20:00 UTC is at 22:00 in Amsterdam, and on the next day in Tokyo.
	says(t, 0, "appliances --from 2024-06-03 --to 2024-06-03 --zone Asia/Tokyo", "2024-06-02T20:")
	says(t, 2, "appliances --appliance dishwaser", "did you mean dishwasher?")
	says(t, 1, "appliances --from 2025-01-01", "no fine data in this period")
	writeFile(t, "mine.csv", "a,b\n1,2\n")
	says(t, 2, "appliances --out mine.csv", "--overwrite")
	says(t, 0, "appliances --out mine.csv --overwrite", "wrote")
}

func TestTheDemoOfAppliances(t *testing.T) {
	t.Chdir(t.TempDir())
	says(t, 0, "demo . --no-ui --appliances --days 35")
	var document struct {
		Appliances []struct{ Appliance string }
		Advice     []struct{ Check string }
	}
	storetest.Must(t, json.Unmarshal([]byte(says(t, 0, "appliances --json")), &document))
	const planted = "{[{washing_machine} {dishwasher} {tumble_dryer} {fridge}] [{thirsty dryer} {hot washes}]}"
	if got := fmt.Sprint(document); got != planted {
		t.Errorf("it finds %s", got)
	}
	says(t, 0, "analyse appliances", "10s steps", "washing_machine", "2023-02-05 01:00+01:00")
	says(t, 0, "analyse appliances --from 2023-01-11 --to 2023-01-20", " 10.0", "under 28 days")
	says(t, 2, "analyse appliances --day-type weekend", "takes no type of day")
	says(t, 0, "analyse waste --day-type weekend", "no advice on appliances")
	says(t, 0, "analyse waste", "2 findings in 1 of the 1 home checked", "wash at 40 °C (medium confidence")

	// Another demo leaves none of its fine data behind.
	says(t, 0, "demo . --no-ui --households 1 --days 1")
	says(t, 1, "appliances", "there is no fine data", "etd demo --appliances")
}

func BenchmarkAppliancesInAYear(b *testing.B) {
	b.Chdir(b.TempDir())
	storetest.Must(b, synth.WriteAppliances(b.Context(), store.Workspace("."), synth.Size{Days: 365, Seed: 1}))
	for b.Loop() {
		if code := execute(b.Context(), []string{"appliances", "--out", "cycles.csv"}, io.Discard, os.Stderr); code != 0 {
			b.Fatal("exit code", code)
		}
	}
}
