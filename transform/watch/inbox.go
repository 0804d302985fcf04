package watch

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

const (
	// settleTime is how long a file must stay as it is.
	settleTime = 1500 * time.Millisecond
	// patience is that time for a file that looks unfinished. It may be all that will come.
	patience = 30 * time.Second
	// gatherTime is how much longer a file waits for others that are still coming in.
	gatherTime = time.Second
	// scanShare keeps the looks at a large or distant inbox to one part in so many of the time.
	scanShare = 10
)

// partialSuffixes are what browsers, editors and programs for transfers call a file until it is whole.
var partialSuffixes = []string{
	".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload", ".download", ".opdownload",
	".uploading", ".inprogress", ".lock", ".swp", "~",
}

// inbox finds the files that are new and whole. It only ever reads them.
type inbox struct {
	folder string
	memory *memory
	// arriving has the files that are not taken yet, by their path from the folder.
	arriving map[string]*arrival
	// again has those that were set aside, and get another try.
	again    map[string]bool
	nextScan time.Time
	// problem is why the last scan missed some files, or empty.
	problem string
}

// arrival is a file as it was last seen.
type arrival struct {
	name, path, version string
	modified            time.Time
	// since is when it was first seen so, on our own clock: that of a file server may be off.
	since time.Time
	// longestPause is the most time that passed between two of its changes.
	longestPause time.Duration
	// isExamined says that isCutOff is known for this version.
	isExamined, isCutOff bool
}

func checkInbox(folder string, folders store.Folders) error {
	if !store.IsFolder(folder) {
		return fmt.Errorf("there is no folder %s to watch", folder)
	}
	for _, own := range []string{folders.Mapped, folders.Aggregate} {
		if store.Within(own, folder) || store.Within(folder, own) {
			return fmt.Errorf("the inbox %s must be apart from %s, which etd writes", folder, own)
		}
	}
	return nil
}

func newInbox(folder string, m *memory, hasDataset bool) *inbox {
	if !hasDataset { // it was deleted, to be made again
		maps.DeleteFunc(m.Files, func(_ string, file *takenFile) bool { return file.Reason == "" })
	}
	return &inbox{folder: folder, memory: m, arriving: map[string]*arrival{}, again: map[string]bool{}}
}

// retrySetAside is for when the settings may have changed.
func (in *inbox) retrySetAside() {
	for name, file := range in.memory.Files {
		if file.Reason != "" {
			in.again[name] = true
		}
	}
}

func versionOf(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano(), " ", info.Mode())
}

func isTemporary(name string) bool {
	lower := strings.ToLower(name)
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(lower, suffix) }
	return sheet.IsLitter(name) || slices.ContainsFunc(partialSuffixes, hasSuffix)
}

// list returns the plain files at any depth. With an error it has those that it could reach.
func (in *inbox) list() (files map[string]fs.FileInfo, problem error) {
	files = map[string]fs.FileInfo{}
	_ = fs.WalkDir(os.DirFS(in.folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(in.folder, name)
		switch {
		case err != nil:
			problem = sheet.Blame(path, err)
		case name != "." && isTemporary(name) && entry.IsDir():
			return fs.SkipDir
		case !entry.IsDir() && !isTemporary(name):
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				files[name] = info
			}
		}
		return nil
	})
	return files, problem
}

// scan notes what has changed, and reports whether it forgot a file that is gone.
func (in *inbox) scan(now time.Time) (forgot bool) {
	files, problem := in.list()
	in.problem = ""
	if problem != nil {
		in.problem = problem.Error()
	}
	for name, info := range files {
		taken := in.memory.Files[name]
		if taken == nil || taken.Version != versionOf(info) || in.again[name] {
			in.see(name, info, now)
		} else {
			delete(in.arriving, name)
		}
	}
	maps.DeleteFunc(in.arriving, func(name string, _ *arrival) bool { return files[name] == nil })

	for name, taken := range in.memory.Files {
		// A share that is not mounted looks empty, and its files will be back.
		mayReturn := problem != nil || len(files) == 0 && taken.Reason == ""
		if files[name] == nil && !mayReturn {
			delete(in.memory.Files, name)
			forgot = true
		}
	}
	return forgot
}

func (in *inbox) see(name string, info fs.FileInfo, now time.Time) {
	earlier := in.arriving[name]
	if earlier != nil && earlier.version == versionOf(info) {
		return
	}
	a := &arrival{name: name, path: filepath.Join(in.folder, name), version: versionOf(info), since: now}
	a.modified = info.ModTime()
	if earlier != nil {
		a.longestPause = max(earlier.longestPause, now.Sub(earlier.since))
	}
	in.arriving[name] = a
}

// ready returns the files that are whole, oldest first.
func (in *inbox) ready(now time.Time) (whole []*arrival) {
	var isBusy, isOverdue bool
	for _, a := range in.arriving {
		quiet := now.Sub(a.since)
		isBusy = isBusy || quiet < settleTime
		if a.isWhole(quiet) {
			whole = append(whole, a)
			isOverdue = isOverdue || quiet >= settleTime+gatherTime
		}
	}
	if isBusy && !isOverdue {
		return nil
	}
	slices.SortFunc(whole, func(a, b *arrival) int {
		return cmp.Or(a.modified.Compare(b.modified), cmp.Compare(a.name, b.name))
	})
	return whole
}

func (a *arrival) isWhole(quiet time.Duration) bool {
	if quiet >= patience {
		return true
	}
	if quiet < max(settleTime, a.longestPause*3/2) {
		return false
	}
	if !a.isExamined {
		a.isExamined = true
		a.isCutOff = looksCutOff(a.path)
	}
	return !a.isCutOff && !isOpenForWriting(a.path)
}

// hasChanged reports a file that is no longer the one that was seen.
func (a *arrival) hasChanged() bool {
	info, err := os.Stat(a.path)
	return err != nil || versionOf(info) != a.version
}

// take notes that a file was imported or, with a reason, set aside.
func (in *inbox) take(a *arrival, reason string) {
	in.memory.Files[a.name] = &takenFile{Version: a.version, Reason: reason}
	delete(in.arriving, a.name)
	delete(in.again, a.name)
}
