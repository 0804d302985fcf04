package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/ingest"
)

// This file sorts an input's rows by home and variable, into the spool.

// maxHomeValues is a year of three meters at one value a second, or of thirty at ten seconds.
const maxHomeValues = 100_000_000

// gatherer sorts the rows of one input.
type gatherer struct {
	job *job
	in  *input
	// tracks has, per home's name in the file, one for each feed, or nil. With a column per home, the name is empty.
	tracks map[string][]*track
	// firstSpelling has the first way in which the sheet writes a home's name, by each way and by what they fold to.
	firstSpelling, firstOfFolded map[string]string
	// respelled has the other ways, by the first.
	respelled map[string][]spelling
}

func (j *job) gatherHomes(ctx context.Context, in *input, table *ingest.Table) error {
	if err := j.stage(); err != nil {
		return err
	}
	if j.Home != "" && !in.Home.Columns.IsZero() {
		return fmt.Errorf("it has a column per home, and %q names only one", j.Home)
	}
	if in.byFileName {
		if err := j.claimName(in); err != nil {
			return err
		}
	}

	g := &gatherer{
		job:           j,
		in:            in,
		tracks:        map[string][]*track{},
		firstSpelling: map[string]string{},
		firstOfFolded: map[string]string{},
		respelled:     map[string][]spelling{},
	}
	in.KeepUnstamped = true
	if err := j.parse(ctx, in, table, g.addBatch); err != nil {
		return err
	}

	if len(g.tracks) == 0 {
		in.report.Notes = append(in.report.Notes, "it has no rows for this import")
	}
	if err := j.findBatch(in); err != nil {
		return err
	}
	g.passOnSpellings()
	return g.checkIDs(table.Typed)
}

// homeRows is a batch of rows, told apart by home.
type homeRows struct {
	*ingest.Rows
	names  []string
	byName map[string][]int32
	// taken has the rows that some feed selects, and zeroed those in which an empty value is 0, if any can be.
	taken, zeroed []bool
}

func (g *gatherer) addBatch(rows *ingest.Rows) error {
	if len(rows.Lines) == 0 {
		return nil
	}
	batch, err := g.splitByHome(rows)
	if err != nil {
		return err
	}
	for row, isEstimate := range g.in.estimatedWhen.matches(rows) {
		if isEstimate {
			g.in.estimates.add(rows.Lines[row])
			g.job.report.adjustRow(estimated, g.in, rows.Lines[row])
		}
	}
	for i := range g.in.feeds {
		if err := g.addFeed(batch, i); err != nil {
			return err
		}
	}
	for row, isTaken := range batch.taken {
		if !isTaken {
			g.job.report.adjustRow(unselected, g.in, rows.Lines[row])
		}
	}
	if err := g.checkProjects(batch); err != nil {
		return err
	}
	return g.job.spool.spill()
}

func (g *gatherer) splitByHome(rows *ingest.Rows) (*homeRows, error) {
	var texts []int
	if g.in.home.isInRows() {
		texts = []int{g.in.home.text}
	}
	names, byName, err := ingest.Split(rows, texts, func(row int) (string, error) { return g.nameIn(rows, row) })
	if err != nil {
		return nil, err
	}
	if byName == nil {
		byName = map[string][]int32{names[0]: count(len(rows.Lines))}
	}
	return &homeRows{
		Rows:   rows,
		names:  names,
		byName: byName,
		taken:  make([]bool, len(rows.Lines)),
		zeroed: g.in.zeroWhen.matches(rows),
	}, nil
}

// nameIn returns that of a row's home, as the sheet first wrote it.
func (g *gatherer) nameIn(rows *ingest.Rows, row int) (string, error) {
	name := g.in.home.in(rows, row)
	if !g.in.home.isInRows() {
		return name, nil
	}
	if first, seen := g.firstSpelling[name]; seen {
		return first, nil
	}
	if name == "" && g.job.Home == "" {
		return "", fmt.Errorf("line %d: the home's id is empty", rows.Lines[row])
	}

	name = strings.Clone(name)
	folded := fold(name)
	if g.in.Home.Exact {
		folded = name
	}
	first := cmp.Or(g.firstOfFolded[folded], name)
	g.firstOfFolded[folded] = first
	g.firstSpelling[name] = first
	if name != first && g.job.Home == "" {
		g.respelled[first] = append(g.respelled[first], spelling{name: name, from: g.in, line: rows.Lines[row]})
	}
	return first, nil
}

// addFeed spools one variable of a batch.
func (g *gatherer) addFeed(batch *homeRows, index int) error {
	f := &g.in.feeds[index]
	values, err := f.convert(batch.Rows)
	if err != nil {
		return err
	}
	wanted := f.when.matches(batch.Rows)
	if wanted == nil {
		data.Fill(batch.taken, true)
	}
	for row, isWanted := range wanted {
		batch.taken[row] = batch.taken[row] || isWanted
	}
	for row, isZeroed := range batch.zeroed {
		if isZeroed && (wanted == nil || wanted[row]) && data.IsNull(values[row]) {
			values[row] = 0
			g.job.report.adjustValue(madeZero, g.in, batch.Lines[row], f, 0)
		}
	}

	all := chunk{stamps: batch.Stamps[f.time], lines: batch.Lines, values: values}
	for _, name := range batch.names {
		rows := batch.byName[name]
		own := g.job.spool.pick(all, rows, wanted)
		if len(own.values) == 0 {
			continue
		}
		t, err := g.trackOf(name, index, batch.Rows, int(rows[0]))
		if err != nil {
			return err
		}
		t.home.values += len(own.values)
		if t.home.values > maxHomeValues {
			return fmt.Errorf("home %q is over the limit of %s values", t.home.name, data.Thousands(maxHomeValues))
		}
		g.job.spool.add(t, own)
	}
	return nil
}

