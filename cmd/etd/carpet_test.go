package main

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestCarpetIsPrintedOrWritten(t *testing.T) {
	smallDemo(t)
	says(t, 0, "carpet --household 1", "Carpet · home 1 · import", "method analog · Europe/Amsterdam", "12:00┤")
	says(t, 0, "carpet --project 2 --variable heat-pump --ascii", "mean of 4 homes", "WarmtepompDiff", "/ imputed")
	says(t, 0, "carpet --household 1 --variable TemperatuurWoonkamer --out room.svg")
	wantText(t, readText(t, "room.svg"), "°C", "data:image/png")

	// A project's homes, taken one by one, have the project's mean.
	const hours = " --from 2023-01-05 --to 2023-01-05 --slot 1d --out -"
	ofProject := says(t, 0, "carpet --project 1"+hours)
	ofHomes := says(t, 0, "carpet --household 1,2,3,4"+hours, "mean of 4 homes")
	if upToMean, _, _ := strings.Cut(ofProject, ",kW"); !strings.HasPrefix(ofHomes, upToMean) {
		t.Errorf("the project has\n%s\nand its homes have\n%s", ofProject, ofHomes)
	}

	// In UTC, a day's mean in kW is its energy over 24 hours.
	mean := says(t, 0, "carpet --household 1 --zone UTC --from 2023-01-05 --to 2023-01-05 --slot 1d --out -")
	sum := says(t, 0, "export --table household_24h --household 1 --from 2023-01-05 --to 2023-01-05 --out - "+
		"--columns ElektriciteitsgebruikTotaalNetto")
	var power, energy float64
	_, err := fmt.Sscanf(strings.Split(mean, "\n")[1], "2023-01-05,00:00,%f,kW,1440", &power)
	storetest.Must(t, err)
	_, err = fmt.Sscan(sum[strings.LastIndex(sum, ",")+1:], &energy)
	storetest.Must(t, err)
	if math.Abs(24*power-energy) > 1e-6 || energy == 0 {
		t.Errorf("%v kW is not %v kWh", power, energy)
	}
}

func TestCarpetRefusesWhatItCannotDraw(t *testing.T) {
	smallDemo(t)
	says(t, 2, "carpet --household 1,2 --table mapped", "needs one home or one project")
	says(t, 2, "carpet --household 1 --slot 7min --out -", "divide a day")
	says(t, 2, "carpet --household 1 --out a.gif", ".svg or .png")
	says(t, 1, "carpet --household 99", "no household 99")
	says(t, 1, "carpet --household 1 --variable Netuitwiseling", "Netuitwisseling")
	says(t, 1, "carpet --household 1 --variable gas", "home 1 has no meter for gas")
	says(t, 1, "carpet --household 1 --from 2024-01", "no values")
	says(t, 1, "carpet --project 1 --table household_24h", "the table of project 1")
}
