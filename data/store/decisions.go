package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/textfile"
)

// Decision is the user's word on one household. Status Unreviewed means that there is none.
type Decision struct {
	Household int64
	Status    data.Status
	Note      string

	// written is the line as the file had it, so that undoing brings back the user's own text.
	written string
}

const decisionsHeader = `# Households included or left out in etd's explorer. These lines override the
# index and the review workbook: "include" or "exclude", HuisIdBSV, then a note.
# The mark in brackets finds the home again if the homes get other numbers.
# format 1
`

// A file without this comment has format 1.
var decisionsFormat = regexp.MustCompile(`^# format (\d+)\s*$`)

var decisionVerbs = map[data.Status]string{data.Included: "include", data.LeftOut: "exclude"}

// DecisionsPath is the file with the explorer's decisions. It lies beside the
// mapped folder, and has that folder's name in its own unless that is "mapped".
func (f Folders) DecisionsPath() string {
	mapped := filepath.Clean(f.Mapped)
	if name := filepath.Base(mapped); name == "mapped" {
		return filepath.Join(filepath.Dir(mapped), "decisions.txt")
	} else if absolute, err := filepath.Abs(mapped); err == nil && (name == "." || name == "..") {
		return Folders{Mapped: absolute}.DecisionsPath()
	}
	return mapped + "-decisions.txt"
}

// decisionLine is a decision under the number that the file gives the home.
type decisionLine struct {
	Decision
	at int // among the file's lines
	// mark is the line's own or else the recorded one. Without any, the number is taken as today's.
	mark              homeMark
	ownMark, recorded bool
}

// key is what stays the same of a line when its note is edited.
func (l decisionLine) key() string {
	return fmt.Sprintf("%s %d", decisionVerbs[l.Status], l.Household)
}

// decisionFile is decisions.txt, or the record of the homes that its lines are about.
type decisionFile struct {
	textfile.File
	path      string
	decisions []decisionLine
}

// readDecisionFile returns only a header if there is no file yet.
func readDecisionFile(path string) (*decisionFile, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		content = []byte(decisionsHeader)
	} else if err != nil {
		return nil, disk.FileError(path, err)
	}
	file := &decisionFile{path: path}
	if file.File, err = textfile.Read(content); err != nil {
		return nil, disk.FileError(path, err)
	}
	for _, text := range file.Lines {
		if found := decisionsFormat.FindStringSubmatch(text); found != nil && found[1] != "1" {
			return nil, fmt.Errorf("%s has format %s, from a newer etd than this one; please upgrade", path, found[1])
		}
	}
	for at, text := range file.Lines {
		line, err := parseDecision(text)
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, at+1, err)
		}
		if line.Status != data.Unreviewed {
			line.at = at
			file.decisions = append(file.decisions, line)
		}
	}
	return file, nil
}

// parseDecision returns no decision for a comment or an empty line.
func parseDecision(text string) (line decisionLine, err error) {
	words := strings.Fields(text)
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return line, nil
	}
	for status, verb := range decisionVerbs {
		if strings.EqualFold(words[0], verb) {
			line.Status = status
		}
	}
	if line.Status == data.Unreviewed || len(words) < 2 {
		return line, errors.New(`expected "include" or "exclude", a household's id and an optional note`)
	}
	if line.Household, err = ParseID(words[1]); err != nil {
		return line, err
	}
	var note []string
	for _, word := range words[2:] {
		number, mark, isMark := parseMark(word)
		switch {
		case !isMark:
			note = append(note, word)
		case number == line.Household: // else the user has copied or changed the line, and means the new number
			line.mark = mark
			line.ownMark = true
		}
	}
	line.Note = strings.Join(note, " ")
	line.written = strings.TrimRight(text, "\r\n")
	return line, nil
}

