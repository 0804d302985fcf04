package importer

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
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

// homeKey is who a home is to its supplier. Both are in lower case.
type homeKey struct{ supplier, name string }

func keyOf(supplier, name string) homeKey {
	return homeKey{strings.ToLower(supplier), strings.ToLower(strings.Join(strings.Fields(name), " "))}
}

// home is a household that the files have rows for.
type home struct {
	supplier, name, project string
	series                  []*series
	values                  int

	// The index gives these.
	id    int64
	isNew bool
	// Writing it gives these.
	grid    data.Grid
	changed bool
	// wasEmpty says that it had no rows before, and so no step to choose its project by.
	wasEmpty bool
}

func (h *home) String() string {
	if h.isNew {
		return fmt.Sprintf("home %q", h.name)
	}
	return fmt.Sprintf("household %d", h.id)
}

func (j *job) homeOf(d *delivery, name, project string) (*home, error) {
	supplier := cmp.Or(j.Supplier, d.Supplier, d.Name)
	name, project = strings.ToValidUTF8(cmp.Or(j.Home, name), "?"), strings.ToValidUTF8(project, "?")
	h := j.byKey[keyOf(supplier, name)]
	if h == nil {
		if len(j.homes) == store.MaxHouseholds {
			return nil, fmt.Errorf("the files have over %d homes; is the home's column the right one?", store.MaxHouseholds)
		}
		h = &home{supplier: supplier, name: strings.Clone(name), project: strings.Clone(cmp.Or(j.Project, project))}
		j.homes, j.byKey[keyOf(h.supplier, h.name)] = append(j.homes, h), h
	}
	return h, nil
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
}

func (g *gatherer) spelled(name string) string {
	first, seen := g.spellings[name]
	if !seen {
		key := keyOf("", name).name
		first = cmp.Or(g.spellings[key], strings.Clone(name))
		g.spellings[key], g.spellings[strings.Clone(name)] = first, first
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
	if d.byFileName && j.Home == "" {
		if err := j.claimName(d); err != nil {
			return err
		}
	}
	g := &gatherer{j, d, map[string][]*series{}, map[*series]*home{}, map[string]string{}}
	err := table.Parse(ctx, d.Columns, func(rows *ingest.Rows) error {
		j.countRows(d, rows)
		return cmp.Or(g.addBatch(rows), j.spool.spill())
	})
	if err == nil && len(g.series) == 0 {
		d.report.Notes = append(d.report.Notes, "it has no rows for this import")
	}
	return err
}

// periodsInPath are what sorts one home's files into folders, such as 2023/07.
var periodsInPath = regexp.MustCompile(`(?i)(^|/)(?:19|20)\d\d(?:[-_/ ]?q?\d\d?){0,2}$`)

// claimName refuses files of one name in two folders, which may well be two homes.
func (j *job) claimName(d *delivery) error {
	key, folder := keyOf(d.Name, d.home), path.Clean(periodsInPath.ReplaceAllString(path.Dir(d.file.Name), "$1"))
	folder = path.Join(path.Dir(folder), undated(stem(folder)))
	if other, taken := j.folders[key]; taken && other != folder {
		return fmt.Errorf("its name makes it home %q, as does that of a file in %s; import each with its own --home, or give the import a home with a path", d.home, other)
	}
	j.folders[key], d.report.Notes = folder, append(d.report.Notes, fmt.Sprintf("as home %q, by the file's name", d.home))
	return nil
}

func (j *job) countRows(d *delivery, rows *ingest.Rows) {
	d.report.Rows += len(rows.Lines) + len(rows.Untimed)
	for _, line := range rows.Untimed {
		j.report.adjustRow(untimed, d, line, nil, data.Null())
	}
	j.advance(j.share, fmt.Sprintf("reading %s, %s rows", d.name, data.Thousands(int64(d.report.Rows))))
}

// rowsByHome returns the names in a batch in order, and each one's rows. Nil stands for all rows.
func (g *gatherer) rowsByHome(rows *ingest.Rows) (names []string, byName map[string][]int32, err error) {
	if g.homeText < 0 {
		return []string{g.home}, nil, nil
	}
	texts := rows.Texts[g.homeText]
	byName = map[string][]int32{}
	for from, to := 0, 0; from < len(texts); from = to {
		name := g.spelled(texts[from])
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
	taken, zero := make([]bool, len(rows.Lines)), []bool(nil)
	if len(g.zeroWhen) > 0 {
		zero = g.zeroWhen.matches(rows)
	}
	if len(g.estimatedWhen) > 0 {
		for row, is := range g.estimatedWhen.matches(rows) {
			if is {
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
			if taken[row] = taken[row] || wanted == nil || wanted[row]; zero != nil && zero[row] && (wanted == nil || wanted[row]) && data.IsNull(values[row]) {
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
	p.stamps, p.lines, p.values = p.stamps[:0], p.lines[:0], p.values[:0]
	for _, row := range rows {
		if wanted == nil || wanted[row] {
			p.stamps, p.lines, p.values = append(p.stamps, stamps[row]), append(p.lines, lines[row]), append(p.values, values[row])
		}
	}
	return p.stamps, p.lines, p.values
}

func (g *gatherer) seriesOf(name string, feed int, rows *ingest.Rows, row int32) (*series, error) {
	// With a column per home, each feed has one home, and all share a list.
	f, key := &g.feeds[feed], name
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
	s := &series{from: g.delivery, feed: f, zoned: rows.Zoned[f.time]}
	h.series, g.series[key][feed], g.homes[s] = append(h.series, s), s, h
	return s, nil
}
