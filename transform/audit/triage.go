package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// PoorScore is the score from which a home deserves a look.
const PoorScore = 10

// Triage is how far a home or a project can be trusted.
type Triage struct {
	// Household has only its Project set in a project's triage.
	data.Household
	// Quality is nil for a project, and for a home that is not assessed yet or cannot be. Err then says why not.
	Quality *coverage.Household
	Err     error
	// Preview says that the imputation was worked out in memory, because the outputs lack it or are out of date.
	Preview bool
	// Homes counts a project's included homes, and Assessed those that its measures rest on.
	Homes, Assessed int
	// Meters is per meter, and All over all of them, so its amounts mix units.
	Meters [data.NumMeters]coverage.Meter
	All    coverage.Meter

	// Findings are the home's, and those that it shares with its project. They are shared, and must not be changed.
	Findings []*transform.Finding

	// Score is about the percentage of the data that is not to be trusted. Reasons says why, worst first.
	Score   float64
	Reasons []string

	energy, imputedEnergy, removedEnergy  float64 // kWh, over the electricity meters
	peakImport                            float64 // kW
	repeaters, failedChecks, openFindings int
	poorHomes                             int
	atStake                               float64 // kWh, in the open findings
}

// Triage judges a home, which it reads only the first time. One that cannot be read is the worst of all.
func (a *Audit) Triage(ctx context.Context, h data.Household) *Triage {
	quality, err := a.assess(ctx, h.ID)
	var findings []*transform.Finding
	if all, err := a.find(ctx); err == nil { // it fails only if it is cancelled
		findings = all.byHome[h.ID]
	}
	t := a.judge(h, quality, findings)
	if err != nil {
		t.Err = err
		t.Score = unreadableScore
		t.poorHomes = 1
		t.Reasons = []string{err.Error()}
	}
	return t
}

// KnownTriage is [Audit.Triage] without reading anything. If the home is not known yet, the triage has no
// measures or, so that a screen need not go blank, those of one from an earlier Audit. Earlier may be nil.
func (a *Audit) KnownTriage(h data.Household, earlier *Triage) (t *Triage, known bool) {
	quality := a.knownQuality(h.ID)
	all := a.found.Load()
	known = quality != nil && all != nil
	var findings []*transform.Finding
	if earlier != nil {
		quality = cmp.Or(quality, earlier.Quality)
		findings = earlier.Findings
	}
	if all != nil {
		findings = all.byHome[h.ID]
	}
	return a.judge(h, quality, findings), known
}

// knownQuality returns nil for a home that would have to be read.
func (a *Audit) knownQuality(id int64) *coverage.Household {
	quality, _ := cache.Peek[*coverage.Household](a.quality, id)
	return quality
}

// readMeasured makes known what the last run measured in some projects, as far as that still holds.
func (a *Audit) readMeasured(projects ...int64) {
	for quality, err := range a.measured.Of(projects...) {
		if err != nil {
			return // the homes are assessed instead
		}
		if h, isListed := a.byID[quality.ID]; isListed && a.wasRun(h) {
			cache.Put(a.quality, h.ID, quality, qualityBytes)
		}
	}
}

func (a *Audit) assess(ctx context.Context, id int64) (*coverage.Household, error) {
	if h := a.byID[id]; a.IsLarge() && a.wasRun(h) && a.knownQuality(id) == nil {
		a.readMeasured(h.Project)
	}
	if known := a.knownQuality(id); known != nil {
		return known, nil
	}
	h, err := a.openHome(ctx, id, current)
	if err != nil {
		return nil, err
	}
	defer h.table.Close()
	return a.assessOpen(ctx, h)
}

func (a *Audit) assessOpen(ctx context.Context, h *home) (*coverage.Household, error) {
	if known := a.knownQuality(h.id); known != nil {
		return known, nil
	}
	quality, err := h.assess(ctx)
	if err != nil {
		return nil, err
	}
	if mapped, err := a.Folders.MappedRows(h.id); err == nil {
		quality.AddRemovedAtImport(mapped.Removed())
	}
	cache.Put(a.quality, h.id, quality, qualityBytes)
	return quality, nil
}

// judge takes a nil quality for a home that has not been assessed.
func (a *Audit) judge(h data.Household, quality *coverage.Household, findings []*transform.Finding) *Triage {
	t := &Triage{Household: h, Quality: quality, Preview: !a.wasRun(a.byID[h.ID]), Homes: 1, peakImport: data.Null()}
	if quality == nil {
		return t
	}
	t.Assessed = 1
	t.Findings = findings
	for _, f := range findings {
		if f.State == transform.Open {
			t.openFindings++
			t.atStake += f.KWh / float64(len(f.Homes))
		}
	}
	t.Meters = quality.Meters
	t.failedChecks = len(failedChecks(t))
	for _, m := range data.Meters() {
		if quality.Meters[m].Present {
			t.addMeter(m)
		}
	}
	for _, f := range reasonsOf(t) {
		t.Score += f.weight
		if f.text != "" {
			t.Reasons = append(t.Reasons, f.text)
		}
	}
	if t.Score >= PoorScore {
		t.poorHomes = 1
	}
	return t
}

