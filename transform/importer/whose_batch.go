package importer

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A batch is the files of a home that lie in one folder, and whose names show no sign of being another home's.
// Only files that do not say for sure whose they are have one: those that have nothing but their name,
// and tables with the ETD's columns, whose ids any supplier may have given.
// A new batch joins a home only if its values prove that it belongs there, or the user says so.

var (
	// periodsInPath are what sorts one home's files into folders, such as 2023/07.
	periodsInPath = regexp.MustCompile(`(?i)(^|/)(?:19|20)\d\d(?:[-_/ ]?q?\d\d?){0,2}$`)
	// bracketed is a browser's number for a second download, or a house number.
	bracketed  = regexp.MustCompile(`\(\d+\)`)
	yearInName = regexp.MustCompile(yearPattern)
	// datesInName are what makes this month's export differ from the last. Its groups are what stands around a date.
	datesInName = regexp.MustCompile(`(?:^|[-_ ]+|(\pL))` + yearPattern +
		`(?:` + monthAndDay + `|[-_.]` + paddedMonth + `|` + paddedMonth + paddedDay + `)([-_ .]|$)| ?\(\d+\)$`)
)

// The parts of a date in a name.
const (
	yearPattern = `(?:19|20)\d\d`
	monthAndDay = `[-_.](?:0?[1-9]|1[0-2])[-_.](?:0?[1-9]|[12]\d|3[01])`
	paddedMonth = `(?:0[1-9]|1[0-2])`
	paddedDay   = `(?:0[1-9]|[12]\d|3[01])`
)

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// undated takes the dates out of a name. Two that follow each other share a mark, and so take two goes.
func undated(name string) string {
	for range 2 {
		name = datesInName.ReplaceAllString(name, "$1$2")
	}
	return strings.Trim(name, "-_ ")
}

func undatedFolder(file string) string {
	folder := path.Clean(periodsInPath.ReplaceAllString(path.Dir(file), "$1"))
	return path.Join(path.Dir(folder), undated(stem(folder))) + numbersIn(stem(folder))
}

func numbersIn(name string) string { return strings.Join(bracketed.FindAllString(name, -1), "") }

// digestOf returns that of a file's folder and a mark.
// It stays the same if the workspace moves, and does not give away a resident's name.
func (j *job) digestOf(file, mark string) (string, error) {
	mapped, err := filepath.Abs(j.Folders.Mapped)
	if err != nil {
		return "", err
	}
	place, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	if relative, err := filepath.Rel(mapped, place); err == nil { // there is none on another drive
		place = relative
	}
	sum := sha256.Sum256([]byte(path.Join(undatedFolder(filepath.ToSlash(place)), mark)))
	return fmt.Sprintf("%x", sum[:8]), nil
}

// claimName refuses files of one name in two folders, which may well be two homes.
func (j *job) claimName(in *input) (err error) {
	in.folder, err = j.digestOf(in.file.Name, "")
	if err != nil || j.Home != "" {
		return err
	}
	key := keyOf(in.Name, in.home.fixed)
	if other := j.namers[key]; other != nil && other.folder != in.folder {
		return fmt.Errorf("its name makes it home %q, as does that of a file in %s; "+
			"import each with its own --home, or give the import a home with a path",
			in.home.fixed, path.Dir(other.file.Name))
	}
	j.namers[key] = in
	in.report.Notes = append(in.report.Notes, fmt.Sprintf("as home %q, by the file's name", in.home.fixed))
	return nil
}

// hasAnyonesIDs reports ids that come without a supplier.
func (in *input) hasAnyonesIDs() bool { return in.isOwnFormat() && !in.byFileName }

// findBatch needs the input's rows to have been read.
func (j *job) findBatch(in *input) (err error) {
	name := stem(in.file.Name)
	hasReadings := slices.ContainsFunc(in.feeds, func(f feed) bool { return f.kind == kindReadings })
	var mark string
	switch {
	case !in.byFileName && !in.hasAnyonesIDs():
		return nil
	case in.byFileName && hasFalseDate(name, in.report.first.Time().Year()):
		mark = name
	case in.byFileName:
		mark = numbersIn(name)
	case !hasReadings: // no other check can tell that amounts are another home's
		mark = undated(name) + numbersIn(name)
	}
	in.batch, err = j.digestOf(in.file.Name, mark)
	return err
}

// hasFalseDate reports a name such as client_20110412, whose dates are years before the rows and so rather an id.
func hasFalseDate(name string, firstYear int) bool {
	latest := 0
	for _, date := range datesInName.FindAllString(name, -1) {
		year, _ := strconv.Atoi(yearInName.FindString(date)) // 0 for a number in brackets
		latest = max(latest, year)
	}
	return latest > 0 && latest < firstYear-1
}

// noteBatches remembers the delivery's batches, and returns those that are the home's without proof:
// the earlier ones, or else the first.
func (h *home) noteBatches() (own []string) {
	known := max(len(h.history.Batches), 1)
	for _, t := range h.tracks {
		if batch := t.from.batch; batch != "" && !slices.Contains(h.history.Batches, batch) {
			h.history.Batches = append(h.history.Batches, batch)
		}
	}
	return slices.Clone(h.history.Batches[:min(known, len(h.history.Batches))])
}

// link joins two batches whose values go on from each other. The stored table has no batch.
type link struct{ one, other string }

// stranger returns a file whose batch no chain of links joins to the home's own, or nil.
func (h *home) stranger(own []string, links []link) *input {
	joined := map[string]bool{"": true}
	for _, batch := range own {
		joined[batch] = true
	}
	for grew := true; grew; {
		grew = false
		for _, l := range links {
			if joined[l.one] != joined[l.other] {
				joined[l.one] = true
				joined[l.other] = true
				grew = true
			}
		}
	}
	for _, t := range h.tracks {
		if !joined[t.from.batch] {
			return t.from
		}
	}
	return nil
}
