package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/store"
)

// removedFile has a line with the number of each home that was removed for good.
// After it come the marks of any decisions that knew the home by an earlier number.
const (
	removedFile   = "removed.txt"
	removedHeader = "# The numbers of removed homes, which no other home gets.\n# format 1\n"
)

// Removed is the homes that a mapped folder has lost for good.
type Removed struct {
	IDs []int64

	byMark map[homeMark]int64
	text   string
}

// ReadRemoved returns none for a folder that has never lost one.
func ReadRemoved(f store.Folders) (removed Removed, err error) {
	path := f.MappedSidePath(removedFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		content = []byte(removedHeader)
	} else if err != nil {
		return Removed{}, disk.FileError(path, err)
	}
	removed = Removed{byMark: map[homeMark]int64{}, text: string(content)}
	for line := range strings.Lines(removed.text) {
		if found := decisionsFormat.FindStringSubmatch(line); found != nil && found[1] != "1" {
			return Removed{}, fmt.Errorf("%s has format %s, from a newer etd than this one; please upgrade", path, found[1])
		}
		words := strings.Fields(line)
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		id, err := ids.Parse(words[0])
		if err != nil {
			return Removed{}, fmt.Errorf("%s is damaged: %w", path, err)
		}
		removed.IDs = append(removed.IDs, id)
		for _, word := range words[1:] {
			if _, mark, isMark := parseMark(word); isMark {
				removed.byMark[mark] = id
			}
		}
	}
	return removed, nil
}

// Has reports whether a number was a removed home's.
func (r Removed) Has(id int64) bool { return slices.Contains(r.IDs, id) }

// StageRemoved adds homes to the removed ones of the mapped folder that is being staged.
func StageRemoved(f store.Folders, s *store.Staging, homes []int64) error {
	removed, err := ReadRemoved(f)
	if err != nil {
		return err
	}
	edit, err := editDecisions(f)
	if err != nil {
		return err
	}
	lines := []string{strings.TrimSpace(removed.text)}
	for _, id := range homes {
		words := []string{fmt.Sprint(id)}
		for i, decision := range edit.decisions {
			if edit.homes[i] == id && decision.Household != id {
				words = append(words, decision.mark.format(decision.Household))
			}
		}
		lines = append(lines, strings.Join(slices.Compact(words), " "))
	}
	return disk.WriteSynced(s.SidePath(removedFile), []byte(strings.Join(lines, "\n")+"\n"))
}

// findRemoved returns the removed home that a number and a mark stand for, unless it has been imported again.
// Its readings do not count, since they may live on in a home that was a copy of it.
func (finder *homeFinder) findRemoved(number int64, mark homeMark) (id int64, isRemoved bool) {
	removed, _ := finder.removed() // reading the index reports what is wrong with the file
	id, isRemoved = removed.byMark[mark]
	if !isRemoved {
		id = number
		isRemoved = removed.Has(number)
	}
	return id, isRemoved && len(finder.byID()[mark.id]) == 0
}
