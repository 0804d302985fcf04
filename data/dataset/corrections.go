package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/textfile"
	"github.com/etd-explorer/etd/data/store"
)

// maxCorrections is per home. Each costs a pass over its meters.
const maxCorrections = 1000

// addCorrection gives a home of the index one of the decisions' corrections.
func (index *Index) addCorrection(places map[int64]int, c data.Correction) error {
	at, isListed := places[c.Household]
	if !isListed {
		if !slices.Contains(index.Strays, c.Household) {
			index.Strays = append(index.Strays, c.Household)
		}
		return nil
	}
	h := &index.Households[at]
	if len(h.Corrections) == maxCorrections {
		return fmt.Errorf("household %d has more than %d corrections", h.ID, maxCorrections)
	}
	// Two people may have accepted the same finding, and a swap that is done twice would be undone.
	if !slices.ContainsFunc(h.Corrections, func(other data.Correction) bool { return other.String() == c.String() }) {
		h.Corrections = append(h.Corrections, c)
	}
	return nil
}

// Correct adds corrections to the decisions file, whose other lines stay as they are. Undo takes them out again.
func Correct(f store.Folders, corrections ...data.Correction) (undo func() error, err error) {
	edit, err := editDecisions(f)
	if err != nil {
		return nil, err
	}
	var added []data.Correction
	var excluded []Decision
	for _, c := range corrections {
		if _, isListed := edit.finder.homes[c.Household]; !isListed {
			return nil, fmt.Errorf("there is no household %d", c.Household)
		}
		if c.Verb == data.Exclude {
			excluded = append(excluded, Decision{Household: c.Household, Status: data.LeftOut, Note: c.Note})
		} else if edit.find(c) < 0 {
			added = append(added, c)
		}
	}
	if len(added) > 0 {
		if err := edit.save(edit.with(added)); err != nil {
			return nil, err
		}
	}
	for i, decision := range excluded {
		if excluded[i], err = Decide(f, decision); err != nil {
			return nil, err
		}
	}
	return func() error {
		problems := []error{Withdraw(f, added...)}
		for _, previous := range excluded {
			_, err := Decide(f, previous)
			problems = append(problems, err)
		}
		return errors.Join(problems...)
	}, nil
}

// Withdraw takes corrections out of the decisions file. Their notes need not match.
func Withdraw(f store.Folders, corrections ...data.Correction) error {
	if len(corrections) == 0 {
		return nil
	}
	edit, err := editDecisions(f)
	if err != nil {
		return err
	}
	withdrawn := map[string]bool{}
	for _, c := range corrections {
		if edit.find(c) < 0 {
			return fmt.Errorf("%s has no line %q", edit.path, c)
		}
		withdrawn[c.String()] = true
	}

	lines := slices.Clone(edit.Lines)
	changed := map[int]bool{}
	for i, line := range edit.decisions {
		if withdrawn[edit.today(i).String()] {
			lines[line.at] = ""
			changed[line.at] = true
		}
	}
	// A line about several homes stays for the others.
	for i, line := range edit.decisions {
		if c := edit.today(i); changed[line.at] && !withdrawn[c.String()] {
			lines[line.at] += edit.lineOf(c)
		}
	}
	return edit.save(strings.Join(lines, ""))
}

// today returns one of the file's decisions as a correction of the home with today's number.
func (edit *decisionEdit) today(i int) data.Correction {
	line := edit.decisions[i]
	c := line.correction
	c.Household = edit.homes[i]
	if line.Status == data.LeftOut {
		c.Verb = data.Exclude
	}
	return c
}

// find returns the place of a correction among the file's decisions, or -1.
func (edit *decisionEdit) find(c data.Correction) int {
	for i, home := range edit.homes {
		if home == c.Household && edit.today(i).String() == c.String() {
			return i
		}
	}
	return -1
}

func (edit *decisionEdit) lineOf(c data.Correction) string {
	text := c.String()
	if note := strings.Join(strings.Fields(data.Printable(c.Note)), " "); note != "" {
		text += " # " + note
	}
	return edit.finder.withMark(text, c.Household) + edit.Newline
}

// with returns the file's text with more corrections. Each comes after the other
// lines of its home, and the homes are in order of id, so that two people's files merge.
func (edit *decisionEdit) with(corrections []data.Correction) string {
	lines := append(slices.Clone(edit.Lines), "")
	if last := len(edit.Lines) - 1; last >= 0 && textfile.LineEnd(lines[last]) == "" {
		lines[last] += edit.Newline
	}
	before := make([]string, len(lines))
	for _, c := range corrections {
		place := len(edit.Lines)
		for i, line := range slices.Backward(edit.decisions) {
			if edit.homes[i] <= c.Household {
				break
			}
			place = line.at
		}
		before[place] += edit.lineOf(c)
	}

	var text strings.Builder
	if !slices.ContainsFunc(lines, decisionsFormat.MatchString) {
		text.WriteString(correctionsFormat + edit.Newline)
	}
	for at, line := range lines {
		if decisionsFormat.MatchString(line) {
			line = correctionsFormat + edit.Newline
		}
		text.WriteString(before[at] + line)
	}
	return text.String()
}