func (t *Triage) addMeter(m data.Meter) {
	q := &t.Meters[m]
	t.All.Add(q)
	if m.Unit() == data.KWh {
		t.energy += q.Total
		t.imputedEnergy += q.ImputedAmount
		t.removedEnergy += q.Removed
	}
	if m.IsImport() {
		t.raisePeak(q.Peak / t.Quality.Grid.Step.Hours())
	}
	if q.Repeats > 0 {
		t.repeaters++
	}
}

func (t *Triage) raisePeak(kW float64) {
	if data.IsNull(t.peakImport) || kW > t.peakImport {
		t.peakImport = kW
	}
}

// SumUp returns the triage of each project among some homes, worst first, and that of them all.
// Only included homes count, and the score is the mean of theirs.
func SumUp(homes []*Triage) (projects []*Triage, whole *Triage) {
	members := map[int64][]*Triage{}
	for _, t := range homes {
		members[t.Project] = append(members[t.Project], t)
	}
	for id, own := range members {
		projects = append(projects, sum(id, includedAmong(own)))
	}
	slices.SortFunc(projects, WorstFirst)
	return projects, sum(data.NoProject, includedAmong(homes))
}

func includedAmong(homes []*Triage) []*Triage {
	return slices.DeleteFunc(slices.Clone(homes), func(t *Triage) bool { return t.Status != data.Included })
}

// ProjectTriage judges a project's included homes, and keeps only their sum.
func (a *Audit) ProjectTriage(ctx context.Context, project int64) *Triage {
	t := emptySum(project)
	for _, h := range a.included[project] {
		t.add(a.Triage(ctx, h))
	}
	return t.conclude()
}

// UnassessedProject is a project's triage without any measures.
func (a *Audit) UnassessedProject(project int64) *Triage {
	t := emptySum(project)
	t.Homes = len(a.included[project])
	return t
}

// SumProjects returns the triage of some projects together.
func SumProjects(projects []*Triage) *Triage { return sum(data.NoProject, projects) }

func emptySum(project int64) *Triage {
	return &Triage{Household: data.Household{Project: project}, peakImport: data.Null()}
}

// sum takes homes or projects.
func sum(project int64, members []*Triage) *Triage {
	t := emptySum(project)
	for _, member := range members {
		t.add(member)
	}
	return t.conclude()
}

// conclude ends a sum.
func (t *Triage) conclude() *Triage {
	t.Score /= float64(max(t.Homes, 1))
	if t.poorHomes > 0 {
		t.Reasons = append(t.Reasons, fmt.Sprintf("%d of %d homes score %d or worse", t.poorHomes, t.Homes, PoorScore))
	}
	for _, m := range data.Meters() {
		if share := t.Meters[m].Share(); share > coverage.HeavyShare {
			t.Reasons = append(t.Reasons, describeImputed(m, share))
		}
	}
	return t
}

// add counts a home or a project into a sum.
func (t *Triage) add(h *Triage) {
	t.Preview = t.Preview || h.Preview
	t.Homes += h.Homes
	t.Assessed += h.Assessed
	t.Score += h.Score * float64(h.Homes)
	t.poorHomes += h.poorHomes
	if h.Assessed == 0 {
		return
	}
	for m := range h.Meters {
		t.Meters[m].Add(&h.Meters[m])
	}
	t.All.Add(&h.All)
	t.energy += h.energy
	t.imputedEnergy += h.imputedEnergy
	t.removedEnergy += h.removedEnergy
	t.repeaters += h.repeaters
	t.openFindings += h.openFindings
	t.atStake += h.atStake
	t.failedChecks += h.failedChecks
	t.raisePeak(h.peakImport)
}

// WorstFirst orders by score, and then by project and id.
func WorstFirst(a, b *Triage) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
}

// Extent returns the time that the assessed among some homes span, at the shortest of their steps.
func Extent(homes []*Triage) data.Grid {
	var extent data.Grid
	var last data.Stamp
	for _, t := range homes {
		if t.Quality == nil {
			continue
		}
		own := t.Quality.Grid
		if extent.Step == 0 {
			extent = own
			last = own.Last()
		}
		extent.Start = min(extent.Start, own.Start)
		extent.Step = min(extent.Step, own.Step)
		last = max(last, own.Last())
		extent.Len = extent.Row(last) + 1
	}
	return extent
}