// trackOf returns that of a feed for a home's name in the file. It starts one, and the home, at their first row.
func (g *gatherer) trackOf(name string, index int, rows *ingest.Rows, row int) (*track, error) {
	f := &g.in.feeds[index]
	key := name
	if f.home != "" {
		name = f.home
		key = ""
	}
	if g.tracks[key] == nil {
		g.tracks[key] = make([]*track, len(g.in.feeds))
	}
	if t := g.tracks[key][index]; t != nil {
		return t, nil
	}

	h, err := g.job.homeOf(g.in, name)
	if err != nil {
		return nil, err
	}
	if err := h.joinProject(cmp.Or(g.job.Project, g.in.project.in(rows, row))); err != nil {
		return nil, err
	}
	// One home's gas has another id than its electricity, but one register has no two.
	if g.job.Home != "" && g.in.home.isInRows() && name != "" {
		if other := h.idOf[f.name]; other != "" && fold(other) != fold(name) {
			return nil, fmt.Errorf("the rows have %s of the homes %q and %q, which --home would make one",
				f.name, other, name)
		}
		h.idOf[f.name] = name
	}
	t := &track{home: h, from: g.in, feed: f, zoned: rows.Zoned[f.time]}
	h.tracks = append(h.tracks, t)
	g.tracks[key][index] = t
	return t, nil
}

// homeOf returns the home that an input's id stands for, which may be the job's first of it.
func (j *job) homeOf(in *input, id string) (*home, error) {
	supplier := cmp.Or(j.Supplier, in.Supplier, in.Name)
	id = cmp.Or(j.Home, id)
	name := strings.ToValidUTF8(id, "?")
	key := keyOf(supplier, name)
	if in.Home.Exact {
		key = exactKey(supplier, name)
	}
	h := j.byKey[key]
	if h == nil && len(j.homes) > 0 && j.mayShareHome(supplier, j.homes[0].supplier) {
		h = j.homes[0]
	}
	if h == nil {
		if len(j.homes) == dataset.MaxHouseholds {
			return nil, fmt.Errorf("the files have over %d homes; is the home's column the right one?",
				dataset.MaxHouseholds)
		}
		h = &home{supplier: supplier, name: name, isExact: in.Home.Exact, idOf: map[string]string{}}
		j.homes = append(j.homes, h)
		j.byKey[key] = h
	}
	h.addSpelling(spelling{name: id, from: in})
	return h, nil
}

// joinProject refuses a second project, since each may number its own homes.
func (h *home) joinProject(project string) error {
	if project == h.project || project == "" {
		return nil
	}
	project = strings.ToValidUTF8(project, "?")
	if h.project == "" {
		h.project = strings.Clone(project)
	}
	if !strings.EqualFold(project, h.project) {
		return projectsError(h, h.project, project)
	}
	return nil
}

// checkProjects holds every row of a home to its project.
func (g *gatherer) checkProjects(batch *homeRows) error {
	if !g.in.project.isInRows() || g.job.Project != "" {
		return nil
	}
	for _, name := range batch.names {
		h := g.homeNamed(name)
		if h == nil {
			continue
		}
		for _, row := range batch.byName[name] {
			if err := h.joinProject(g.in.project.in(batch.Rows, int(row))); err != nil {
				return fmt.Errorf("line %d: %w", batch.Lines[row], err)
			}
		}
	}
	return nil
}

// homeNamed returns nil for a name without a row of any variable.
func (g *gatherer) homeNamed(name string) *home {
	for _, t := range g.tracks[name] {
		if t != nil {
			return t.home
		}
	}
	return nil
}

// passOnSpellings tells the homes of the other ways in which the sheet wrote their names.
func (g *gatherer) passOnSpellings() {
	for first, others := range g.respelled {
		if h := g.homeNamed(first); h != nil {
			for _, other := range others {
				h.addSpelling(other)
			}
		}
	}
}

// checkIDs refuses those of a sheet that have been rounded.
func (g *gatherer) checkIDs(typed bool) error {
	if g.job.Home != "" || !g.in.home.isInRows() && g.in.Home.Columns.IsZero() {
		return nil
	}
	var ids []string
	for _, tracks := range g.tracks {
		for _, t := range tracks {
			if t != nil {
				ids = append(ids, t.home.name)
			}
		}
	}
	if id, found := roundedID(distinct(ids), typed); found {
		return &Question{
			Flag:    HomeFlag,
			Doubt:   roundedError(id),
			Answers: "with the true id if this is one home, or import the supplier's own file",
		}
	}
	return nil
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
