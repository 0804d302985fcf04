// Package analysis answers the usual questions about a household, a project or
// a cohort, from household_calculated and the weather.
package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

// The defaults of a Request.
const (
	DefaultZone      = "Europe/Amsterdam"
	DefaultThreshold = 1.5 // kW
	DefaultDays      = 14

	maxDays = 3660
)

// Request describes an analysis. Only Name is needed.
type Request struct {
	Name string
	// Where picks the homes by their ids and metadata. Empty means all that the outputs have.
	Where string
	// Variable is an amount per step. The default is import, or what suits the analysis.
	Variable string
	// Unit is "kW" or "kWh". The default suits the analysis.
	Unit string
	// PerArea scales each home to 100 m² of floor. MeasuredOnly makes imputed values null.
	PerArea, MeasuredOnly bool
	Period                data.Period
	// Step is that of the mean, to which shorter ones are summed. By default only the homes
	// with the most common step count.
	Step time.Duration
	// Zone is where clock times are told.
	Zone string

	Threshold float64 // of the load duration curve
	Days      int     // of a trailing mean
	// Season is "summer" or "winter", and DayType "weekday" or "weekend". Empty means all.
	Season, DayType string
}

// Setting is a part of a Request that only some analyses use.
type Setting int

// The settings.
const (
	UsesVariable Setting = 1 << iota
	UsesUnit
	UsesArea
	UsesThreshold
	UsesDays
	UsesCalendar
	UsesStep

	usesDaily  = UsesVariable | UsesUnit | UsesArea
	usesSeries = usesDaily | UsesStep
	usesGroups = UsesVariable | UsesArea | UsesStep
)

// Analysis is one of [All].
type Analysis struct {
	Name, Title, Help string
	Uses              Setting
	Unit              string // by default
	run               func(*job) error
}

// All lists the analyses.
func All() []Analysis {
	return []Analysis{
		{"day-profile", "Day profile", "mean and spread per clock time", usesSeries | UsesCalendar, kW, func(j *job) error { return j.profile(1) }},
		{"week-profile", "Week profile", "the same per day of the week", usesSeries | UsesCalendar, kW, func(j *job) error { return j.profile(7) }},
		{"load-duration", "Load duration", "import and export sorted downward, and the time above a threshold", usesSeries | UsesThreshold, kW, (*job).loadDuration},
		{"peaks", "Peaks", "the highest steps, and the homes that made them", usesSeries, kW, (*job).peaks},
		{"extremes", "Highest and lowest period", "the days with the extreme trailing mean", usesSeries | UsesDays, kW, (*job).extremes},
		{"simultaneity", "Gelijktijdigheid", "the coincidence factor of all the homes together", usesGroups | UsesDays,
			kW, (*job).simultaneity},
		{"coincidence", "Coincidence factor", "a group's peak over the sum of its homes' peaks, by size", usesGroups, kW,
			(*job).coincidence},
		{"temperature", "Against temperature", "daily use and temperature, with the coldest two weeks", usesDaily,
			data.KWh, (*job).againstTemperature},
		{"signature", "Energy signature", "daily use by temperature, and the heating limit", usesDaily, data.KWh,
			(*job).signature},
		{"cop", "COP", "heat delivered over heat pump electricity", 0, data.KWh, (*job).cop},
		{"balance", "Energy balance", "readings against Diffs, self-consumption, negative household use", UsesArea, data.KWh, (*job).balance},
		{"waste", "Waste check", "homes that stand out from their project", UsesArea, data.KWh, (*job).waste},
	}
}

const kW = "kW"

// Find looks an analysis up by name or title.
func Find(name string) (Analysis, error) {
	var names []string
	for _, a := range All() {
		names = append(names, a.Name)
		if strings.EqualFold(name, a.Name) || strings.EqualFold(name, a.Title) {
			return a, nil
		}
	}
	return Analysis{}, data.Unknown(name, names)
}

// CheckZone reports a name that is no time zone.
func CheckZone(name string) error {
	_, err := data.ParseZone(name)
	return err
}

