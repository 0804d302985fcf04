package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// Decision is the user's word on one household. Status Unreviewed means that there is none.
type Decision struct {
	Household int64
	Status    data.Status
	Note      string
}

const decisionsHeader = `# Households included or left out in etd's explorer. These lines override the
# index and the review workbook: "include" or "exclude", HuisIdBSV, then a note.
# format 1
`

// A file without this comment has format 1.
var decisionsFormat = regexp.MustCompile(`(?m)^# format (\d+)\s*$`)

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

// decisionLines returns the file's lines, or only a header if there is no file yet.
func decisionLines(path string) ([]string, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		content = []byte(decisionsHeader)
	} else if err != nil {
		return nil, fileError(path, err)
	}
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	if found := decisionsFormat.FindSubmatch(content); found != nil && string(found[1]) != "1" {
		return nil, fmt.Errorf("%s has format %s, from a newer etd than this one; please upgrade", path, found[1])
	}
	return strings.Split(strings.TrimRight(string(content), "\r\n"), "\n"), nil
}

// parseDecision returns no decision for a comment or an empty line.
func parseDecision(line string) (Decision, error) {
	words := strings.Fields(line)
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return Decision{}, nil
	}
	for status, verb := range decisionVerbs {
		if strings.EqualFold(words[0], verb) && len(words) > 1 {
			id, err := ParseID(words[1])
			return Decision{Household: id, Status: status, Note: strings.Join(words[2:], " ")}, err
		}
	}
	return Decision{}, errors.New(`expected "include" or "exclude", a household's id and an optional note`)
}

// applyDecisions lays them over the index.
func (f Folders) applyDecisions(index *Index) error {
	decisions, err := readDecisionRegister(f.DecisionsPath())
	if err != nil {
		return err
	}
	return index.override(decisions)
}

func readDecisionRegister(path string) (*register, error) {
	lines, err := decisionLines(path)
	if err != nil {
		return nil, err
	}
	s := &register{path: path, header: []string{data.HouseholdID, data.Include, data.Notes}, rows: make([][]string, len(lines)), firstRow: 1}
	for i, line := range lines {
		d, err := parseDecision(line)
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, i+1, err)
		}
		if d.Status != data.Unreviewed {
			s.rows[i] = []string{strconv.FormatInt(d.Household, 10), strconv.FormatBool(d.Status == data.Included), d.Note}
		}
	}
	return s, nil
}

// Decide records a decision and returns the one that it replaces, which undoes
// it. The file's other lines, comments too, stay as they are.
func (f Folders) Decide(d Decision) (previous Decision, err error) {
	path := f.DecisionsPath()
	lines, err := decisionLines(path)
	if err != nil {
		return Decision{}, err
	}
	previous = Decision{Household: d.Household}
	lines = slices.DeleteFunc(lines, func(line string) bool {
		old, err := parseDecision(line)
		replaced := err == nil && old.Status != data.Unreviewed && old.Household == d.Household
		if replaced {
			previous = old
		}
		return replaced
	})
	if d.Status != data.Unreviewed {
		// In order of id, so that two people's decisions merge.
		at := slices.IndexFunc(lines, func(line string) bool {
			other, _ := parseDecision(line)
			return other.Household > d.Household
		})
		if at < 0 {
			at = len(lines)
		}
		lines = slices.Insert(lines, at, strings.TrimSpace(fmt.Sprintf("%s %d %s", decisionVerbs[d.Status], d.Household, data.Printable(d.Note))))
	}
	return previous, ReplaceWith(path, []byte(strings.Join(lines, "\n")+"\n"))
}
