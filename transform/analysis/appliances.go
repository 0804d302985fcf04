package analysis

import (
	"fmt"
	"slices"
	"sort"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/appliances"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// notWholeWeeks is why some kinds of days say nothing of a home's appliances: a Saturday's washes are not a year's.
const notWholeWeeks = "a week and a year cannot be told from some kinds of days"

// appliances sums up the cycles in each home's fine data.
func (j *job) appliances() error {
	if err := j.coverAll(); err != nil {
		return err
	}
	homes, err := j.readAppliances()
	if err != nil {
		return err
	}
	if err := appliances.CheckAny(homes); err != nil {
		return err
	}
	for _, note := range appliances.Notes(homes) {
		j.note("%s", note)
	}
	homes = slices.DeleteFunc(homes, func(h *appliances.Home) bool { return h.Lacks != "" })

	j.Units = "cycles a week"
	j.listAppliances(homes)
	j.plotAppliances(homes)
	j.sumUpAppliances(homes)

	j.Steps = nil
	var all group.Span
	all.From, all.To = homes[0].Span()
	for _, h := range homes {
		from, to := h.Span()
		all = group.Span{From: min(all.From, from), To: max(all.To, to)}
		j.Steps = append(j.Steps, h.Step)
		j.used[h.ID] = tally{meters: metersBehind(data.DomesticTotal.String())} // nothing in fine data is imputed
	}
	j.Steps = slices.Compact(slices.Sorted(slices.Values(j.Steps)))
	return j.cover(all, j.grid.Step)
}

// readAppliances returns what each of the job's homes shows in the chosen times.
func (j *job) readAppliances() (homes []*appliances.Home, err error) {
	for i, h := range j.homes {
		if err := j.ctx.Err(); err != nil {
			return nil, err
		}
		found, err := appliances.Find(j.ctx, j.audit, h.ID)
		if err != nil {
			return nil, readError{err}
		}
		times := j.timesOf(h)
		homes = append(homes, found.Within(func(at data.Stamp) bool { return j.Period.Holds(at) && times.hold(at) }))
		if j.onProgress != nil && found.Lacks == "" {
			done := float64(i+1) / float64(len(j.homes))
			j.onProgress(transform.Progress{Fraction: done, Activity: "looking for appliances"})
		}
	}
	return homes, nil
}

func (all stretches) hold(at data.Stamp) bool {
	next := sort.Search(len(all), func(i int) bool { return all[i].To > at })
	return next < len(all) && all[next].From <= at
}

// listAppliances lets each row lead to a cycle of its own.
func (j *job) listAppliances(homes []*appliances.Home) {
	summaries := &Table{ResultTable: appliances.SummaryTable(homes)}
	advice := &Table{ResultTable: appliances.AdviceTable(homes)}
	for _, h := range homes {
		for _, s := range h.Summaries() {
			summaries.Links = append(summaries.Links, linkToCycle(h.ID, s.Last.From))
		}
		for _, a := range h.Advice() {
			advice.Links = append(advice.Links, linkToCycle(h.ID, a.Example))
		}
	}
	j.Tables = append(j.Tables, summaries, advice)
}

func linkToCycle(id int64, start data.Stamp) Link {
	return Link{Household: id, Variable: data.ImportTotal.String(), At: start}
}

// plotAppliances has a bar for each kind, with its mean over the homes in which it was seen.
func (j *job) plotAppliances(homes []*appliances.Home) {
	perWeek := map[appliances.Kind][]float64{}
	for _, h := range homes {
		kWh := map[appliances.Kind]float64{}
		for _, c := range h.Cycles {
			kWh[c.Kind] += c.KWh
		}
		for _, s := range h.Summaries() {
			perWeek[s.Kind] = append(perWeek[s.Kind], s.PerWeek*kWh[s.Kind]/float64(s.Cycles))
		}
	}
	figure := Figure{Axis: Category, XLabel: "appliance", YLabel: "kWh a week"}
	bars := Line{Name: "use", Style: Bars}
	for _, kind := range appliances.Kinds() {
		if own := perWeek[kind]; own != nil {
			bars.add(float64(len(figure.Categories)), data.Mean(own))
			figure.Categories = append(figure.Categories, appliances.Words(kind))
		}
	}
	figure.Lines = []Line{bars}
	j.figure(figure)
}

func (j *job) sumUpAppliances(homes []*appliances.Home) {
	perWeek := map[appliances.Kind][]float64{}
	var named []string
	for _, h := range homes {
		for _, s := range h.Summaries() {
			perWeek[s.Kind] = append(perWeek[s.Kind], s.PerWeek)
		}
		for _, advice := range h.Advice() {
			named = append(named, advice.Check)
		}
	}
	var rates []string
	cycles := 0
	for _, h := range homes {
		cycles += len(h.Cycles)
	}
	for _, kind := range appliances.Kinds() {
		median := data.Median(perWeek[kind])
		j.Facts[kind.String()+"_per_week"] = median
		if !data.IsNull(median) && kind != appliances.Fridge {
			rates = append(rates, fmt.Sprintf("%s %.1f", appliances.Words(kind), median))
		}
	}
	words := data.Count(cycles, "cycle")
	if len(rates) > 0 {
		words = "cycles a week: " + data.List(rates)
	}
	if len(rates) > 0 && len(homes) > 1 {
		words += ", in the median home that has one"
	}
	j.fact("cycles", float64(cycles), "%s", words)
	j.Facts["findings"] = float64(len(named))
	if len(named) > 0 {
		j.fact("findings", float64(len(named)), "advice on %s", data.List(unique(named)))
	}
}

// addAppliances adds the advice that fine data gives, unless a home's project has shown the same already.
// A home with enough of that data counts as checked.
func (j *job) addAppliances(remarks []remark, checked map[int64]float64) ([]remark, error) {
	if j.DayType != "" || j.When != "" {
		j.note("no advice on appliances, since %s", notWholeWeeks)
		return remarks, nil
	}
	homes, err := j.readAppliances()
	if err != nil {
		return nil, err
	}
	for i, found := range homes {
		h := j.homes[i]
		if found.CanAdvise() {
			checked[h.ID] = 0
		}
		for _, advice := range found.Advice() {
			isSame := func(r remark) bool { return r.home.ID == h.ID && r.check == advice.Check }
			if !slices.ContainsFunc(remarks, isSame) {
				remarks = append(remarks, remark{
					home: h, check: advice.Check, variable: data.ImportTotal.String(), at: advice.Example,
					kWh: advice.KWhPerYear * h.scale, words: advice.Words,
				})
			}
		}
	}
	for _, note := range appliances.Notes(homes) {
		j.note("%s", note)
	}
	return remarks, nil
}
