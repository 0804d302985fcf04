package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/store"
)

const clockFile = "clock"

// Clock returns that of the mapped folder's stamps, or nil if no import has recorded one.
func Clock(f store.Folders) (*data.Clock, error) {
	path := f.MappedSidePath(clockFile)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || !f.HasIndex() {
		return nil, nil //nolint:nilnil // A folder from etdmap has none.
	}
	if err != nil {
		return nil, disk.FileError(path, err)
	}
	clock, err := data.ParseClock(string(content))
	if err != nil {
		return nil, disk.FileError(path, err)
	}
	return &clock, nil
}

// CheckClock refuses another clock than the one that the mapped folder has.
func CheckClock(f store.Folders, given data.Clock) error {
	own, err := Clock(f)
	if err != nil || own == nil || *own == given {
		return err
	}
	return fmt.Errorf("the stamps in %s are on %v and not on %v; "+
		"leave the clock out, or import into another mapped folder",
		f.Mapped, *own, given)
}

// SetClock records the clock of the mapped folder that is being staged.
func SetClock(s *store.Staging, clock data.Clock) error {
	return disk.WriteSynced(s.SidePath(clockFile), []byte(clock.String()+"\n"))
}
