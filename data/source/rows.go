package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

// maxCells is 2 GiB of values in the files that are read together.
const maxCells = 1 << 28

var usualTimeColumns = []string{"datetime", frame.TimeName, "time", "timestamp", "utcTimeStamp", "date"}

// namesUTC fits time_utc, utcTimeStamp and "Time (GMT)", and not "Time (UTC+1)" or outcome_time.
var namesUTC = regexp.MustCompile(`(^|[^a-zA-Z])(?i:utc|gmt)($|[A-Z_)\]]| [a-zA-Z])|[a-z](UTC|Utc)$`)

// forecastColumns are those that a forecast names beside its files' params.
type forecastColumns struct {
	issueColumn string
	ofDensity   []string
}

// rowReader reads the rows of a source's files.
type rowReader struct {
	*Files
	forecastColumns
	by   []string
	note func(string)
	// pipelineZone is the pipeline's timezone, if it has one.
	pipelineZone data.Zone
	// fixed are the columns that describe a place or a person, by a number that never changes.
	fixed []string
	// own are the columns as the files call them, and fields as the table does.
	own    []store.Field
	fields []*frame.Column
}

func (r *rowReader) keyOf(value func(name string) string) (key frame.Key) {
	for _, name := range r.by {
		key = append(key, frame.KeyPart{Name: name, Value: value(name)})
	}
	return key
}

func (r *rowReader) timeNames() []string {
	if r.TimeColumn == "" {
		return usualTimeColumns
	}
	return []string{r.TimeColumn}
}

// eachTable visits the sheets of a file that have the time column. A file without an extension is CSV.
func (r *rowReader) eachTable(ctx context.Context, f file, visit func(name string, t *ingest.Table) error) error {
	return sheet.Walk(ctx, []string{f.path}, func(in sheet.File) error {
		reader := cmp.Or[sheet.Reader](ingest.ReaderFor(in.Name), &sheet.CSV{})
		if text, is := reader.(*sheet.CSV); is {
			text.Separator = r.Separator
		}
		used := false
		misfit := errors.New("it is empty")
		err := reader.Read(ctx, in, func(s *sheet.Sheet) error {
			t, err := ingest.Open(s)
			if err != nil {
				return err
			}
			defer t.Close()
			if err := t.FindHeader(r.timeNames()); err != nil {
				misfit = fmt.Errorf("datetime_column: %w", err)
				return nil
			}
			used = true
			return visit(in.Name, t)
		})
		if err == nil && !used {
			err = misfit
		}
		return sheet.Blame(in.Name, err)
	})
}

// findFields goes by the first file's header, and takes a column for text if most of its first cells are no numbers.
func (r *rowReader) findFields(ctx context.Context, files []file) (err error) {
	err = r.eachTable(ctx, files[0], func(_ string, t *ingest.Table) (err error) {
		if r.fixed, err = r.findFixed(ctx, t, files); err != nil {
			return err
		}
		names, leftOut := r.columnsOf(t)
		if leftOut != nil {
			text := "left out " + strings.Join(leftOut, ", ") + "; name what you want in columns"
			if names == nil {
				return errors.New("no column holds measurements: " + text)
			}
			r.note(text)
		}
		for _, name := range names {
			column, err := t.Column(name)
			if err != nil {
				return err
			}
			r.own = append(r.own, store.Field{Name: name, Kind: map[bool]store.Kind{true: store.Float, false: store.Text}[t.HasNumbers(column)]})
		}
		return io.EOF
	})
	if !errors.Is(err, io.EOF) {
		return err
	}
	r.fields, err = r.nameFields(r.own)
	return err
}

// binding is where a sheet has the columns. Texts has those of the fields first.
type binding struct {
	ingest.Columns
	// texts has, by name, the index in Texts of a column that is in By or Where and not in the path.
	texts map[string]int
}

func (r *rowReader) bind(t *ingest.Table, f file) (b binding, err error) {
	find := func(names ...string) int {
		column, problem := t.Column(names...)
		err = cmp.Or(err, problem)
		return column
	}
	b.Decimal, b.texts, b.Times = r.Decimal, map[string]int{}, []ingest.TimeColumn{{Date: find(r.timeNames()...), Clock: -1, Format: r.TimeFormat}}
	if r.issueColumn != "" {
		b.Times = append(b.Times, ingest.TimeColumn{Date: find(r.issueColumn), Clock: -1, Format: r.TimeFormat})
	}
	for _, field := range r.own {
		if field.Kind == store.Text {
			b.Texts = append(b.Texts, find(field.Name))
		} else {
			b.Numbers = append(b.Numbers, find(field.Name))
		}
	}
	for _, name := range slices.AppendSeq(slices.Clone(r.by), maps.Keys(r.Where)) {
		if f.key.Get(name) == "" {
			b.texts[name], b.Texts = len(b.Texts), append(b.Texts, find(name))
		}
	}
	names, _ := r.columnsOf(t)
	for _, name := range names {
		if _, lacking := findField(r.own, name); lacking != nil {
			r.note(fmt.Sprintf("left out the column %s, which the first file lacks", name))
		}
	}
	return b, err
}

