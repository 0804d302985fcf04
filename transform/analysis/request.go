package analysis

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// The defaults of a [Request].
const (
	DefaultZone      = data.DutchZone
	DefaultThreshold = 1.5 // kW
	DefaultDays      = 14
)

// mostDays is ten years, which is longer than any dataset that a trailing mean could be asked of.
const mostDays = 3660

// Request describes an analysis. Only Name is needed.
type Request struct {
	// Name is the name or the title of one of [All].
	Name string
	// Where picks the homes by their ids and metadata. Empty means all that the outputs have.
	Where string
	// Variable is one of [Variables], by name or label. The default is import, or what suits the analysis.
	Variable string
	// Unit is "kW" or "kWh". The default suits the analysis.
	Unit string
	// PerArea scales each home to 100 m² of floor.
	PerArea bool
	// MeasuredOnly makes imputed values null.
	MeasuredOnly bool
	// Period holds the starts of the steps that count, on the dataset's clock.
	Period data.Period
	// Step is that of the mean, to which shorter ones are summed. By default it is the shortest
	// that half of the homes can give.
	Step time.Duration
	// Zone is where clock times are told.
	Zone string

	Threshold float64 // of the load duration curve
	Days      int     // of a trailing mean
	// Sizes are the numbers of homes of a design peak, as in "10,50,250".
	Sizes string
	// DesignTemperature is the mean of the day that a design peak is also given for, in °C.
	DesignTemperature *float64
	// Against is the column of the index with the kWh a year that a statement is held against.
	Against string
	// Season is one of [Seasons], and DayType one of [DayTypes]. Empty means all.
	Season, DayType string
	// When is a condition on the [WeatherNames], such as "Windsnelheid > 5". Only times at which it holds count.
	When string
	// By is a column of the index. The homes are compared in groups by its values.
	By string
}

// Resolve returns the analysis that the request names. It reports a request that no dataset could answer.
func (r Request) Resolve() (Analysis, error) {
	analysis, err := find(r.Name)
	if err != nil {
		return analysis, err
	}
	if _, err := data.ParseZone(r.Zone); err != nil {
		return analysis, err
	}
	if _, err := parseWhen(r.When); err != nil {
		return analysis, err
	}
	if refused := analysis.Refused(r); len(refused) > 0 {
		return analysis, errors.New(refused[0])
	}
	if err := r.checkDesign(); err != nil {
		return analysis, err
	}
	switch {
	case !slices.Contains([]string{"", "kw", "kwh"}, strings.ToLower(r.Unit)):
		err = fmt.Errorf("the unit must be kW or kWh, not %q", r.Unit)
	case r.Season != "" && !slices.Contains(Seasons(), r.Season):
		err = fmt.Errorf("the season must be winter, spring, summer or autumn, not %q", r.Season)
	case r.DayType != "" && !slices.Contains(DayTypes(), r.DayType):
		err = fmt.Errorf("the type of day must be weekday or weekend, not %q", r.DayType)
	case r.Step != 0 && !slices.Contains(data.Steps(), r.Step):
		err = errors.New("the step must be 5min, 15min, 30min or 1h")
	case r.Days < 0 || r.Days > mostDays:
		err = fmt.Errorf("the number of days must be from 1 to %d", mostDays)
	case r.Threshold < 0 || !data.IsFinite(r.Threshold):
		err = errors.New("the threshold must be a number above 0")
	}
	return analysis, err
}

// Refused says, for each choice of a request that makes no sense for the analysis, why that is.
func (a Analysis) Refused(r Request) (reasons []string) {
	refuse := func(setting Setting, what string, isChosen bool) {
		for settings, why := range a.refuses {
			if isChosen && settings&setting != 0 {
				reasons = append(reasons, fmt.Sprintf("%s takes no %s, since %s", a.Name, what, why))
			}
		}
	}
	refuse(UsesSeason, "season", r.Season != "")
	refuse(UsesDayType, "type of day", r.DayType != "")
	refuse(UsesWeather, "condition on the weather", r.When != "")
	refuse(UsesStep, "step", r.Step != 0)
	return reasons
}

// Restrict makes a request for this analysis, without the settings that it has no use for.
func (a Analysis) Restrict(r Request) Request {
	r.Name = a.Name
	if a.Uses&UsesVariable == 0 {
		r.Variable = ""
	}
	if a.Uses&UsesUnit == 0 {
		r.Unit = ""
	}
	if a.Uses&UsesArea == 0 {
		r.PerArea = false
	}
	if a.Uses&UsesThreshold == 0 {
		r.Threshold = 0
	}
	if a.Uses&UsesDesign == 0 {
		r.Sizes = ""
		r.DesignTemperature = nil
	}
	if a.Uses&UsesGuarantee == 0 {
		r.Against = ""
	}
	if a.Uses&UsesDays == 0 {
		r.Days = 0
	}
	if a.Uses&UsesSeason == 0 {
		r.Season = ""
	}
	if a.Uses&UsesDayType == 0 {
		r.DayType = ""
	}
	if a.Uses&UsesWeather == 0 {
		r.When = ""
	}
	if a.Uses&UsesStep == 0 {
		r.Step = 0
	}
	return r
}

// Variables lists what a request's Variable can be: the amounts per step.
func Variables() []string {
	var names []string
	for d := range data.Derived(data.NumDerived) {
		names = append(names, d.String())
	}
	for _, m := range data.Meters() {
		names = append(names, m.CalculatedDiff())
	}
	return names
}
