package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
)

// This file gathers the rows of a source's files by their key.

// maxCells is 2 GiB of values in the files that are read together.
const maxCells = 1 << 28

// read returns the rows of each key, in the order in which the keys first come.
func (r *rowReader) read(ctx context.Context, files []file) ([]*rowSet, error) {
	g := &gathering{rowReader: r, byKey: map[string]*rowSet{}}
	for _, f := range files {
		err := r.eachTable(ctx, f, func(name string, t *ingest.Table) error { return g.addTable(ctx, f, name, t) })
		if err != nil {
			return nil, err
		}
	}
	return g.sets, nil
}

// gathering is the rows of the files that are read together.
type gathering struct {
	*rowReader
	sets  []*rowSet
	byKey map[string]*rowSet
	cells int
}

func (g *gathering) addTable(ctx context.Context, f file, name string, t *ingest.Table) error {
	b, err := g.bind(t, f)
	if err != nil {
		return err
	}
	g.noteNewColumns(t)

	finder := g.newFinder(f, b)
	firstRows := map[*rowSet]int{} // where this table's rows start
	untimed := 0
	var zoned []bool
	err = t.Parse(ctx, b.Columns, func(rows *ingest.Rows) error {
		zoned = rows.Zoned
		untimed += len(rows.Untimed)
		if err := g.count(rows); err != nil {
			return err
		}
		setOf := func(row int) (*rowSet, error) { return finder.find(rows, row) }
		sets, picks, err := ingest.Split(rows, finder.texts, setOf)
		for _, set := range sets {
			if set == nil {
				continue
			}
			if _, isStarted := firstRows[set]; !isStarted {
				firstRows[set] = len(set.Stamps)
				set.files = append(set.files, name)
			}
			set.Add(rows, picks[set], len(set.files)-1)
		}
		return err
	})
	if err != nil {
		return err
	}

	if err := g.checkZones(t, b, zoned); err != nil {
		return err
	}
	if untimed > 0 {
		g.note(fmt.Sprintf("%s: left out %s without a time", name, data.Count(untimed, "row")))
	}
	for set, first := range firstRows {
		set.toUTC(first, zoned)
	}
	return nil
}

// count holds the rows to maxCells.
func (g *gathering) count(rows *ingest.Rows) error {
	const ownCells = 2 // a row's stamp and its origin
	g.cells += len(rows.Lines) * (len(g.own) + ownCells)
	if g.cells > maxCells {
		return fmt.Errorf("the source is over the limit of %s values at once; put each key in a folder of its own",
			data.Thousands(maxCells))
	}
	return nil
}

// setFinder tells which set each row of one table is of.
type setFinder struct {
	*gathering
	file file
	// texts are the indexes in Texts of the columns that decide it, and byName has them by their names.
	texts  []int
	byName map[string]int
	// known has the answer for those texts, joined. A table in order of time has another key in every row.
	known  map[string]*rowSet
	joined []byte
}

func (g *gathering) newFinder(f file, b binding) *setFinder {
	return &setFinder{
		gathering: g,
		file:      f,
		texts:     slices.Collect(maps.Values(b.keyTexts)),
		byName:    b.keyTexts,
		known:     map[string]*rowSet{},
	}
}

// find returns the set of a row's key, or nil for a row that Where leaves out.
func (f *setFinder) find(rows *ingest.Rows, row int) (*rowSet, error) {
	const separator = 0xff // which no text in UTF-8 has
	f.joined = f.joined[:0]
	for _, at := range f.texts {
		f.joined = append(append(f.joined, rows.Texts[at][row]...), separator)
	}
	if set, isKnown := f.known[string(f.joined)]; isKnown {
		return set, nil
	}

	text := func(name string) string {
		if at, isInFile := f.byName[name]; isInFile {
			return rows.Texts[at][row]
		}
		return f.file.key.Get(name)
	}
	for name := range f.Where {
		if len(f.texts) > 0 && !f.wants(name, text(name)) {
			return nil, nil //nolint:nilnil // The row is of no set.
		}
	}
	key := f.keyOf(func(name string) string { return strings.Clone(text(name)) })
	if name := lackingPart(key); name != "" {
		return nil, fmt.Errorf("line %d: %s is empty", rows.Lines[row], name)
	}
	set := f.setOf(key)
	f.known[string(f.joined)] = set
	return set, nil
}

// setOf returns that of a key, which may be new.
func (g *gathering) setOf(key frame.Key) *rowSet {
	name := key.String()
	if g.byKey[name] == nil {
		g.byKey[name] = g.newSet(key)
		g.sets = append(g.sets, g.byKey[name])
	}
	return g.byKey[name]
}
