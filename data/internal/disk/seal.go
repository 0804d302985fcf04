package disk

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"time"
)

// A CSV file has no room to say who wrote it, so a file is sealed by its modification time: the digits
// below sealSpan are a checksum of the other digits and of its size. Any edit breaks that.
const (
	sealSpan = 10 * time.Millisecond
	// sealTick is the finest time that Windows stores.
	sealTick = 100 * time.Nanosecond
)

func sealedTime(info fs.FileInfo) time.Time {
	start := info.ModTime().Truncate(sealSpan)
	checksum := crc32.Checksum(fmt.Appendln(nil, start.UnixNano(), info.Size()), castagnoli)
	// It is never 0, which all files on a disk with coarse times have.
	ticks := 1 + time.Duration(checksum)%(sealSpan/sealTick-1)
	return start.Add(ticks * sealTick)
}

func sealing(write func(temporary string) error) func(string) error {
	return func(temporary string) error {
		if err := write(temporary); err != nil {
			return err
		}
		if info, err := os.Stat(temporary); err == nil {
			// If this fails, replacing the file takes the user's word.
			_ = os.Chtimes(temporary, time.Time{}, sealedTime(info))
		}
		return nil
	}
}

// Sealed reports whether etd wrote a file, and nothing has changed it since.
func Sealed(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().Equal(sealedTime(info))
}

// Edited reports whether a file is known to have been a sealed export, and has been written to since.
// It tells an export with a changed cell from one that never had a seal.
func Edited(path string) bool { return isMarkedExported(path) && !Sealed(path) }
