package main

import "testing"

func TestAnalyseInGroupsAndAtSomeTimes(t *testing.T) {
	smallDemo(t)
	says(t, 0, "analyse peaks --by ProjectIdBSV --day-type weekday --when Temperatuur<9",
		"weekday, when Temperatuur<9, by ProjectIdBSV", "run 1", "households 1-8", "first_day")
	says(t, 0, "analyse peaks --by ProjectIdBSV --out -", "group,rank,time", "2,10,2023-01-")
	_, stderr := etd(t, 2, "analyse", "extremes", "--when", "Temperatuur < 0")
	wantText(t, stderr, "takes no condition on the weather, since its periods are days in a row")
}
