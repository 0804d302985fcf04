package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// spelling is a way in which a home's id is written, from some line of a delivery on.
type spelling struct {
	name string
	from *delivery
	line int32
}

func (h *home) addSpelling(s spelling) {
	if !slices.ContainsFunc(h.spellings, func(other spelling) bool { return other.name == s.name }) {
		h.spellings = append(h.spellings, s)
	}
}

// otherSpelling returns one that differs from the home's name only in what we fold, if the files or the index have any.
func (h *home) otherSpelling() (string, bool) {
	if len(h.spellings) > 1 {
		return h.spellings[1].name, true
	}
	return h.listedName, h.listedName != "" && h.listedName != h.name
}

func (h *home) foldingError(evidence string) error {
	other, _ := h.otherSpelling()
	return fmt.Errorf("the ids %q and %q count as one home, but %s; if they are two, give the import's home exact: true",
		h.name, other, evidence)
}

// stretch is a meter's readings or amounts in one file, or in the stored table.
type stretch struct {
	where    string
	batch    string
	isStored bool
	stamps   []data.Stamp
	values   []float64
}

func (s *stretch) add(stamp data.Stamp, v float64) {
	if !data.IsNull(v) {
		s.stamps = append(s.stamps, stamp)
		s.values = append(s.values, v)
	}
}

// stretches takes the points apart by their file, and within one by the spelling of the id.
func (p *points) stretches() (all []*stretch) {
	type source struct {
		*series
		spelling int
	}
	bySource := map[source]*stretch{}
	var last source
	var current *stretch
	for i, o := range p.origins {
		key := source{series: p.parts[o.part].series}
		for n, s := range p.home.spellings {
			if s.from == key.from && s.line <= o.line {
				key.spelling = n
			}
		}
		if key != last {
			last = key
			current = bySource[key]
		}
		if current == nil {
			current = &stretch{where: key.from.name, batch: key.from.batch}
			bySource[key] = current
			all = append(all, current)
		}
		if p.isAmounts() {
			current.add(p.stamps[i], p.amountOf(i))
		} else {
			current.add(p.stamps[i], p.values[i])
		}
	}
	return all
}

func (t *homeTable) storedStretch(p *points) (*stretch, error) {
	name := p.name
	if p.isAmounts() {
		name = p.meter.Diff()
	}
	values, err := t.series(data.RawPrefix+name, name)
	s := &stretch{where: "what was imported before", isStored: true}
	for row, v := range values {
		s.add(t.grid.At(row), v)
	}
	return s, err
}

// edgeRows are looked at where two stretches meet, so that one wrong reading does not count.
const edgeRows = 5

// levelAt returns the median of the readings from one row up to another.
func (s *stretch) levelAt(from, to int) float64 {
	return data.Quantile(data.Sorted(s.values[max(from, 0):min(to, len(s.values))]), 0.5)
}

// perHour is the stretch's mean use.
func (s *stretch) perHour() float64 {
	n := len(s.values)
	hours := time.Duration(s.stamps[n-1] - s.stamps[0]).Hours()
	return (s.levelAt(n-edgeRows, n) - s.levelAt(0, edgeRows)) / max(hours, 1)
}

// kinship is what a meter's stretches show of being one home's.
type kinship struct {
	// compared says that there were readings to compare. Misfit describes two that cannot be of one meter.
	compared bool
	misfit   string
	// isNewMeter says that the later of those starts as a meter does that has just been put in, or counts in another unit.
	isNewMeter bool
	// goesOn says that the delivery plainly continues the stored table.
	goesOn bool
	links  []link
}

// link notes that one stretch plainly goes on from another.
func (k *kinship) link(a, b *stretch) {
	k.goesOn = k.goesOn || a.isStored || b.isStored
	k.links = append(k.links, link{a.batch, b.batch})
}