// readDecisions gives the lines that a user typed the marks that were recorded for them.
func (f Folders) readDecisions() (*decisionFile, error) {
	file, err := readDecisionFile(f.DecisionsPath())
	if err != nil || len(file.decisions) == 0 {
		return file, err
	}
	record, err := readDecisionFile(f.decidedHomesPath())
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
func (f Folders) applyDecisions(index *Index) error {
	file, err := f.readDecisions()
	if err != nil || len(file.decisions) == 0 {
		return err
	}
	homes, err := f.newHomeFinder(index.Households).follow(file)
	if err != nil {
		return err
	}
	decisions := &register{
		path:     file.path,
		header:   []string{data.HouseholdID, data.Include, data.Notes},
		rows:     make([][]string, len(file.Lines)),
		firstRow: 1,
	}
	for i, line := range file.decisions {
		if homes[i] != line.Household {
			line.Note += fmt.Sprintf(" (decided when it was household %d)", line.Household)
			index.renumbered = append(index.renumbered,
				fmt.Sprintf("the decision on household %d now holds for %d, which is the same home", line.Household, homes[i]))
		}
		included := strconv.FormatBool(line.Status == data.Included)
		decisions.rows[line.at] = []string{strconv.FormatInt(homes[i], 10), included, line.Note}
	}
	return index.override(decisions)
}

// Decide records a decision and returns the one that it replaces, which undoes
// it. The file's other lines, comments too, stay as they are.
func (f Folders) Decide(d Decision) (previous Decision, err error) {
	file, err := f.readDecisions()
	if err != nil {
		return Decision{}, err
	}
	finder, err := f.readHomeFinder()
	if err != nil {
		return Decision{}, err
	}
	homes, err := finder.follow(file)
	if err != nil {
		return Decision{}, err
	}
	previous = Decision{Household: d.Household}
	lines := append(slices.Clone(file.Lines), "")
	// A new line goes in order of id, so that two people's decisions merge.
	place := len(file.Lines)
	for i, line := range file.decisions {
		if homes[i] == d.Household {
			previous = line.Decision
			place = line.at
			lines[line.at] = ""
		} else if line.Household > d.Household {
			place = min(place, line.at)
		}
	}
	if previous.Household != d.Household {
		previous = Decision{Household: d.Household, Status: previous.Status, Note: previous.Note}
	}
	before := strings.Join(lines[:place], "")
	if d.Status != data.Unreviewed {
		if before != "" && textfile.LineEnd(before) == "" {
			before += file.Newline
		}
		before += cmp.Or(d.written, finder.lineFor(d)) + file.Newline
	}
	content, err := file.Encode(before + strings.Join(lines[place:], ""))
	if err != nil {
		return Decision{}, disk.FileError(file.path, err)
	}
	if err := ReplaceWith(file.path, content); err != nil {
		return Decision{}, err
	}
	return previous, f.RecordDecisions()
}

// decidedHomesPath is where etd notes which homes the user's own lines are about. It is outside
// the mapped and the aggregate folder, since it has to outlive them.
func (f Folders) decidedHomesPath() string {
	return strings.TrimSuffix(f.DecisionsPath(), ".txt") + "-homes.txt"
}

const decidedHomesHeader = `# Written by etd: which homes the typed lines of the decisions are about, so that
# they follow their homes if those get other numbers. Keep the two files together.
# format 1
`

// RecordDecisions notes which homes the lines without a mark are about, unless that is known already.
// Call it before a mapped folder changes. If there is none yet, such lines are about an earlier one, and are refused from then on.
// A workspace that may only be read goes without the record.
func (f Folders) RecordDecisions() error {
	file, err := f.readDecisions()
	if err != nil {
		return err
	}
	var finder *homeFinder
	var text strings.Builder
	for _, line := range file.decisions {
		if line.ownMark {
			continue
		}
		if !line.recorded && f.HasIndex() {
			if finder == nil {
				if finder, err = f.readHomeFinder(); err != nil {
					return err
				}
			}
			line.mark = finder.markOf(line.Household)
			if line.mark == (homeMark{}) {
				continue // it may be about a home that is still to come
			}
		} else if !line.recorded {
			line.mark = lostHome
		}
		fmt.Fprintln(&text, line.key(), line.mark.format(line.Household))
	}
	return writeRecord(f.decidedHomesPath(), decidedHomesHeader, text.String())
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
		err = ReplaceWith(path, []byte(header+lines))
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return nil
	}
	return err
}
