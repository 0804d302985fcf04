package tui

import (
	"regexp"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
)

// smallDemoAnswers is false for an analysis that needs more homes, more days, rates or fine data.
func smallDemoAnswers(name string) bool {
	return !slices.Contains([]string{"design-peak", "bill", "statement", "appliances"}, name)
}

// axisOrBar also finds a home's bar of no length.
var axisOrBar = regexp.MustCompile(`┤|█|\d │ 0`)

func TestAnalyseScreen(t *testing.T) {
	d := exploreDemo(t).press(":", "Home 6", "enter", "7")
	for _, a := range analysis.All() {
		d.sees("Project 2 › " + a.Title)
		if smallDemoAnswers(a.Name) {
			d.sees("4 homes", "imputed", "Europe/Amsterdam")
			if !axisOrBar.MatchString(d.View()) {
				t.Errorf("%s has no plot:\n%s", a.Name, d.View())
			}
		}
		d.press("n")
	}
	d.press("A", "load dur", "enter").option("threshold").press("1.6", "enter").sees("above 1.6")
	d.option("imputed").sees("imputed and not counted")
	d.option("imputed").option("scale").sees("per 100 m²")
	d.option("scale")
	d.press("/", "Opervlakte > 1", "enter").sees("did you mean Oppervlakte?")
	d.press("ctrl+u", "HuisIdBSV > 5", "enter").sees("3 homes")
	d.press("t", "2023-01-05 to 2023-01-06", "enter").sees("2023-01-05 to 2023-01-07")

	d.press("u", "n").sees("Project 2 › Peaks")
	days := must(data.Calendar{}.ParsePeriod("2023-01-05", "2023-01-06"))
	request := analysis.Request{Name: "peaks", Where: "ProjectIdBSV == 2", Period: days}
	peak := must(analysis.Run(t.Context(), d.dataset.Audit, request, nil)).Tables[0].Links[0]
	d.press("enter").sees("The homes at 2023-01-0", "of the peak").press("enter").sees("[2 Plots]")
	if d.at.HomeID() != peak.Household || d.window.Cursor != peak.At {
		t.Errorf("the plot is at house %d, %v, and the peak at %+v", d.at.HomeID(), d.window.Cursor, peak)
	}
	d.press("w").sees("outdoors:", "°C").press("esc").sees("Project 2 › Peaks")
}

func TestAnalyseNeedsARun(t *testing.T) {
	d := explore(t, enterCase(t, "corrections", false), 80, 24)
	d.press("7").sees("which is not there")
	d.press("2", "e").sees("this is a preview")
}
