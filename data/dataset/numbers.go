package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/store"
)

// A review and a stations file go by the numbers of homes and projects, which a new mapped folder may give to others.
// So etd records what the numbers stood for. Unlike a decision, a row does not follow its home:
// such a file is often made again too, and then has today's numbers.

const numbersHeader = `# Written by etd: which homes and projects the numbers in a review or a stations
# file stood for, so that it notices if the mapped folder gives them to others.
# format 1
`

func numbersPath(f store.Folders) string {
	_, path := ids.RecordPaths(f.DecisionsPath())
	return path
}

// numberRecord has, for each file, the marks of its numbers.
type numberRecord map[string]map[int64]homeMark

func readNumbers(f store.Folders) (numberRecord, error) {
	content, err := os.ReadFile(numbersPath(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, disk.FileError(numbersPath(f), err)
	}
	record := numberRecord{}
	for line := range strings.Lines(string(content)) {
		word, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		number, mark, isMark := parseMark(word)
		if !isMark {
			continue
		}
		if record[name] == nil {
			record[name] = map[int64]homeMark{}
		}
		record[name][number] = mark
	}
	return record, nil
}

// nameInRecord stays the same when the workspace moves.
func nameInRecord(f store.Folders, path string) string {
	name, err := filepath.Rel(disk.RealPath(filepath.Dir(numbersPath(f))), disk.RealPath(path))
	if err != nil || !filepath.IsLocal(name) {
		name = disk.RealPath(path)
	}
	return filepath.ToSlash(name)
}

// Record notes which homes and projects the numbers stand for, unless that is known already: those in the decisions,
// in a review if a path is given, and in the stations file. A workspace that may only be read goes without the record.
func Record(f store.Folders, review string) error {
	decisionsErr := RecordDecisions(f)
	numbersErr := recordNumbers(f, review)
	return errors.Join(decisionsErr, numbersErr)
}

func recordNumbers(f store.Folders, review string) error {
	if review == "" && f.Stations == "" || !f.HasIndex() {
		return nil
	}
	finder, err := readHomeFinder(f)
	if err != nil {
		return err
	}
	record, err := readNumbers(f)
	if err != nil {
		return err
	}
	// Reading a file for its own sake reports what is wrong with it.
	if _, rows, err := readReview(review); err == nil {
		numbers := slices.Collect(maps.Keys(finder.onlyByNumber(rows)))
		record.update(nameInRecord(f, review), numbers, finder.markOf)
	}
	if _, projects, err := readStations(f.Stations); err == nil {
		record.update(nameInRecord(f, f.Stations), slices.Collect(maps.Keys(projects)), finder.markOfProject)
	}
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(record)) {
		for _, number := range slices.Sorted(maps.Keys(record[name])) {
			fmt.Fprintln(&lines, record[name][number].format(number), name)
		}
	}
	return writeRecord(numbersPath(f), numbersHeader, lines.String())
}

// update forgets the numbers that a file no longer has, and marks its new ones.
func (record numberRecord) update(name string, numbers []int64, markOf func(int64) homeMark) {
	marks := map[int64]homeMark{}
	for _, number := range numbers {
		mark, recorded := record[name][number]
		if !recorded {
			mark = markOf(number)
		}
		if mark != (homeMark{}) { // else it may be about one that is still to come
			marks[number] = mark
		}
	}
	record[name] = marks
}

// onlyByNumber returns the rows of a review that say something, and have no supplier's id to vouch for their number.
func (finder *homeFinder) onlyByNumber(rows []entry) map[int64]entry {
	byNumber := map[int64]entry{}
	for _, e := range rows {
		id := e.Metadata[data.SupplierHouseholdID]
		isVouched := id != "" && strings.EqualFold(id, finder.homes[e.ID].Metadata[data.SupplierHouseholdID])
		isBlank := e.Status == data.Unreviewed && e.Project == data.NoProject
		if !isVouched && !isBlank {
			byNumber[e.ID] = e
		}
	}
	return byNumber
}

// checkReviewedHomes refuses a review whose numbers stood for other homes when it was first used.
func checkReviewedHomes(f store.Folders, path string, reviewed, listed []entry) error {
	if len(reviewed) == 0 {
		return nil
	}
	record, err := readNumbers(f)
	if err != nil {
		return err
	}
	marks := record[nameInRecord(f, path)]
	finder := newHomeFinder(f, householdsOf(listed))
	rows := finder.onlyByNumber(reviewed)
	for _, number := range slices.Sorted(maps.Keys(rows)) {
		mark := marks[number]
		row := rows[number]
		// A review may list every home, and reading them all would slow each command down.
		if mark.id != "" && mark.id == hashOfHousehold(finder.homes[number]) && row.Status != data.LeftOut {
			continue
		}
		today, err := finder.find(number, mark)
		if err == nil && today != number {
			err = fmt.Errorf("the home that was household %d is now %d", number, today)
		}
		if err != nil {
			return renumberedError(f, path, fmt.Errorf("row %d: %w", row.row, err))
		}
	}
	return nil
}

func renumberedError(f store.Folders, path string, err error) error {
	return fmt.Errorf("%s: %w; give the file today's numbers, and then remove its lines from %s",
		path, err, numbersPath(f))
}

// projectMark is what a home tells of its project: the supplier's name for that and, in place of readings, its own id.
func projectMark(h data.Household) homeMark {
	project := hashOfID(h.Metadata[data.Supplier], h.Metadata[data.SupplierProjectID])
	return homeMark{id: project, readings: hashOfHousehold(h)}
}

// marksOfProject has one for each of its homes in the index, in order.
func (finder *homeFinder) marksOfProject(project int64) (marks []homeMark) {
	for _, number := range slices.Sorted(maps.Keys(finder.homes)) {
		if h := finder.homes[number]; h.Project == project {
			marks = append(marks, projectMark(h))
		}
	}
	return marks
}

func (finder *homeFinder) markOfProject(project int64) homeMark {
	if marks := finder.marksOfProject(project); len(marks) > 0 {
		return marks[0]
	}
	return homeMark{}
}

// checkProjects refuses a stations file whose numbers stood for other projects when it was first used.
func checkProjects(f store.Folders, projects []int64) error {
	record, err := readNumbers(f)
	if err != nil {
		return err
	}
	marks := record[nameInRecord(f, f.Stations)]
	if len(marks) == 0 || !f.HasIndex() {
		return nil
	}
	finder, err := readHomeFinder(f)
	if err != nil {
		return err
	}
	for _, project := range projects {
		then, recorded := marks[project]
		today := finder.marksOfProject(project)
		// Either half will do, since a project may get its name later, and a home may move to another.
		isSame := slices.ContainsFunc(today, func(mark homeMark) bool {
			return then.id != "" && mark.id == then.id || then.readings != "" && mark.readings == then.readings
		})
		if recorded && len(today) > 0 && !isSame {
			return renumberedError(f, f.Stations, fmt.Errorf("project %d is not the project that it was", project))
		}
	}
	return nil
}
