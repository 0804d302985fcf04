// Package analysis answers the usual questions about a home, a project or a cohort,
// from household_calculated and the weather. [Run] takes a [Request] and gives a [Result].
//
// To add an analysis, write a method of job in a file of its own, and list it in [All]. The command line,
// the explorer and the tests on edge cases find it there. The job has the homes that were asked for:
// meanInUnit averages them, eachHome reads them one by one, and fact, note and table fill in the result.
// The groups of --by, the season, the type of day, the weather and the step are applied around and below it.
package analysis

import (
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

const kW = "kW"

// Setting is a part of a [Request] that only some analyses use. Settings combine with |.
type Setting int

// The settings.
const (
	UsesVariable Setting = 1 << iota
	UsesUnit
	UsesArea
	UsesThreshold
	UsesDays
	UsesSeason
	UsesDayType
	UsesWeather
	UsesStep
	UsesDesign // the sizes of groups and the design temperature
	UsesGuarantee

	UsesCalendar = UsesSeason | UsesDayType
	// usedByAll are those of every analysis that gives no reason to refuse them.
	usedByAll = UsesCalendar | UsesWeather | UsesStep

	usesSeries = UsesVariable | UsesUnit | UsesArea
	usesGroups = UsesVariable | UsesArea
)

// Analysis describes one of [All].
type Analysis struct {
	// Name is for the command line, and Title and Help are for people.
	Name, Title, Help string
	// Question is the one that it answers. [All] keeps the analyses of a question together.
	Question string
	Uses     Setting
	// Unit is the one that it has unless the request chooses.
	Unit string

	run func(*job) error
	// refuses has, for those of usedByAll that make no sense here, the reason why.
	refuses refusals
	// wholeDays is for an analysis that sums days. A condition that held for some hours would leave it none.
	wholeDays bool
	// fallsWithSize is for a peak per home, which is lower for more homes however alike they are.
	fallsWithSize bool
}

// refusals has reasons by the settings that they are about. No setting is in two of its keys.
type refusals map[Setting]string

// All lists the analyses, in the order in which they are offered.
func All() []Analysis {
	return slices.Concat(
		answering("When is energy used?", ofTime()),
		answering("What does the grid need?", ofGrid()),
		answering("What does the cold do?", ofWeather()),
		answering("How does each home do?", ofHomes()),
	)
}

func answering(question string, analyses []Analysis) []Analysis {
	for i := range analyses {
		a := &analyses[i]
		a.Question = question
		a.Uses |= usedByAll
		for settings := range a.refuses {
			a.Uses &^= settings
		}
	}
	return analyses
}

func ofTime() []Analysis {
	return []Analysis{{
		Name: "day-profile", Title: "Day profile", Help: "mean and spread per clock time",
		Uses: usesSeries, Unit: kW, run: (*job).dayProfile,
	}, {
		Name: "week-profile", Title: "Week profile", Help: "the same per day of the week",
		Uses: usesSeries, Unit: kW, run: (*job).weekProfile,
	}}
}

func ofGrid() []Analysis {
	return []Analysis{{
		Name: "design-peak", Title: "Design peak", Help: "what any number of such homes draws at once, with an interval",
		Uses: usesGroups | UsesDesign, Unit: kW, run: (*job).designPeak,
	}, {
		Name: "load-duration", Title: "Load duration",
		Help: "import and export sorted downward, and the time above a threshold",
		Uses: usesSeries | UsesThreshold, Unit: kW, run: (*job).loadDuration, fallsWithSize: true,
	}, {
		Name: "peaks", Title: "Peaks", Help: "the highest steps, and the homes that made them",
		Uses: usesSeries, Unit: kW, run: (*job).peaks, fallsWithSize: true,
	}, {
		Name: "extremes", Title: "Highest and lowest period", Help: "the days with the extreme trailing mean",
		Uses: usesSeries | UsesDays, Unit: kW, run: (*job).extremes,
		refuses: refusals{UsesDayType | UsesWeather: "its periods are days in a row"},
	}, {
		Name: "simultaneity", Title: "Gelijktijdigheid", Help: "the coincidence factor of all the homes together",
		Uses: usesGroups | UsesDays, Unit: kW, run: (*job).simultaneity, fallsWithSize: true,
	}, {
		Name: "coincidence", Title: "Coincidence factor",
		Help: "a group's peak over the sum of its homes' peaks, by size",
		Uses: usesGroups, Unit: kW, run: (*job).coincidence, fallsWithSize: true,
	}}
}

func ofWeather() []Analysis {
	return []Analysis{{
		Name: "temperature", Title: "Against temperature",
		Help: "daily use and temperature, with the coldest two weeks",
		Uses: usesSeries, Unit: data.KWh, run: (*job).againstTemperature, wholeDays: true,
	}, {
		Name: "signature", Title: "Energy signature", Help: "daily use by temperature, and the heating limit",
		Uses: usesSeries, Unit: data.KWh, run: (*job).signature, wholeDays: true,
	}}
}

func ofHomes() []Analysis {
	return []Analysis{{
		Name: "statement", Title: "Yearly statement", Help: "each home's year in normal weather, against a guarantee",
		Uses: UsesVariable | UsesGuarantee, Unit: data.KWh, run: (*job).statement,
		refuses: refusals{usedByAll: "it is about whole years"},
	}, {
		Name: "heat-pump", Title: "Heat pumps", Help: "starts, run lengths, standby, backup element and what stands out",
		Unit: data.KWh, run: (*job).heatPumps, wholeDays: true,
	}, {
		Name: "appliances", Title: "Appliances", Help: "washing, drying, cooling and charging, from fine data",
		Unit: data.KWh, run: (*job).appliances, wholeDays: true,
		refuses: refusals{
			UsesStep:                  "it reads fine data at the shortest step that this allows",
			UsesDayType | UsesWeather: notWholeWeeks,
		},
	}, {
		Name: "cop", Title: "COP", Help: "heat delivered over heat pump electricity",
		Unit: data.KWh, run: (*job).cop, wholeDays: true,
	}, {
		Name: "bill", Title: "Bill", Help: "a fixed and a dynamic contract, with and without net metering",
		Unit: data.KWh, run: (*job).bill,
	}, {
		Name: "balance", Title: "Energy balance",
		Help: "readings against Diffs, self-consumption, negative household use",
		Uses: UsesArea, Unit: data.KWh, run: (*job).balance,
	}, {
		Name: "waste", Title: "Waste check", Help: "homes that stand out from their project",
		Uses: UsesArea, Unit: data.KWh, run: (*job).waste, wholeDays: true,
		refuses: refusals{UsesStep: "each of its checks has a step of its own, an hour or a day"},
	}}
}

// find looks an analysis up by name or title.
func find(name string) (Analysis, error) {
	var names []string
	for _, a := range All() {
		if strings.EqualFold(name, a.Name) || strings.EqualFold(name, a.Title) {
			return a, nil
		}
		names = append(names, a.Name)
	}
	return Analysis{}, data.Unknown(name, names)
}