// join compares the start of some readings with those of a stretch that started no later. The limit is per hour.
func (k *kinship) join(a, b *stretch, p *points, limit float64) {
	const (
		// A home may use this many times more between its exports than in them, or this share of the limit.
		busier, modestShare = 3, 0.03
		hoursAtLimit        = 4
		soon                = 7 * data.Day
	)
	at, _ := slices.BinarySearch(a.stamps, b.stamps[0]+1)
	before := a.levelAt(at-edgeRows, at)
	after := b.levelAt(0, edgeRows)
	if before == 0 && after == 0 {
		return
	}
	k.compared = true
	hours := time.Duration(b.stamps[min(edgeRows, len(b.stamps))-1] - a.stamps[max(at-edgeRows, 0)]).Hours()
	most := hours*max(busier*a.perHour(), busier*b.perHour(), modestShare*limit) + limit*min(hours, hoursAtLimit)
	if rise := after - before; a.values[at-1] == b.values[0] || rise >= -limit*data.BaseStep.Hours() && rise <= most {
		if time.Duration(b.stamps[0]-a.stamps[at-1]) <= soon {
			k.link(a, b)
		}
		return
	}
	k.isNewMeter = after <= most || changesUnit([]float64{before, after})
	k.misfit = fmt.Sprintf("%s is %s at %v in %s, and %s at %v in %s", p.name,
		data.Exact(a.values[at-1]), a.stamps[at-1], a.where, data.Exact(b.values[0]), b.stamps[0], b.where)
}

// overlaps reports amounts that are the same wherever both have one, and that are enough to be no chance.
func overlaps(a, b *stretch) bool {
	const enough = 3
	same := 0
	other := 0
	for i, stamp := range b.stamps {
		at, found := slices.BinarySearch(a.stamps, stamp)
		if !found || b.values[i] == 0 {
			continue
		}
		if differ(a.values[at], b.values[i]) {
			other++
		} else {
			same++
		}
	}
	return same > other && (same >= enough || same == len(b.stamps))
}

// kinshipOfAmounts takes stretches in order of time. Amounts show nothing but where they overlap.
func kinshipOfAmounts(all []*stretch) (k kinship) {
	for i, a := range all {
		for _, b := range all[i+1:] {
			if b.stamps[0] > a.stamps[len(a.stamps)-1] {
				break
			}
			if overlaps(a, b) {
				k.link(a, b)
			}
		}
	}
	return k
}

func (j *job) kinshipOf(t *homeTable, p *points) (k kinship, err error) {
	stored, err := t.storedStretch(p)
	if err != nil {
		return k, err
	}
	all := append([]*stretch{stored}, p.stretches()...)
	all = slices.DeleteFunc(all, func(s *stretch) bool { return s.stamps == nil })
	slices.SortStableFunc(all, func(a, b *stretch) int { return cmp.Compare(a.stamps[0], b.stamps[0]) })
	if p.isAmounts() {
		return kinshipOfAmounts(all), nil
	}
	latest := all[0]
	for _, s := range all[1:] {
		k.join(latest, s, p, j.Limits.PerStep(p.meter, time.Hour))
		if k.misfit != "" {
			break
		}
		if s.stamps[len(s.stamps)-1] > latest.stamps[len(latest.stamps)-1] {
			latest = s
		}
	}
	return k, nil
}

// kinshipOfHome goes by all meters, since one of them may have a fault. A built-in import's files
// may have the same name or id for any home, so there one register of the grid's meter is enough.
func (j *job) kinshipOfHome(t *homeTable, all []*points, namesNoOne bool) (home kinship, err error) {
	fits := false
	for _, p := range all {
		if p.kind == sensor {
			continue
		}
		k, err := j.kinshipOf(t, p)
		if err != nil {
			return home, err
		}
		if k.misfit != "" && namesNoOne && (p.isOfGrid() || p.meter == data.Gas) {
			return k, nil
		}
		fits = fits || k.compared && (k.misfit == "" || k.isNewMeter)
		home.misfit = cmp.Or(home.misfit, k.misfit)
		home.goesOn = home.goesOn || k.goesOn
		home.links = append(home.links, k.links...)
	}
	if fits {
		home.misfit = ""
	}
	return home, nil
}

