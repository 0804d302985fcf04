package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

// maxHomeValues is a year of three meters at one value a second, or of thirty at ten seconds.
const maxHomeValues = 100_000_000

// delivery is one sheet of one file.
type delivery struct {
	*Import
	*layout
	file   sheet.File
	name   string
	report *FileReport
	// done, if set, returns the share of the file that has been read.
	done func() float64
	dating
	// folder is a digest of where it is, if its name is all that tells its home.
	folder string
	// batch is a digest that it shares with the files that count as the same home's without proof, if it needs one.
	batch     string
	estimates lineSet
}

// series is one feed's rows for one home, as they were in the file.
type series struct {
	from  *delivery
	feed  *feed
	zoned bool
	rows  int
	buffer
	spilled []extent
}

// homeKey is who a home is to its supplier. Both are in lower case, but for an exact name.
type homeKey struct{ supplier, name string }

func keyOf(supplier, name string) homeKey {
	return homeKey{strings.ToLower(supplier), strings.ToLower(strings.Join(strings.Fields(name), " "))}
}

func exactKey(supplier, name string) homeKey { return homeKey{strings.ToLower(supplier), name} }

// home is a household that the files have rows for.
type home struct {
	supplier, name, project string
	series                  []*series
	values                  int
	isExact                 bool
	spellings               []spelling
	// idOf has, by variable, the id in the rows that an option made this home's.
	idOf map[string]string

	// The index gives these.
	id                        int64
	isNew                     bool
	listedName, listedProject string
	// Writing it gives these.
	grid    data.Grid
	changed bool
	// wasEmpty says that it had no rows before, and so no step to choose its project by.
	wasEmpty bool
	// wasCoarser says that it had a longer step.
	wasCoarser bool
	history    history
	leftOut    map[data.Meter][]leftOut
}

func (h *home) String() string {
	if h.isNew {
		return fmt.Sprintf("home %q", h.name)
	}
	return fmt.Sprintf("household %d", h.id)
}

