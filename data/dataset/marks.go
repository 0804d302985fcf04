package dataset

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
)

// homeMark tells a home from the others when its number does not. It has short hashes of its supplier's id
// and of its first readings, since decisions are shared and those are personal. Either may be empty.
type homeMark struct{ id, readings string }

// lostHome is the mark of a decision that is older than the mapped folder.
var lostHome = homeMark{id: "unknown"}

var markWord = regexp.MustCompile(`^\[(\d+)=([0-9a-f]{8}|unknown|)/([0-9a-f]{8}|)\]$`)

// format has the number too, so that a line that is copied for another home does not keep the mark.
func (m homeMark) format(household int64) string {
	return fmt.Sprintf("[%d=%s/%s]", household, m.id, m.readings)
}

func parseMark(word string) (household int64, mark homeMark, ok bool) {
	parts := markWord.FindStringSubmatch(word)
	if parts == nil {
		return 0, homeMark{}, false
	}
	household, err := ids.Parse(parts[1])
	return household, homeMark{id: parts[2], readings: parts[3]}, err == nil
}

func shortHash(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, parts...))
	return hex.EncodeToString(sum[:4])
}

func hashOfID(supplier, id string) string {
	if id == "" {
		return ""
	}
	id = strings.Join(strings.Fields(id), " ")
	return shortHash(strings.ToLower(supplier), "/", strings.ToLower(id))
}

// markedReadings is few enough for a home's first delivery to have them all, so that later ones change nothing.
const markedReadings = 6

// hashOfReadings takes the first different values of the first meter that moves. It is empty if there are none to read.
func hashOfReadings(f store.Folders, household int64) string {
	rows, err := f.MappedRows(household)
	if err != nil {
		return ""
	}
	reader, err := rows.Open()
	if err != nil {
		return ""
	}
	defer reader.Close()
	var column store.Column
	for _, meter := range data.Meters() {
		name := meter.String()
		if rows.AllNull(name) || reader.Read(store.Field{Name: name, Kind: store.Float}, &column) != nil {
			continue
		}
		if first := firstDifferent(column.Floats()); len(first) > 1 {
			return shortHash(name, first)
		}
	}
	return ""
}

func firstDifferent(values []float64) (first []float64) {
	for _, v := range values {
		if !data.IsNull(v) && !slices.Contains(first, v) {
			first = append(first, v)
		}
		if len(first) == markedReadings {
			break
		}
	}
	return first
}

// homeFinder finds the homes that marks stand for in today's mapped folder.
type homeFinder struct {
	folders store.Folders
	homes   map[int64]data.Household
	// marks saves reading a table again for each of a home's lines.
	marks sync.Map
	// These are made only if a home is not where it was.
	byID, byReadings func() map[string][]int64
	removed          func() (Removed, error)
}

func readHomeFinder(f store.Folders) (*homeFinder, error) {
	_, entries, err := readListed(f)
	if err != nil {
		return nil, err
	}
	return newHomeFinder(f, householdsOf(entries)), nil
}

func householdsOf(entries []entry) []data.Household {
	households := make([]data.Household, len(entries))
	for i, e := range entries {
		households[i] = e.Household
	}
	return households
}

func newHomeFinder(f store.Folders, households []data.Household) *homeFinder {
	finder := &homeFinder{folders: f, homes: map[int64]data.Household{}}
	for _, h := range households {
		finder.homes[h.ID] = h
	}
	finder.removed = sync.OnceValues(func() (Removed, error) { return ReadRemoved(f) })
	finder.byID = sync.OnceValue(func() map[string][]int64 {
		found := map[string][]int64{}
		for _, h := range households {
			// An index may get the names of its suppliers later.
			hashes := []string{hashOfHousehold(h), hashOfID("", h.Metadata[data.SupplierHouseholdID])}
			for _, hash := range slices.Compact(hashes) {
				found[hash] = append(found[hash], h.ID)
			}
		}
		delete(found, "")
		return found
	})
	finder.byReadings = sync.OnceValue(func() map[string][]int64 {
		found := map[string][]int64{}
		for _, h := range households {
			hash := hashOfReadings(f, h.ID)
			found[hash] = append(found[hash], h.ID)
		}
		delete(found, "")
		return found
	})
	return finder
}