// Validate reports a request that no dataset could answer.
func (r Request) Validate() error {
	if _, err := Find(r.Name); err != nil {
		return err
	}
	if err := CheckZone(r.Zone); err != nil {
		return err
	}
	switch {
	case !slices.Contains([]string{"", "kw", "kwh"}, strings.ToLower(r.Unit)):
		return fmt.Errorf("the unit must be kW or kWh, not %q", r.Unit)
	case !slices.Contains([]string{"", "summer", "winter"}, r.Season):
		return fmt.Errorf("the season must be summer or winter, not %q", r.Season)
	case !slices.Contains([]string{"", "weekday", "weekend"}, r.DayType):
		return fmt.Errorf("the type of day must be weekday or weekend, not %q", r.DayType)
	case r.Step != 0 && !slices.Contains(data.Steps(), r.Step):
		return errors.New("the step must be 5min, 15min, 30min or 1h")
	case r.Days < 0 || r.Days > maxDays:
		return fmt.Errorf("the number of days must be from 1 to %d", maxDays)
	case r.Threshold < 0 || !data.IsFinite(r.Threshold):
		return errors.New("the threshold must be a number above 0")
	}
	return nil
}

// Restrict makes a request for this analysis, without the settings that it has no use for.
func (a Analysis) Restrict(r Request) Request {
	kept := Request{Name: a.Name, Where: r.Where, MeasuredOnly: r.MeasuredOnly, Period: r.Period, Zone: r.Zone, PerArea: r.PerArea && a.Uses&UsesArea != 0}
	if a.Uses&UsesVariable != 0 {
		kept.Variable = r.Variable
	}
	if a.Uses&UsesUnit != 0 {
		kept.Unit = r.Unit
	}
	if a.Uses&UsesThreshold != 0 {
		kept.Threshold = r.Threshold
	}
	if a.Uses&UsesStep != 0 {
		kept.Step = r.Step
	}
	if a.Uses&UsesDays != 0 {
		kept.Days = r.Days
	}
	if a.Uses&UsesCalendar != 0 {
		kept.Season = r.Season
		kept.DayType = r.DayType
	}
	return kept
}

// Variables lists what a request's Variable can be.
func Variables() (names []string) {
	for d := range data.Derived(data.NumDerived) {
		names = append(names, d.String())
	}
	for _, m := range data.Meters() {
		names = append(names, m.CalculatedDiff())
	}
	return names
}

// Run carries out an analysis. OnProgress, if not nil, gets the share of a pass over the homes that is done.
func Run(ctx context.Context, a *audit.Audit, request Request, onProgress func(transform.Progress)) (*Result, error) {
	if err := request.Validate(); err != nil {
		return nil, err
	}
	if err := CheckSettings(a); err != nil {
		return nil, err
	}
	analysis, _ := Find(request.Name)
	j := &job{Request: analysis.Restrict(request), ctx: ctx, onProgress: onProgress, audit: a, used: map[int64]tally{}}
	j.Result = &Result{
		Analysis: analysis.Name, Title: analysis.Title, Method: a.Status.Methods[data.Calculated], OutOfDate: isOutOfDate(a),
	}
	j.Threshold = cmp.Or(j.Threshold, DefaultThreshold)
	j.Days = cmp.Or(j.Days, DefaultDays)
	zone, _ := data.ParseZone(cmp.Or(j.Zone, DefaultZone))
	if j.Zone == "" && !a.Options.Zone.IsZero() {
		zone = a.Options.Zone
	}
	j.zone = zone.Location
	j.inPower = strings.EqualFold(cmp.Or(j.Unit, analysis.Unit), kW)
	j.Notes = a.Status.Caveats(data.Calculated)
	if err := j.findHomes(); err != nil {
		return nil, err
	}
	j.Clock = fmt.Sprintf("%v; stamps are %v", j.zone, a.Clock)
	if err := analysis.run(j); err != nil {
		return nil, err
	}
	j.From = j.localText(j.grid.Start)
	j.To = j.localText(j.grid.At(j.grid.Len))
	j.Homes = len(j.used)
	j.ImputedLeftOut = j.MeasuredOnly
	var all tally
	for _, own := range j.used {
		all.rows = all.rows + own.rows
		all.imputedRows = all.imputedRows + own.imputedRows
	}
	j.Imputed = float64(all.imputedRows) / float64(max(all.rows, 1))
	return j.Result, j.checkClock()
}
