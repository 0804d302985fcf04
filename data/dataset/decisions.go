package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/internal/textfile"
	"github.com/etd-explorer/etd/data/store"
)

// Decision is the user's word on one home. Status Unreviewed means that there is none.
type Decision struct {
	Household int64
	Status    data.Status
	Note      string

	// written is the line as the file had it, so that undoing brings back the user's own text.
	written string
}

// readDecisions gives the lines that a user typed the marks that were recorded for them.
func readDecisions(f store.Folders) (*decisionFile, error) {
	file, err := readDecisionFile(f.DecisionsPath())
	if err != nil || len(file.decisions) == 0 {
		return file, err
	}
	record, err := readDecisionFile(homesPath(f))
	if err != nil {
		return nil, err
	}
	marks := map[string]homeMark{}
	for _, line := range record.decisions {
		marks[line.key()] = line.mark
	}
	for i := range file.decisions {
		if line := &file.decisions[i]; !line.ownMark {
			line.mark, line.recorded = marks[line.key()]
		}
	}
	return file, nil
}

// applyDecisions lays them over the index.
func applyDecisions(f store.Folders, index *Index) error {
	file, err := readDecisions(f)
	if err != nil || len(file.decisions) == 0 {
		return err
	}
	homes, err := newHomeFinder(f, index.Households).follow(file)
	if err != nil {
		return err
	}
	decisions := &register{
		path:     file.path,
		header:   []string{data.HouseholdID, data.Include, data.Notes},
		rows:     make([][]string, len(file.Lines)),
		firstRow: 1,
	}
	places := make(map[int64]int, len(index.Households))
	for at, h := range index.Households {
		places[h.ID] = at
	}
	for i, line := range file.decisions {
		if homes[i] != line.Household {
			line.Note += fmt.Sprintf(" (decided when it was household %d)", line.Household)
			index.renumbered = append(index.renumbered, fmt.Sprintf(
				"the decision on household %d now holds for %d, which is the same home", line.Household, homes[i]))
			index.renumbered = slices.Compact(index.renumbered)
		}
		if line.isCorrection() {
			line.correction.Household = homes[i]
			if err := index.addCorrection(places, line.correction); err != nil {
				return fmt.Errorf("%s: line %d: %w", file.path, line.at+1, err)
			}
			continue
		}
		included := strconv.FormatBool(line.Status == data.Included)
		decisions.rows[line.at] = []string{strconv.FormatInt(homes[i], 10), included, line.Note}
	}
	return index.override(decisions)
}

// decisionEdit is the decisions file while it is being changed.
type decisionEdit struct {
	*decisionFile
	folders store.Folders
	finder  *homeFinder
	// homes has today's number for each of the file's decisions.
	homes []int64
}

func editDecisions(f store.Folders) (edit *decisionEdit, err error) {
	edit = &decisionEdit{folders: f}
	if edit.decisionFile, err = readDecisions(f); err != nil {
		return nil, err
	}
	if edit.finder, err = readHomeFinder(f); err != nil {
		return nil, err
	}
	edit.homes, err = edit.finder.follow(edit.decisionFile)
	return edit, err
}

func (edit *decisionEdit) save(text string) error {
	content, err := edit.Encode(text)
	if err != nil {
		return disk.FileError(edit.path, err)
	}
	if err := disk.ReplaceWith(edit.path, content); err != nil {
		return err
	}
	return RecordDecisions(edit.folders)
}

// Decide records a decision and returns the one that it replaces, which undoes it.
// The file's other lines, comments too, stay as they are.
func Decide(f store.Folders, d Decision) (previous Decision, err error) {
	edit, err := editDecisions(f)
	if err != nil {
		return Decision{}, err
	}
	before, after, previous := edit.cutAround(d.Household, edit.homes)
	if d.Status != data.Unreviewed {
		if before != "" && textfile.LineEnd(before) == "" {
			before += edit.Newline
		}
		before += cmp.Or(d.written, edit.finder.lineFor(d)) + edit.Newline
	}
	return previous, edit.save(before + after)
}

// homesPath is where etd notes which homes the user's own lines are about.
func homesPath(f store.Folders) string {
	path, _ := ids.RecordPaths(f.DecisionsPath())
	return path
}

const decidedHomesHeader = `# Written by etd: which homes the typed lines of the decisions are about, so that
# they follow their homes if those get other numbers. Keep the two files together.
# format 1
`

// RecordDecisions notes which homes the lines without a mark are about, unless that is known already.
// Call it before a mapped folder changes. If there is none yet, such lines are about an earlier one,
// and are refused from then on. A workspace that may only be read goes without the record.
func RecordDecisions(f store.Folders) error {
	file, err := readDecisions(f)
	if err != nil {
		return err
	}
	readFinder := sync.OnceValues(func() (*homeFinder, error) { return readHomeFinder(f) })
	var text strings.Builder
	for _, line := range file.decisions {
		switch {
		case line.ownMark:
			continue
		case line.recorded:
		case !f.HasIndex():
			line.mark = lostHome
		default:
			finder, err := readFinder()
			if err != nil {
				return err
			}
			line.mark = finder.markOf(line.Household)
			if line.mark == (homeMark{}) {
				continue // It may be about a home that is still to come.
			}
		}
		fmt.Fprintln(&text, line.key(), line.mark.format(line.Household))
	}
	return writeRecord(homesPath(f), decidedHomesHeader, text.String())
}

// writeRecord leaves no file without lines, and does nothing where it may not write.
func writeRecord(path, header, lines string) (err error) {
	old, _ := os.ReadFile(path) // there may be none
	switch {
	case lines == "" && old == nil, string(old) == header+lines:
		return nil
	case lines == "":
		err = disk.RemoveAll(path)
	default:
		err = disk.ReplaceWith(path, []byte(header+lines))
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil
	}
	return err
}
