package importer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// spelling is a way in which a home's id is written, from some line of an input on.
type spelling struct {
	name string
	from *input
	line int32
}

func (h *home) addSpelling(s spelling) {
	if !slices.ContainsFunc(h.spellings, func(other spelling) bool { return other.name == s.name }) {
		h.spellings = append(h.spellings, s)
	}
}

// otherSpelling returns one that differs from the home's name only in what we fold,
// if the files or the index have any.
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

// isVouchedFor reports whether the user has named an input's home, or the supplier of its ids.
func (j *job) isVouchedFor(in *input) bool {
	return j.Home != "" || in.Home.Name != "" || j.Supplier != "" && !in.byFileName
}

// checkOneHome stops rows from joining a home that they share only a file's name with,
// or an id that is not quite the same, or that another supplier may have given.
func (j *job) checkOneHome(t *homeTable, all []*points) error {
	in := t.tracks[0].from
	ownBatches := t.noteBatches()
	_, isRespelled := t.otherSpelling()
	inOtherProject := j.Project == "" && t.changesProject()
	needsProof := !j.isVouchedFor(in) && (t.grid.Len > 0 || t.hasSeveralInputs())
	if !isRespelled && !inOtherProject && !needsProof {
		return nil
	}

	k, err := j.kinshipOfHome(t, all, in.builtIn || isRespelled)
	if err != nil {
		return err
	}
	isKin := k.misfit == "" && (k.goesOn || t.grid.Len == 0)
	switch {
	case inOtherProject && !isKin:
		return projectsError(t.home, t.listedProject, t.project)
	case isRespelled && k.misfit != "":
		return t.foldingError(k.misfit)
	case !needsProof:
		return nil
	case k.misfit != "":
		return t.askWhose(in, "their readings are not one meter's: "+k.misfit)
	case in.batch != "" && k.links == nil && t.mixesRegisters(all):
		return t.askWhose(in, "one has a single register for import, and another has tariffs")
	}
	if other := t.stranger(ownBatches, k.links); other != nil {
		doubt := other.name + " has another folder or name than the others, and does not plainly go on from them"
		return t.askWhose(other, doubt)
	}
	return nil
}

// changesProject reports files that name another project than the index does.
// An import that knew no project gave it the supplier's name, which is none.
func (h *home) changesProject() bool {
	wasNamed := h.listedProject != "" && !strings.EqualFold(h.listedProject, h.supplier)
	return wasNamed && h.project != "" && !strings.EqualFold(h.project, h.listedProject)
}

func (h *home) hasSeveralInputs() bool {
	return slices.ContainsFunc(h.tracks, func(t *track) bool { return t.from != h.tracks[0].from })
}

// checkGuessedDates asks after all, if the customary order puts a delivery weeks away from what its home has.
func (t *homeTable) checkGuessedDates(all []*points) error {
	const weeks = 20 * data.Day // the other order is at least 27 days off
	at := slices.IndexFunc(t.tracks, func(own *track) bool { return own.from.Dates.Guess != "" && !own.from.builtIn })
	if at < 0 || t.grid.Len == 0 {
		return nil
	}
	for _, p := range all {
		after := time.Duration(p.Stamps[0] - t.grid.Last())
		before := time.Duration(t.grid.Start - p.Stamps[len(p.Stamps)-1])
		if max(after, before) < weeks {
			return nil
		}
	}
	in := t.tracks[at].from
	return askOrder(fmt.Sprintf("%s: %s, and the home has rows from %v to %v",
		in.name, in.Dates.Guess, t.grid.Start, t.grid.Last()))
}

// mixesRegisters reports a home that gets its import in one register from some files, and by tariff from others.
// Their readings cannot be compared.
func (t *homeTable) mixesRegisters(all []*points) bool {
	single := map[*input]bool{}
	byTariff := map[*input]bool{} // nil stands for the stored table
	note := func(m data.Meter, in *input) {
		if m == data.ImportSingle {
			single[in] = true
		} else if m.IsImport() {
			byTariff[in] = true
		}
	}
	for _, m := range data.Meters() {
		if m.IsImport() && t.hasValues(m) {
			note(m, nil)
		}
	}
	for _, p := range all {
		if !p.isOfGrid() {
			continue
		}
		for i, o := range p.Origins {
			if i == 0 || o.Part != p.Origins[i-1].Part {
				note(p.meter, p.partOf(i).input)
			}
		}
	}
	for in := range single {
		if byTariff[in] {
			return false
		}
	}
	return len(single) > 0 && len(byTariff) > 0
}

// askWhose asks for the flag that tells two homes apart, or that says that they are one.
func (h *home) askWhose(in *input, doubt string) *Question {
	flag := SupplierFlag
	name := h.supplier
	shared := fmt.Sprintf("the id %q makes the files one home", h.name)
	if in.byFileName {
		flag = HomeFlag
		name = h.name
		shared = "the files' names make them one home"
	}
	otherwise := "a name of its own"
	if h.hasSeveralInputs() { // one new name for all would join them as well
		otherwise = "import the files apart, each with a name of its own"
	} else if !in.byFileName {
		otherwise = "the name of this file's own supplier"
	}
	return &Question{
		Flag:    flag,
		Doubt:   shared + ", but " + doubt,
		Answers: fmt.Sprintf("%q if it is one home, as with a new meter, or else %s", name, otherwise),
	}
}

func projectsError(h *home, one, other string) error {
	return fmt.Errorf("the id %q is in project %q and in %q; if that is one home, give --supplier-project, "+
		"and else import each project with a --supplier of its own", h.name, one, other)
}