// read returns the rows of each key, in the order in which the keys first come.
func (r *rowReader) read(ctx context.Context, files []file) (sets []*rowSet, err error) {
	byKey := map[string]*rowSet{}
	cells := 0
	for _, f := range files {
		err := r.eachTable(ctx, f, func(name string, t *ingest.Table) error {
			b, err := r.bind(t, f)
			if err != nil {
				return err
			}
			var set *rowSet
			var zoned []bool
			firstRows := map[*rowSet]int{}
			untimed := 0
			err = t.Parse(ctx, b.Columns, func(rows *ingest.Rows) error {
				zoned = rows.Zoned
				untimed = untimed + len(rows.Untimed)
				cells = cells + len(rows.Lines)*(len(r.own)+2)
				if cells > maxCells {
					return fmt.Errorf("the source is over the limit of %s values at once; put each key in a folder of its own", data.Thousands(maxCells))
				}
				for row := range rows.Lines {
					text := func(name string) string {
						if at, inFile := b.texts[name]; inFile {
							return rows.Texts[at][row]
						}
						return f.key.Get(name)
					}
					if len(b.texts) > 0 && !r.wants(text) {
						continue
					}
					if set == nil || len(b.texts) > 0 && slices.ContainsFunc(set.key, func(k frame.KeyPart) bool { return text(k.Name) != k.Value }) {
						key := r.keyOf(func(name string) string { return strings.Clone(text(name)) })
						if at := slices.IndexFunc(key, func(k frame.KeyPart) bool { return k.Value == "" }); at >= 0 {
							return fmt.Errorf("line %d: %s is empty", rows.Lines[row], key[at].Name)
						}
						set = byKey[key.String()]
						if set == nil {
							set = r.newSet(key)
							byKey[key.String()] = set
							sets = append(sets, set)
						}
						if _, seen := firstRows[set]; !seen {
							firstRows[set] = len(set.stamps)
							set.files = append(set.files, name)
						}
					}
					set.add(rows, row)
				}
				return nil
			})
			if err != nil {
				return err
			}
			if err := r.checkZones(t, b, zoned); err != nil {
				return err
			}
			if untimed > 0 {
				r.note(fmt.Sprintf("%s: left out %s without a time", name, data.Count(untimed, "row")))
			}
			for set, first := range firstRows {
				r.toUTC(name, set, first, zoned)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return sets, nil
}

func (r *rowReader) wants(text func(name string) string) bool {
	for name, texts := range r.Where {
		if !hasText(texts, text(name)) {
			return false
		}
	}
	return true
}

// checkZones asks which clock a file's times are on, if neither they, their column's name nor the source tells.
// They are UTC only in a pipeline that knows of no other zone.
func (r *rowReader) checkZones(t *ingest.Table, b binding, zoned []bool) error {
	for i, hasOffset := range zoned {
		name := t.Header[b.Times[i].Date]
		switch {
		case hasOffset || !r.Timezone.IsZero() || namesUTC.MatchString(name):
		case r.pipelineZone.IsZero():
			r.note(fmt.Sprintf("the times in %s name no zone, and are taken as UTC; the source's timezone changes that", name))
		case r.pipelineZone.String() != "UTC":
			return fmt.Errorf("the times in %s name no zone; add 'timezone: %v' or 'timezone: UTC' to the source's params",
				name, r.pipelineZone)
		}
	}
	return nil
}

// toUTC converts what one file added to a set. An issue in autumn's repeated hour counts as the later one, which can leak nothing.
func (r *rowReader) toUTC(file string, set *rowSet, first int, zoned []bool) {
	if r.Timezone.IsZero() {
		return
	}
	for from, to := first, first+1; from < len(set.stamps) && !zoned[0]; from, to = to, to+1 {
		// Each issue's hours follow each other.
		for to < len(set.stamps) && (set.issues == nil || set.issues[to] == set.issues[from]) {
			to++
		}
		if guessed := ingest.ToUTC(set.stamps[from:to], r.Timezone, r.Marks == "end"); guessed != nil {
			r.note(file + ": the hour that autumn repeats is there once, and counts as its first pass")
		}
	}
	for row := first; row < len(set.issues) && !zoned[1]; row++ {
		if wall := set.issues[row]; wall != data.NoStamp {
			set.issues[row] = frame.LastAtWall(wall, r.Timezone.Location)
		}
	}
}