func hashOfHousehold(h data.Household) string {
	return hashOfID(h.Metadata[data.Supplier], h.Metadata[data.SupplierHouseholdID])
}

// markOf is empty for a number that the index does not have.
func (finder *homeFinder) markOf(household int64) homeMark {
	h, listed := finder.homes[household]
	if !listed {
		return homeMark{}
	}
	if known, found := finder.marks.Load(household); found {
		return known.(homeMark)
	}
	mark := homeMark{id: hashOfHousehold(h), readings: hashOfReadings(finder.folders, household)}
	finder.marks.Store(household, mark)
	return mark
}

func (finder *homeFinder) lineFor(d Decision) string {
	words := append([]string{decisionLine{Decision: d}.key()}, strings.Fields(data.Printable(d.Note))...)
	return finder.withMark(strings.Join(words, " "), d.Household)
}

func (finder *homeFinder) withMark(line string, household int64) string {
	if mark := finder.markOf(household); mark != (homeMark{}) {
		return line + " " + mark.format(household)
	}
	return line
}

// follow returns today's number of the home that each of a file's decisions is about.
func (finder *homeFinder) follow(file *decisionFile) ([]int64, error) {
	homes := make([]int64, len(file.decisions))
	problems := make([]error, len(file.decisions))
	err := parallel.Each(context.Background(), len(homes), func(i int) error {
		homes[i], problems[i] = finder.find(file.decisions[i].Household, file.decisions[i].mark)
		return nil
	})
	if err != nil {
		return nil, err
	}
	record := filepath.Base(homesPath(finder.folders))
	first := map[int64]decisionLine{}
	for i, line := range file.decisions {
		other, repeated := first[homes[i]]
		switch {
		case problems[i] != nil && line.ownMark:
			problems[i] = fmt.Errorf("%w; remove the line, or give it today's number "+
				"and remove its mark in brackets", problems[i])
		case problems[i] != nil:
			problems[i] = fmt.Errorf("%w; remove the line, or give it today's number and remove %q from %s",
				problems[i], line.key(), record)
		case line.isCorrection(): // a home may have many
		case !repeated:
			first[homes[i]] = line
		case line.Household != homes[i] || other.Household != homes[i]:
			// One of the two was probably written with today's numbers in mind.
			problems[i] = fmt.Errorf("the homes have other numbers now, "+
				"and both this line and line %d are about household %d; "+
				"give every line today's number, and delete %s", other.at+1, homes[i], record)
		}
		if problems[i] != nil {
			problems[i] = fmt.Errorf("%s: line %d: %w", file.path, line.at+1, problems[i])
		}
	}
	return homes, errors.Join(problems...)
}

// find returns the home that had a number and a mark. If that is gone and no other has its number, the number stays.
func (finder *homeFinder) find(number int64, mark homeMark) (int64, error) {
	if mark == (homeMark{}) {
		return number, nil
	}
	today := finder.markOf(number)
	if mark == today {
		return number, nil
	}
	if id, isRemoved := finder.findRemoved(number, mark); isRemoved {
		return id, nil
	}
	if mark == lostHome {
		return 0, fmt.Errorf("the line is older than the mapped folder, so household %d may be another home now", number)
	}
	alike := finder.byReadings()[mark.readings]
	found := alike
	if mark.id != "" && len(finder.byID()) > 0 {
		found = finder.byID()[mark.id]
	} else if today.readings == mark.readings || today.readings == "" && len(alike) == 0 {
		return number, nil // nothing says that it is another home
	}
	agreed := slices.DeleteFunc(slices.Clone(found), func(id int64) bool {
		return len(alike) > 0 && !slices.Contains(alike, id)
	})
	_, taken := finder.homes[number]
	switch {
	case len(agreed) == 1:
		return agreed[0], nil
	case len(alike) > 0:
		return 0, fmt.Errorf("it is not sure which home was household %d; its first readings are now those of %s",
			number, data.Some(alike))
	case taken || len(found) > 0:
		return 0, fmt.Errorf("household %d is not the home that it was when this was decided", number)
	}
	return number, nil
}
