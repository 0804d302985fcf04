package engine

import (
	"context"
	"iter"
	"path/filepath"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/manifest"
)

// storedTable has rows that need not be computed: those of the last run, or those that another machine has made.
type storedTable struct {
	Table
	// parts has the files of a table in parts, by project. They can be linked if their columns are the Table's.
	parts   map[int64][]Link
	canLink bool
	// groups has the row groups of a single file, by project.
	groups map[int64][]store.Rows
}

// linksIn finds the parts that a run has written to a table's folder.
func linksIn(folder string, table data.Table, parts []manifest.Part, run int) map[int64][]Link {
	links := make(map[int64][]Link, len(parts))
	for _, part := range parts {
		path := filepath.Join(folder, store.PartName(part.Project, part.Number, run))
		links[part.Project] = append(links[part.Project], Link{Table: table, Path: path, Part: part})
	}
	return links
}

// groupsOf gives a project's row groups. It has the footer of one part in memory at a time.
func (t storedTable) groupsOf(project int64) iter.Seq2[store.Rows, error] {
	return func(yield func(store.Rows, error) bool) {
		yieldAll := func(groups []store.Rows) bool {
			return !slices.ContainsFunc(groups, func(group store.Rows) bool { return !yield(group, nil) })
		}
		if !yieldAll(t.groups[project]) {
			return
		}
		for _, part := range t.parts[project] {
			groups, err := readGroups(part.Path)
			if err != nil {
				yield(store.Rows{}, err)
				return
			}
			if !yieldAll(groups[project]) {
				return
			}
		}
	}
}

func readGroups(path string) (map[int64][]store.Rows, error) {
	file, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	return file.GroupsByProject()
}

// storedRows gives a project's rows from stored tables: as links where it can, and else a home at a time.
type storedRows struct {
	tables  []storedTable
	workers int
	// blame says whose fault it is that a table cannot be read.
	blame func(error) error
}

func (s storedRows) give(ctx context.Context, project int64, give func(Piece) error) error {
	var linked Piece
	var copied []storedTable
	var nextGroup []func() (store.Rows, error, bool) // of each table that is copied
	for _, table := range s.tables {
		if table.canLink && table.groups == nil {
			linked.Links = append(linked.Links, table.parts[project]...)
			continue
		}
		next, stop := iter.Pull2(table.groupsOf(project))
		defer stop()
		copied = append(copied, table)
		nextGroup = append(nextGroup, next)
	}
	if err := give(linked); err != nil {
		return err
	}

	for {
		read := make([]RowGroup, len(copied))
		err := parallel.ForEach(ctx, s.workers, len(copied), func(_, i int) error {
			group, err, hasMore := nextGroup[i]()
			if hasMore && err == nil {
				read[i].Table = copied[i].Name
				read[i].Chunks, err = group.CarryGroup(copied[i].Fields)
			}
			return s.blame(err)
		})
		read = slices.DeleteFunc(read, func(group RowGroup) bool { return group.Chunks == nil })
		if err != nil || len(read) == 0 {
			return err
		}
		piece := Piece{Groups: read}
		for _, group := range read {
			piece.Spent = append(piece.Spent, group.Chunks...)
		}
		if err := give(piece); err != nil {
			return err
		}
	}
}
