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

const decisionsHeader = `# What you have decided about homes. These lines override the index and the review workbook:
# "include" or "exclude", HuisIdBSV, then a note. Corrections go here too; see 'etd fix --help'.
# The mark in brackets finds the home again if the homes get other numbers.
# format 1
`

// correctionsFormat replaces format 1 once the file has a correction, so that an older etd asks for an upgrade.
const correctionsFormat = "# format 2"

// A file without this comment has format 1.
var decisionsFormat = regexp.MustCompile(`^# format (\d+)\s*$`)

var decisionVerbs = map[data.Status]string{data.Included: "include", data.LeftOut: "exclude"}

// decisionLine is a decision under the number that the file gives the home. A line about several homes gives several.
type decisionLine struct {
	Decision
	// correction has a Verb if the line is one. The decision then has no Status.
	correction data.Correction
	at         int // among the file's lines
	// mark is the line's own or else the recorded one. Without any, the number is taken as today's.
	mark              homeMark
	ownMark, recorded bool
}

func (l decisionLine) isCorrection() bool { return l.correction.Verb != "" }

// key is what stays the same of a line when its note is edited.
func (l decisionLine) key() string {
	if l.isCorrection() {
		return l.correction.String()
	}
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
		if found := decisionsFormat.FindStringSubmatch(text); found != nil && found[1] != "1" && found[1] != "2" {
			return nil, fmt.Errorf("%s has format %s, from a newer etd than this one; please upgrade", path, found[1])
		}
	}
	for at, text := range file.Lines {
		lines, err := parseLine(text)
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, at+1, err)
		}
		for _, line := range lines {
			line.at = at
			file.decisions = append(file.decisions, line)
		}
	}
	return file, nil
}

// parseLine returns no decision for a comment or an empty line.
func parseLine(text string) (lines []decisionLine, err error) {
	var words []string
	marks := map[int64]homeMark{}
	for _, word := range strings.Fields(text) {
		if number, mark, isMark := parseMark(word); isMark {
			marks[number] = mark
		} else {
			words = append(words, word)
		}
	}
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return nil, nil
	}
	if lines, err = parseWords(words); err != nil {
		return nil, err
	}
	for i := range lines {
		// A mark with another number is that of a line that the user has copied or changed.
		lines[i].mark, lines[i].ownMark = marks[lines[i].Household]
		lines[i].written = strings.TrimRight(text, "\r\n")
	}
	return lines, nil
}

func parseWords(words []string) (lines []decisionLine, err error) {
	for status, verb := range decisionVerbs {
		if strings.EqualFold(words[0], verb) && len(words) > 1 {
			decision := Decision{Status: status, Note: strings.Join(words[2:], " ")}
			decision.Household, err = ids.Parse(words[1])
			return []decisionLine{{Decision: decision}}, err
		}
	}
	corrections, err := ParseCorrections(strings.Join(words, " "))
	for _, c := range corrections {
		lines = append(lines, decisionLine{Decision: Decision{Household: c.Household}, correction: c})
	}
	return lines, err
}

// cutAround divides the text where a home's line belongs, and takes out the decision that there was.
// Homes has today's number for each of the file's decisions.
func (file *decisionFile) cutAround(home int64, homes []int64) (before, after string, previous Decision) {
	previous = Decision{Household: home}
	lines := slices.Clone(file.Lines)
	// A new line goes in order of id, so that two people's decisions merge.
	place := len(lines)
	for i, line := range file.decisions {
		if homes[i] == home && !line.isCorrection() {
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