func (j *job) homeOf(d *delivery, written, project string) (*home, error) {
	supplier := cmp.Or(j.Supplier, d.Supplier, d.Name)
	written = cmp.Or(j.Home, written)
	name := strings.ToValidUTF8(written, "?")
	key := keyOf(supplier, name)
	if d.Home.Exact {
		key = exactKey(supplier, name)
	}
	h := j.byKey[key]
	if h == nil {
		if len(j.homes) == store.MaxHouseholds {
			return nil, fmt.Errorf("the files have over %d homes; is the home's column the right one?", store.MaxHouseholds)
		}
		h = &home{supplier: supplier, name: strings.Clone(name), isExact: d.Home.Exact, idOf: map[string]string{}}
		key.name = strings.Clone(key.name)
		j.homes = append(j.homes, h)
		j.byKey[key] = h
	}
	h.addSpelling(spelling{name: strings.Clone(written), from: d})
	return h, h.joinProject(cmp.Or(j.Project, project))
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

// gatherer sorts the rows of one sheet by home.
type gatherer struct {
	*job
	*delivery
	// series has, per home's name in the file, one for each feed, or nil.
	series map[string][]*series
	homes  map[*series]*home
	// spellings has the first way in which the sheet writes a home's name, for each other way and for its key.
	spellings map[string]string
	// respelled has the other ways, by the first.
	respelled map[string][]spelling
}

func (g *gatherer) spelled(name string, line int32) string {
	first, seen := g.spellings[name]
	if seen {
		return first
	}
	name = strings.Clone(name)
	key := keyOf("", name).name
	if g.Import.Home.Exact {
		key = name
	}
	first = cmp.Or(g.spellings["\x00"+key], name) // no id has that prefix
	g.spellings["\x00"+key] = first
	g.spellings[name] = first
	if name != first && g.job.Home == "" {
		g.respelled[first] = append(g.respelled[first], spelling{name, g.delivery, line})
	}
	return first
}

func (j *job) gatherHomes(ctx context.Context, d *delivery, table *ingest.Table) error {
	if err := j.stage(); err != nil {
		return err
	}
	if j.Home != "" && !d.Home.Columns.IsZero() {
		return fmt.Errorf("it has a column per home, and %q names only one", j.Home)
	}
	if d.byFileName {
		if err := j.claimName(d); err != nil {
			return err
		}
	}
	g := &gatherer{j, d, map[string][]*series{}, map[*series]*home{}, map[string]string{}, map[string][]spelling{}}
	d.KeepUnstamped = true
	err := table.Parse(ctx, d.Columns, func(rows *ingest.Rows) error {
		j.countRows(d, rows)
		if err := g.addBatch(rows); err != nil {
			return err
		}
		return j.spool.spill()
	})
	if err != nil {
		return err
	}
	if len(g.series) == 0 {
		d.report.Notes = append(d.report.Notes, "it has no rows for this import")
	}
	if err := j.findBatch(d); err != nil {
		return err
	}
	return g.checkIDs(table.Typed)
}

// homeNamed returns nil for a name without a row of any variable.
func (g *gatherer) homeNamed(name string) *home {
	if at := slices.IndexFunc(g.series[name], func(s *series) bool { return s != nil }); at >= 0 {
		return g.homes[g.series[name][at]]
	}
	return nil
}

// checkIDs looks at all that a sheet has.
func (g *gatherer) checkIDs(typed bool) error {
	for first, others := range g.respelled {
		for i := 0; i < len(others) && g.homeNamed(first) != nil; i++ {
			g.homeNamed(first).addSpelling(others[i])
		}
	}
	if g.job.Home != "" || g.homeText < 0 && g.Import.Home.Columns.IsZero() {
		return nil
	}
	var ids []string
	for _, h := range g.homes {
		ids = append(ids, h.name)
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

func (j *job) countRows(d *delivery, rows *ingest.Rows) {
	d.report.Rows += len(rows.Lines) + len(rows.Untimed)
	d.report.addStamps(rows.Stamps[0])
	d.dates.Add(&rows.Dates)
	d.reading = rows.Reading
	for _, line := range rows.Untimed {
		j.report.adjustRow(untimed, d, line, nil, data.Null())
	}
	share := 0.0
	if d.done != nil {
		share = d.done()
	}
	j.advance((d.file.From+min(share, 1)*(d.file.To-d.file.From))/2, fmt.Sprintf("reading %s, %s rows", d.name, data.Thousands(int64(d.report.Rows))))
}

// rowsByHome returns the names in a batch in order, and each one's rows. Nil stands for all rows.
func (g *gatherer) rowsByHome(rows *ingest.Rows) (names []string, byName map[string][]int32, err error) {
	if g.homeText < 0 {
		return []string{g.home}, nil, nil
	}
	texts := rows.Texts[g.homeText]
	byName = map[string][]int32{}
	for from, to := 0, 0; from < len(texts); from = to {
		name := g.spelled(texts[from], rows.Lines[from])
		list, seen := byName[name]
		if name == "" && g.job.Home == "" {
			return nil, nil, fmt.Errorf("line %d: the home's id is empty", rows.Lines[from])
		} else if !seen {
			names = append(names, name)
		}
		for to = from; to < len(texts) && texts[to] == texts[from]; to++ {
			list = append(list, int32(to))
		}
		byName[name] = list
	}
	if len(names) == 1 {
		byName = nil
	}
	return names, byName, nil
}

func (g *gatherer) addBatch(rows *ingest.Rows) error {
	names, byName, err := g.rowsByHome(rows)
	if err != nil || len(rows.Lines) == 0 {
		return err
	}
	taken := make([]bool, len(rows.Lines))
	zero := []bool(nil)
	if len(g.zeroWhen) > 0 {
		zero = g.zeroWhen.matches(rows)
	}
	if len(g.estimatedWhen) > 0 {
		for row, is := range g.estimatedWhen.matches(rows) {
			if is {
				g.estimates.add(rows.Lines[row])
				g.job.report.adjustRow(estimated, g.delivery, rows.Lines[row], nil, data.Null())
			}
		}
	}
	all := count(len(rows.Lines))
	var scratch picker
	for i := range g.feeds {
		f := &g.feeds[i]
		values, err := f.convert(rows.Numbers[f.column])
		if err != nil {
			return err
		}
		var wanted []bool
		if len(f.when) > 0 {
			wanted = f.when.matches(rows)
		}
		for row := 0; row < len(values) && (wanted != nil || zero != nil); row++ {
			taken[row] = taken[row] || wanted == nil || wanted[row]
			if zero != nil && zero[row] && (wanted == nil || wanted[row]) && data.IsNull(values[row]) {
				values[row] = 0
				g.job.report.adjustRow(madeZero, g.delivery, rows.Lines[row], f, 0)
			}
		}
		if wanted == nil {
			data.Fill(taken, true)
		}
		for _, name := range names {
			own := byName[name]
			if own == nil {
				own = all
			}
			stamps, lines, values := scratch.pick(own, wanted, rows.Stamps[f.time], rows.Lines, values)
			if len(values) == 0 {
				continue
			}
			s, err := g.seriesOf(cmp.Or(f.home, name), i, rows, own[0])
			if err != nil {
				return err
			}
			g.spool.add(s, stamps, lines, values)
			if h := g.homes[s]; h.values+len(values) > maxHomeValues {
				return fmt.Errorf("home %q is over the limit of %s values", h.name, data.Thousands(maxHomeValues))
			}
			g.homes[s].values += len(values)
		}
	}
	for row := slices.Index(taken, false); row >= 0 && row < len(taken); row++ {
		if !taken[row] {
			g.job.report.adjustRow(unselected, g.delivery, rows.Lines[row], nil, data.Null())
		}
	}
	return g.checkProjects(rows, names, byName, all)
}

func (g *gatherer) checkProjects(rows *ingest.Rows, names []string, byName map[string][]int32, all []int32) error {
	if g.projectText < 0 || g.job.Project != "" {
		return nil
	}
	for _, name := range names {
		h := g.homeNamed(name)
		own := byName[name]
		if own == nil {
			own = all
		}
		for i := 0; h != nil && i < len(own); i++ {
			if err := h.joinProject(rows.Texts[g.projectText][own[i]]); err != nil {
				return fmt.Errorf("line %d: %w", rows.Lines[own[i]], err)
			}
		}
	}
	return nil
}

// picker copies some rows of a batch, in memory that it reuses.
type picker struct {
	stamps []data.Stamp
	lines  []int32
	values []float64
}

func (p *picker) pick(rows []int32, wanted []bool, stamps []data.Stamp, lines []int32, values []float64) ([]data.Stamp, []int32, []float64) {
	if len(rows) == len(values) && wanted == nil {
		return stamps, lines, values
	}
	p.stamps = p.stamps[:0]
	p.lines = p.lines[:0]
	p.values = p.values[:0]
	for _, row := range rows {
		if wanted == nil || wanted[row] {
			p.stamps = append(p.stamps, stamps[row])
			p.lines = append(p.lines, lines[row])
			p.values = append(p.values, values[row])
		}
	}
	return p.stamps, p.lines, p.values
}

func (g *gatherer) seriesOf(name string, feed int, rows *ingest.Rows, row int32) (*series, error) {
	// With a column per home, each feed has one home, and all share a list.
	f := &g.feeds[feed]
	key := name
	if f.home != "" {
		key = ""
	}
	if g.series[key] == nil {
		g.series[strings.Clone(key)] = make([]*series, len(g.feeds))
	}
	if s := g.series[key][feed]; s != nil {
		return s, nil
	}
	project := g.project
	if g.projectText >= 0 {
		project = rows.Texts[g.projectText][row]
	}
	h, err := g.homeOf(g.delivery, name, project)
	if err != nil {
		return nil, err
	}
	// One home's gas has another id than its electricity, but one register has no two.
	if g.job.Home != "" && g.homeText >= 0 && name != "" {
		if other := h.idOf[f.name]; other != "" && keyOf("", other) != keyOf("", name) {
			return nil, fmt.Errorf("the rows have %s of the homes %q and %q, which --home would make one", f.name, other, name)
		}
		h.idOf[f.name] = strings.Clone(name)
	}
	s := &series{from: g.delivery, feed: f, zoned: rows.Zoned[f.time]}
	h.series, g.series[key][feed], g.homes[s] = append(h.series, s), s, h
	return s, nil
}
