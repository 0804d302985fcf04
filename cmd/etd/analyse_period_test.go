package main

import "testing"

func TestAnAnalysisReadsItsPeriodInTheDisplayZone(t *testing.T) {
	brokenDemo(t)
	etd(t, 0, "run")
	const day = "analyse peaks --household 2 --from 2023-04-03 --to 2023-04-03"
	says(t, 0, day, "2023-04-03 00:00+02:00 to 2023-04-04 00:00+02:00")
	says(t, 0, day+" --zone UTC", "2023-04-03 00:00+00:00 to 2023-04-04 00:00+00:00")
}
