package importer

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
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

// periodsInPath are what sorts one home's files into folders, such as 2023/07.
var periodsInPath = regexp.MustCompile(`(?i)(^|/)(?:19|20)\d\d(?:[-_/ ]?q?\d\d?){0,2}$`)

func undatedFolder(file string) string {
	folder := path.Clean(periodsInPath.ReplaceAllString(path.Dir(file), "$1"))
	return path.Join(path.Dir(folder), undated(stem(folder)))
}

// folderDigest stays the same if the workspace moves, and does not give away a resident's name.
func (j *job) folderDigest(file string) (string, error) {
	mapped, err := filepath.Abs(j.Folders.Mapped)
	if err != nil {
		return "", err
	}
	place, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(mapped, place); err == nil { // there is none on another drive
		place = relative
	}
	sum := sha256.Sum256([]byte(undatedFolder(filepath.ToSlash(place))))
	return fmt.Sprintf("%x", sum[:8]), nil
}

// claimName refuses files of one name in two folders, which may well be two homes.
func (j *job) claimName(d *delivery) (err error) {
	if d.folder, err = j.folderDigest(d.file.Name); err != nil || j.Home != "" {
		return err
	}
	key := keyOf(d.Name, d.home)
	if other := j.namers[key]; other != nil && other.folder != d.folder {
		return fmt.Errorf("its name makes it home %q, as does that of a file in %s; "+
			"import each with its own --home, or give the import a home with a path", d.home, path.Dir(other.file.Name))
	}
	j.namers[key] = d
	d.report.Notes = append(d.report.Notes, fmt.Sprintf("as home %q, by the file's name", d.home))
	return nil
}

// stretch is a meter's values in one file, or in the stored table.
type stretch struct {
	where    string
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
	for i, o := range p.origins {
		key := source{series: p.parts[o.part].series}
		for n, s := range p.home.spellings {
			if s.from == key.from && s.line <= o.line {
				key.spelling = n
			}
		}
		if bySource[key] == nil {
			bySource[key] = &stretch{where: key.from.name}
			all = append(all, bySource[key])
		}
		bySource[key].add(p.stamps[i], p.values[i])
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
	before, after := a.levelAt(at-edgeRows, at), b.levelAt(0, edgeRows)
	if before == 0 && after == 0 {
		return
	}
	k.compared = true
	hours := time.Duration(b.stamps[min(edgeRows, len(b.stamps))-1] - a.stamps[max(at-edgeRows, 0)]).Hours()
	most := hours*max(busier*a.perHour(), busier*b.perHour(), modestShare*limit) + limit*min(hours, hoursAtLimit)
	if rise := after - before; a.values[at-1] == b.values[0] || rise >= -limit*data.BaseStep.Hours() && rise <= most {
		k.goesOn = k.goesOn || (a.isStored || b.isStored) && time.Duration(b.stamps[0]-a.stamps[at-1]) <= soon
		return
	}
	k.isNewMeter = after <= most || changesUnit([]float64{before, after})
	k.misfit = fmt.Sprintf("%s is %s at %v in %s, and %s at %v in %s", p.name,
		data.Exact(a.values[at-1]), a.stamps[at-1], a.where, data.Exact(b.values[0]), b.stamps[0], b.where)
}

// overlaps reports amounts that are the same wherever both have one, and that are enough to be no chance.
func overlaps(stored *stretch, p *points) bool {
	const enough = 3
	same, other := 0, 0
	for i, stamp := range p.stamps {
		at, found := slices.BinarySearch(stored.stamps, stamp)
		if !found || p.values[i] == 0 {
			continue
		}
		if differ(stored.values[at], p.amountOf(i)) {
			other++
		} else {
			same++
		}
	}
	return same > other && (same >= enough || same == len(p.stamps))
}

func (j *job) kinshipOf(t *homeTable, p *points) (k kinship, err error) {
	stored, err := t.storedStretch(p)
	if err != nil || p.isAmounts() {
		return kinship{goesOn: overlaps(stored, p)}, err
	}
	all := slices.DeleteFunc(append(p.stretches(), stored), func(s *stretch) bool { return s.stamps == nil })
	slices.SortStableFunc(all, func(a, b *stretch) int { return cmp.Compare(a.stamps[0], b.stamps[0]) })
	latest := all[0]
	for _, s := range all[1:] {
		if k.join(latest, s, p, j.Limits.PerStep(p.meter, time.Hour)); k.misfit != "" {
			break
		}
		if s.stamps[len(s.stamps)-1] > latest.stamps[len(latest.stamps)-1] {
			latest = s
		}
	}
	return k, nil
}

// kinshipOfHome goes by all meters, since one of them may have a fault. A built-in import's files
// have the same name for every home, so there one register of the grid's meter is enough.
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
	}
	if fits {
		home.misfit = ""
	}
	return home, nil
}

// checkOneHome stops rows from joining a home that they share only a file's name with, or an id that is not quite the same.
func (j *job) checkOneHome(t *homeTable, all []*points) error {
	d := t.home.series[0].from
	byFileName := d.byFileName && j.Home == ""
	inOtherFolder := byFileName && t.history.Folders != nil && !slices.Contains(t.history.Folders, d.folder)
	if d.byFileName && !slices.Contains(t.history.Folders, d.folder) {
		t.history.Folders = append(t.history.Folders, d.folder)
	}
	_, isRespelled := t.otherSpelling()
	inOtherProject := j.Project == "" && t.project != "" && t.listedProject != "" &&
		!strings.EqualFold(t.project, t.listedProject) && !strings.EqualFold(t.listedProject, t.supplier)
	hasOthers := t.grid.Len > 0 || len(t.home.series) > len(all)
	if !isRespelled && !inOtherProject && (!byFileName || !hasOthers) {
		return nil
	}
	k, err := j.kinshipOfHome(t, all, d.builtIn || isRespelled)
	isKin := k.misfit == "" && (k.goesOn || t.grid.Len == 0)
	question := &Question{Flag: HomeFlag, Answers: fmt.Sprintf("%q if it is that home, or else a name of its own", t.name)}
	switch {
	case err != nil:
		return err
	case inOtherProject && !isKin:
		return projectsError(t.home, t.listedProject, t.project)
	case isRespelled && k.misfit != "":
		return t.foldingError(k.misfit)
	case byFileName && k.misfit != "":
		question.Doubt = fmt.Sprintf("the files' names make them one home, but their readings are not one meter's: %s", k.misfit)
		return question
	case inOtherFolder && !isKin:
		question.Doubt = fmt.Sprintf("%s has the name of this home's files, but is in another folder "+
			"and does not go on from them", d.name)
		return question
	}
	return nil
}

func projectsError(h *home, one, other string) error {
	return fmt.Errorf("the id %q is in project %q and in %q; if that is one home, give --project, "+
		"and else import each project with a --supplier of its own", h.name, one, other)
}
