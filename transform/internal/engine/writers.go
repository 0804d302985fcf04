package engine

import (
	"path/filepath"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/manifest"
)

// mostGroupsInPart keeps a part's footer, which every reader parses whole, under 8 MB. A home is a row group.
const mostGroupsInPart = 500

// tableWriters writes the tables of a pass in either layout, a project at a time. End it with abandon.
type tableWriters map[data.Table]*tableWriter

// tableWriter works behind the computation, one step at a time. Only those steps touch open and parts.
type tableWriter struct {
	table   Table
	path    string
	inParts bool
	run     int

	steps errgroup.Group
	open  *openFile
	// parts are the files that are on disk. A single file counts as one.
	parts []manifest.Part
}

type openFile struct {
	*store.Writer
	path   string
	part   manifest.Part
	groups int
}

func newTableWriters(folder string, tables []Table, layout data.Layout, run int) tableWriters {
	writers := tableWriters{}
	for _, table := range tables {
		path := filepath.Join(folder, table.Name.File())
		writers[table.Name] = &tableWriter{table: table, path: path, inParts: layout == data.Parts, run: run}
	}
	return writers
}

// add starts on the rows of a piece.
func (all tableWriters) add(project int64, piece Piece) error {
	// The last to be done with the piece recycles its chunks, and this call counts as one.
	var users atomic.Int64
	users.Store(int64(len(piece.Groups)) + 1)
	done := func() {
		if users.Add(-1) > 0 {
			return
		}
		for _, chunk := range piece.Spent {
			chunk.Recycle()
		}
	}
	defer done()

	for _, group := range piece.Groups {
		w := all[group.Table]
		write := func() error {
			defer done()
			return w.append(project, group.Chunks)
		}
		if err := w.then(write); err != nil {
			return err
		}
	}
	for _, link := range piece.Links {
		w := all[link.Table]
		if err := w.then(func() error { return w.link(link) }); err != nil {
			return err
		}
	}
	return nil
}

func (all tableWriters) endProject() error {
	for _, w := range all {
		if !w.inParts {
			continue
		}
		if err := w.then(w.closeFile); err != nil {
			return err
		}
	}
	return nil
}

// close waits until all tables are on disk.
func (all tableWriters) close() error {
	var closing errgroup.Group
	for _, w := range all {
		closing.Go(w.close)
	}
	return closing.Wait()
}

// abandon releases the files. It does nothing after close.
func (all tableWriters) abandon() {
	for _, w := range all {
		_ = w.steps.Wait()
		if w.open != nil {
			w.open.Abandon()
		}
	}
}

// then waits for the previous step, whose error it returns, and starts the next.
func (w *tableWriter) then(step func() error) error {
	if err := w.steps.Wait(); err != nil {
		return err
	}
	w.steps.Go(step)
	return nil
}

// pathFor returns a part's file, and makes its folder.
func (w *tableWriter) pathFor(part manifest.Part) (path string, err error) {
	if !w.inParts {
		return w.path, nil
	}
	if len(w.parts) == 0 {
		err = store.AddFolder(w.path) // a worker that comes late must not bring back a folder that was dropped
	}
	return filepath.Join(w.path, store.PartName(part.Project, part.Number, w.run)), err
}

func (w *tableWriter) openFile(project int64) error {
	part := manifest.Part{Project: project}
	if last := len(w.parts) - 1; last >= 0 && w.parts[last].Project == project {
		part.Number = w.parts[last].Number + 1
	}
	path, err := w.pathFor(part)
	if err != nil {
		return err
	}
	writer, err := store.Create(path, w.table.Fields)
	if err != nil {
		return err
	}
	w.open = &openFile{Writer: writer, path: path, part: part}
	return writer.SetNotes(w.table.notes())
}

func (w *tableWriter) append(project int64, chunks []*store.Chunk) error {
	if w.open == nil {
		if err := w.openFile(project); err != nil {
			return err
		}
	}
	if err := w.open.Append(chunks); err != nil {
		return err
	}
	w.open.groups++
	if w.inParts && w.open.groups == mostGroupsInPart {
		return w.closeFile()
	}
	return nil
}

func (w *tableWriter) link(link Link) error {
	path, err := w.pathFor(link.Part)
	if err != nil {
		return err
	}
	w.parts = append(w.parts, link.Part)
	return store.Link(link.Path, path)
}

func (w *tableWriter) closeFile() (err error) {
	if w.open == nil {
		return nil
	}
	if err := w.open.Close(); err != nil {
		return err
	}
	part := w.open.part
	part.Bytes, part.Checksum = w.open.Written()
	part.Footer, err = store.FooterChecksum(w.open.path)
	w.parts = append(w.parts, part)
	w.open = nil
	return err
}

func (w *tableWriter) close() error {
	if err := w.steps.Wait(); err != nil {
		return err
	}
	if w.open == nil && len(w.parts) == 0 {
		if err := w.openFile(data.NoProject); err != nil {
			return err
		}
	}
	if err := w.closeFile(); err != nil || !w.inParts {
		return err
	}
	return store.SyncFolder(w.path)
}

// describe identifies a table that is closed.
func (w *tableWriter) describe() (entry manifest.Output, err error) {
	entry.Bytes, entry.Written, err = store.StatOutput(w.path)
	if !w.inParts {
		entry.Checksum = w.parts[0].Checksum
		entry.Footer = w.parts[0].Footer
		return entry, err
	}
	var checksums, footers []uint32
	for _, part := range w.parts {
		checksums = append(checksums, part.Checksum)
		footers = append(footers, part.Footer)
	}
	entry.Checksum = store.JoinChecksums(checksums)
	entry.Footer = store.JoinChecksums(footers)
	entry.Parts = w.parts
	return entry, err
}
