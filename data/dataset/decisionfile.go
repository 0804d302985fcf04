package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/internal/textfile"
)

const decisionsHeader = `# Households included or left out in etd's explorer. These lines override the
# index and the review workbook: "include" or "exclude", HuisIdBSV, then a note.
# The mark in brackets finds the home again if the homes get other numbers.
# format 1
`

// A file without this comment has format 1.
var decisionsFormat = regexp.MustCompile(`^# format (\d+)\s*$`)

var decisionVerbs = map[data.Status]string{data.Included: "include", data.LeftOut: "exclude"}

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
		return line, errors.New(`expected "include" or "exclude", a home's id and an optional note`)
	}
	if line.Household, err = ids.Parse(words[1]); err != nil {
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

// cutAround divides the text where a home's line belongs, and takes out the decision that there was.
// Homes has today's number for each of the file's decisions.
func (file *decisionFile) cutAround(home int64, homes []int64) (before, after string, previous Decision) {
	previous = Decision{Household: home}
	lines := slices.Clone(file.Lines)
	// A new line goes in order of id, so that two people's decisions merge.
	place := len(lines)
	for i, line := range file.decisions {
		if homes[i] == home {
			previous = line.Decision
			place = line.at
			lines[line.at] = ""
		} else if line.Household > home {
			place = min(place, line.at)
		}
	}
	if previous.Household != home {
		// The line had the home's earlier number, so undoing cannot bring it back as it was written.
		previous = Decision{Household: home, Status: previous.Status, Note: previous.Note}
	}
	return strings.Join(lines[:place], ""), strings.Join(lines[place:], ""), previous
}
