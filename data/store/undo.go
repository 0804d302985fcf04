package store

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data/internal/disk"
)

// A commit that can be undone gives each file that it replaces a second name in .etd/undo, and lists them in
// .etd/undo.json. Both are staged with the rest, so they always belong to the last commit.
// Undoing is a commit like any other, of links to those files.
const (
	undoFolder = "undo"
	undoFile   = "undo.json"
	undoFormat = 1
)

// ErrNoUndo is the refusal of a folder that has kept nothing to go back to.
var ErrNoUndo = errors.New("there is no import to take back; only the last one can be, and not after a home is removed")

var errNewerUndo = errors.New("from a newer etd than this one; please upgrade")

// Undo is what it takes to go back to the time before a commit.
type Undo struct {
	Format int `json:"format"`
	// Generation sets the names of the kept files apart from those of the commit before, whose modes they would get.
	Generation int `json:"generation"`
	// MadeFolder says that there was no folder before.
	MadeFolder bool        `json:"made_folder,omitempty"`
	Files      []undoEntry `json:"files"`
	// Untouched has the size of each table that the commit left alone.
	Untouched map[string]int64 `json:"untouched"`
}

// undoEntry is a file that a commit wrote or removed.
type undoEntry struct {
	// Name is its path in the folder, with slashes.
	Name string `json:"name"`
	// Checksum is of what the commit left there, and empty if that is nothing.
	Checksum string `json:"crc32c,omitempty"`
	// Kept is the name in the undo folder of what was there before, and empty if that was nothing.
	Kept string `json:"kept,omitempty"`
}

// ID tells this commit from others, by what it wrote.
func (u *Undo) ID() string {
	sum := sha256.Sum256(fmt.Append(nil, u.Files))
	return fmt.Sprintf("%x", sum[:8])
}

// Names lists the files that the commit wrote or removed.
func (u *Undo) Names() (names []string) {
	for _, entry := range u.Files {
		names = append(names, entry.Name)
	}
	return names
}

func keptName(name string) string { return filepath.Join(sideFolder, undoFolder, name) }

// KeepUndo makes the commit one that can be undone, in the place of the one before. All else must have been staged.
func (s *Staging) KeepUndo(madeFolder bool) (*Undo, error) {
	undo := &Undo{Format: undoFormat, Generation: 1, MadeFolder: madeFolder}
	earlier, err := s.readUndo()
	if errors.Is(err, errNewerUndo) {
		return nil, err
	}
	if err == nil { // one that is damaged is simply replaced
		undo.Generation = earlier.Generation + 1
	}

	var staged []string
	err = fs.WalkDir(os.DirFS(s.staging), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			staged = append(staged, name)
		}
		return err
	})
	if err != nil {
		return nil, disk.FileError(s.staging, err)
	}
	for _, name := range staged {
		entry, err := s.keep(strings.TrimSuffix(name, removedSuffix), undo.Generation)
		if err != nil {
			return nil, err
		}
		undo.Files = append(undo.Files, entry)
	}
	if undo.Untouched, err = s.tablesBeside(undo); err != nil {
		return nil, err
	}
	if err := s.removeKept(); err != nil {
		return nil, err
	}
	content, err := json.MarshalIndent(undo, "", " ")
	if err != nil {
		return nil, err
	}
	return undo, WriteSynced(s.SidePath(undoFile), append(content, '\n'))
}

// keep stages a second name for the file that a staged one replaces.
func (s *Staging) keep(name string, generation int) (entry undoEntry, err error) {
	entry.Name = name
	entry.Checksum, err = checksumIfThere(s.Path(name))
	old := filepath.Join(s.folder, name)
	if err != nil || !disk.Exists(old) {
		return entry, err
	}
	entry.Kept = fmt.Sprintf("%s.%d", strings.ReplaceAll(name, "/", "-"), generation)
	return entry, s.link(old, keptName(entry.Kept))
}

// link stages a file that is on disk already.
func (s *Staging) link(from, name string) error {
	if err := makeFolderOf(s.Path(name)); err != nil {
		return err
	}
	return disk.Link(from, s.Path(name))
}

func checksumIfThere(path string) (string, error) {
	if !disk.Exists(path) {
		return "", nil
	}
	sum, err := disk.Checksum(path)
	return fmt.Sprintf("%08x", sum), err
}

// tablesBeside returns the sizes of the folder's tables that a commit has no part in.
func (s *Staging) tablesBeside(undo *Undo) (map[string]int64, error) {
	entries, err := os.ReadDir(s.folder)
	if err != nil {
		return nil, disk.FileError(s.folder, err)
	}
	sizes := map[string]int64{}
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(s.folder, entry.Name()))
		if err == nil && filepath.Ext(entry.Name()) == ".parquet" {
			sizes[entry.Name()] = info.Size()
		}
	}
	for _, entry := range undo.Files {
		delete(sizes, entry.Name)
	}
	return sizes, nil
}

// removeKept has the commit delete the files that the one before it kept.
func (s *Staging) removeKept() error {
	folder := filepath.Join(s.folder, keptName(""))
	entries, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return disk.FileError(folder, err)
	}
	for _, entry := range entries {
		if name := keptName(entry.Name()); !disk.Exists(s.Path(name)) {
			if err := s.RemoveFile(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// ForgetUndo has the commit delete all that was kept for undoing the one before.
func (s *Staging) ForgetUndo() error {
	if err := s.removeKept(); err != nil {
		return err
	}
	return s.RemoveSide(undoFile)
}

func (s *Staging) readUndo() (*Undo, error) {
	path := filepath.Join(s.folder, sideFolder, undoFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoUndo
	}
	if err != nil {
		return nil, disk.FileError(path, err)
	}
	undo := &Undo{}
	err = json.Unmarshal(content, undo)
	if undo.Format > undoFormat {
		return nil, fmt.Errorf("%s has format %d, %w", path, undo.Format, errNewerUndo)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	for _, entry := range undo.Files {
		if !filepath.IsLocal(entry.Name) || entry.Kept != "" && !filepath.IsLocal(entry.Kept) {
			return nil, fmt.Errorf("%s is damaged: it names a file outside the folder", path)
		}
	}
	return undo, nil
}

// StageUndo stages the folder as it was before its last commit. It refuses one that has changed since.
func (s *Staging) StageUndo() (*Undo, error) {
	undo, err := s.readUndo()
	if err != nil {
		return nil, err
	}
	changed, err := s.changedSince(undo)
	if err != nil {
		return nil, err
	}
	if changed != "" {
		return nil, fmt.Errorf("%s has changed since the last import, so that cannot be taken back",
			filepath.Join(s.folder, changed))
	}
	for _, entry := range undo.Files {
		if entry.Kept == "" {
			err = s.RemoveFile(entry.Name)
		} else {
			err = s.link(filepath.Join(s.folder, keptName(entry.Kept)), entry.Name)
		}
		if err != nil {
			return nil, err
		}
	}
	return undo, s.ForgetUndo()
}

// changedSince names a file that is not as a commit left it, if there is one.
func (s *Staging) changedSince(undo *Undo) (string, error) {
	for _, entry := range undo.Files {
		sum, err := checksumIfThere(filepath.Join(s.folder, entry.Name))
		if err != nil || sum != entry.Checksum {
			return entry.Name, err
		}
	}
	sizes, err := s.tablesBeside(undo)
	if err != nil {
		return "", err
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(sizes)), slices.Sorted(maps.Keys(undo.Untouched))) {
		if sizes[name] != undo.Untouched[name] {
			return name, nil
		}
	}
	return "", nil
}