// isVouchedFor reports whether the user has named a delivery's home, or the supplier of its ids.
func (j *job) isVouchedFor(d *delivery) bool {
	return j.Home != "" || d.Home.Name != "" || j.Supplier != "" && !d.byFileName
}

// checkOneHome stops rows from joining a home that they share only a file's name with,
// or an id that is not quite the same, or that another supplier may have given.
func (j *job) checkOneHome(t *homeTable, all []*points) error {
	d := t.home.series[0].from
	own := t.noteBatches()
	_, isRespelled := t.otherSpelling()
	inOtherProject := j.Project == "" && t.project != "" && t.listedProject != "" &&
		!strings.EqualFold(t.project, t.listedProject) && !strings.EqualFold(t.listedProject, t.supplier)
	hasSeveralFiles := slices.ContainsFunc(t.home.series, func(s *series) bool { return s.from != d })
	needsProof := !j.isVouchedFor(d) && (t.grid.Len > 0 || hasSeveralFiles)
	if !isRespelled && !inOtherProject && !needsProof {
		return nil
	}
	k, err := j.kinshipOfHome(t, all, d.builtIn || isRespelled)
	isKin := k.misfit == "" && (k.goesOn || t.grid.Len == 0)
	switch {
	case err != nil:
		return err
	case inOtherProject && !isKin:
		return projectsError(t.home, t.listedProject, t.project)
	case isRespelled && k.misfit != "":
		return t.foldingError(k.misfit)
	case !needsProof:
		return nil
	case k.misfit != "":
		return t.askWhose(d, "their readings are not one meter's: "+k.misfit, hasSeveralFiles)
	case d.batch != "" && k.links == nil && t.mixesRegisters(all):
		return t.askWhose(d, "one has a single register for import, and another has tariffs", hasSeveralFiles)
	}
	if other := t.stranger(own, k.links); other != nil {
		doubt := other.name + " has another folder or name than the others, and does not plainly go on from them"
		return t.askWhose(other, doubt, hasSeveralFiles)
	}
	return nil
}

// mixesRegisters reports a home that gets its import in one register from some files, and by tariff from others.
// Their readings cannot be compared.
func (t *homeTable) mixesRegisters(all []*points) bool {
	single := map[*delivery]bool{}
	byTariff := map[*delivery]bool{} // nil stands for the stored table
	note := func(m data.Meter, d *delivery) {
		if m == data.ImportSingle {
			single[d] = true
		} else if m.IsImport() {
			byTariff[d] = true
		}
	}
	for _, m := range data.Meters() {
		if m.IsImport() && t.hasValues(m) {
			note(m, nil)
		}
	}
	for _, p := range all {
		for i := 0; i < len(p.origins) && p.isOfGrid(); i++ {
			if i == 0 || p.origins[i].part != p.origins[i-1].part {
				note(p.meter, p.parts[p.origins[i].part].delivery)
			}
		}
	}
	for d := range single {
		if byTariff[d] {
			return false
		}
	}
	return len(single) > 0 && len(byTariff) > 0
}

// askWhose asks for the flag that tells two homes apart, or that says that they are one.
func (h *home) askWhose(d *delivery, doubt string, hasSeveralFiles bool) *Question {
	flag := SupplierFlag
	name := h.supplier
	shared := fmt.Sprintf("the id %q makes the files one home", h.name)
	if d.byFileName {
		flag = HomeFlag
		name = h.name
		shared = "the files' names make them one home"
	}
	otherwise := "a name of its own"
	if hasSeveralFiles { // one new name for all would join them as well
		otherwise = "import the files apart, each with a name of its own"
	} else if !d.byFileName {
		otherwise = "the name of this file's own supplier"
	}
	return &Question{
		Flag:    flag,
		Doubt:   shared + ", but " + doubt,
		Answers: fmt.Sprintf("%q if it is one home, as with a new meter, or else %s", name, otherwise),
	}
}

func projectsError(h *home, one, other string) error {
	return fmt.Errorf("the id %q is in project %q and in %q; if that is one home, give --project, "+
		"and else import each project with a --supplier of its own", h.name, one, other)
}
