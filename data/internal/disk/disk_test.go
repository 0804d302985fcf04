package disk_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func contentOf(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	storetest.Must(t, err)
	return string(content)
}

func TestAFailedReplacementLeavesTheOldFileOrTheNew(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "table.csv")
	earlier := disk.BeforeChange
	defer func() { disk.BeforeChange = earlier }()

	for failing := 1; ; failing++ {
		storetest.Must(t, os.WriteFile(path, []byte("old"), 0o666))
		changes := 0
		disk.BeforeChange = func(string) error {
			changes++
			if changes == failing {
				return syscall.ENOSPC
			}
			return nil
		}
		err := disk.ReplaceWith(path, []byte("new"))
		got := contentOf(t, path)
		if changes < failing {
			if err != nil || got != "new" {
				t.Errorf("without a failure, got %q and %v", got, err)
			}
			return
		}
		entries, _ := os.ReadDir(folder)
		if !errors.Is(err, syscall.ENOSPC) || got != "old" && got != "new" || len(entries) != 1 {
			t.Errorf("change %d failed: got %q and %v, and the folder has %v", failing, got, err, entries)
		}
	}
}

func TestAnEditBreaksTheSeal(t *testing.T) {
	path := filepath.Join(t.TempDir(), "table.csv")
	storetest.Must(t, disk.ReplaceWith(path, []byte("1,2")))
	if !disk.Sealed(path) {
		t.Error("a new file is not sealed")
	}
	storetest.Must(t, os.WriteFile(path, []byte("1,3"), 0o666))
	// Any other time could be the sealed one by chance, but a whole second never is.
	storetest.Must(t, os.Chtimes(path, time.Time{}, time.Now().Truncate(time.Second)))
	if disk.Sealed(path) {
		t.Error("an edited file is sealed")
	}
}

// The check value of CRC-32C is that of the digits 1 to 9.
func TestASinkKnowsItsChecksum(t *testing.T) {
	const want = 0xE3069283
	path := filepath.Join(t.TempDir(), "digits")
	sink, err := disk.CreateSink(path)
	storetest.Must(t, err)
	_, err = sink.WriteString("123456789")
	storetest.Must(t, err)
	storetest.Must(t, sink.Close())

	size, written := sink.Written()
	read, err := disk.Checksum(path)
	if size != 9 || written != want || read != want || err != nil {
		t.Errorf("wrote %d bytes with checksum %x, and read %x, %v", size, written, read, err)
	}
}

func TestWithin(t *testing.T) {
	t.Chdir(t.TempDir())
	storetest.Must(t, os.Mkdir("mapped", 0o777))
	for path, want := range map[string]bool{
		"mapped":              true,
		"mapped/new/file.csv": true,
		"other/../mapped/a":   true,
		"mapped/../a":         false,
		"mapped-2/a":          false,
	} {
		if got := disk.Within(filepath.FromSlash(path), "mapped"); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}
