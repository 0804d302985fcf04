package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// Run carries out an analysis on the outputs of the last run. It passes over a variable, a unit and the like
// if the analysis has no use for them, but refuses a choice of times or a step that it cannot honour.
// OnProgress, if not nil, gets the share of a pass over the homes that is done.
func Run(ctx context.Context, a *audit.Audit, request Request, onProgress func(transform.Progress)) (*Result, error) {
	return run(ctx, a, request, func(j *job) { j.onProgress = onProgress })
}

// Means gives a variable's mean per step, labelled by the steps' starts.
type Means func(variable string) (frame.Series, error)

// RunOnMeans is Run with given means in place of the homes' own, for an answer that must rest on what is published.
// It is for the analyses that only look at a mean. The request's Step must be that of the means.
func RunOnMeans(ctx context.Context, a *audit.Audit, request Request, means Means) (*Result, error) {
	return run(ctx, a, request, func(j *job) { j.givenMeans = means })
}

func run(ctx context.Context, a *audit.Audit, request Request, prepare func(*job)) (*Result, error) {
	analysis, err := request.Resolve()
	if err != nil {
		return nil, err
	}
	return carryOut(ctx, a, analysis, request, prepare)
}

func carryOut(
	ctx context.Context, a *audit.Audit, analysis Analysis, request Request, prepare func(*job),
) (*Result, error) {
	if err := checkSettings(a); err != nil {
		return nil, err
	}
	j, err := newJob(ctx, a, analysis, request)
	if err != nil {
		return nil, err
	}
	prepare(j)
	if err := j.findHomes(); err != nil {
		return nil, err
	}
	if j.By == "" {
		err = analysis.run(j)
	} else {
		err = j.compareGroups(analysis)
	}
	if err != nil {
		return nil, err
	}
	if err := j.conclude(); err != nil {
		return nil, err
	}
	return j.Result, j.checkClock()
}

// job is an analysis under way.
type job struct {
	Request
	*Result
	title      string
	ctx        context.Context
	audit      *audit.Audit
	onProgress func(transform.Progress)
	givenMeans Means // nil unless they take the place of the homes' own
	zone       *time.Location
	inPower    bool
	wholeDays  bool

	homes []*home
	// grid labels each row by its start, as the resampled tables do. chooseHomes or coverAll sets it.
	grid   data.Grid
	days   calendar // those that the grid touches
	roster group.Roster
	times  chosenTimes
	// stepOfGroups takes the place of the usual step where groups of homes differ in that.
	stepOfGroups time.Duration
	// shared has what remember keeps for the jobs of all groups.
	shared map[any]any
	// used has the homes that count in the result.
	used map[int64]tally
}

func newJob(ctx context.Context, a *audit.Audit, analysis Analysis, request Request) (*job, error) {
	request = analysis.Restrict(request)
	request.Threshold = cmp.Or(request.Threshold, DefaultThreshold)
	request.Days = cmp.Or(request.Days, DefaultDays)
	zone := data.Zone{Location: a.WallClock().Zone}
	if request.Zone != "" {
		var err error
		if zone, err = data.ParseZone(request.Zone); err != nil {
			return nil, err
		}
	}
	result := &Result{
		Analysis:       analysis.Name,
		Clock:          fmt.Sprintf("%v; stamps are %v", zone.Location, a.Clock),
		Method:         a.Status.Methods[data.Calculated],
		OutOfDate:      isOutOfDate(a),
		ImputedLeftOut: request.MeasuredOnly,
		Facts:          map[string]float64{},
		Notes:          a.Status.Caveats(data.Calculated),
	}
	if record := a.RunOf(data.Calculated); record != nil {
		result.Run = record.ID()
	}
	return &job{
		Request: request,
		Result:  result,
		title:   analysis.Title,
		ctx:     ctx,
		audit:   a,
		zone:    zone.Location,
		inPower: strings.EqualFold(cmp.Or(request.Unit, analysis.Unit), kW),
		used:    map[int64]tally{},
		shared:  map[any]any{},

		wholeDays: analysis.wholeDays,
	}, nil
}

// aside returns a job with the same notes, whose homes, grid and share imputed are not the result's.
func (j *job) aside() *job {
	other := *j
	other.used = map[int64]tally{}
	return &other
}

// remember works something out once for all groups. It is for an analysis that reads beyond the homes that were
// asked for, whose time would otherwise grow with the number of groups.
func remember[T any](j *job, key any, work func() (T, error)) (T, error) {
	if known, has := j.shared[key]; has {
		return known.(T), nil
	}
	made, err := work()
	if err == nil {
		j.shared[key] = made
	}
	return made, err
}

// variable returns the one that was asked for, or else a default, and makes it the result's subject.
func (j *job) variable(otherwise data.Derived) (data.Variable, error) {
	v := data.Describe(data.NameOfLabel(cmp.Or(j.Variable, otherwise.String())))
	if v.OfMeter() {
		v = amountOf(v.Meter)
	}
	names := slices.DeleteFunc(Variables(), func(name string) bool { return !j.homes[0].Has(name) })
	if !slices.Contains(names, v.Name) {
		return v, fmt.Errorf("the variable must be an amount per step, and %w", data.Unknown(j.Variable, names))
	}
	j.Subject = v.Label + " (" + v.Name + ")"
	return v, nil
}

// amountOf is a meter's column in household_calculated.
func amountOf(m data.Meter) data.Variable { return data.Describe(m.CalculatedDiff()) }

func totalOf(d data.Derived) data.Variable { return data.Describe(d.String()) }

// unit sets the result's unit for amounts of a variable per some time, and returns what to multiply them by.
func (j *job) unit(v data.Variable, per time.Duration) (factor float64) {
	unit, factor := v.UnitAt(per, j.inPower)
	j.Units = j.perArea(unit)
	return factor
}

func (j *job) perArea(unit string) string {
	if j.PerArea {
		return unit + " per 100 m²"
	}
	return unit
}
