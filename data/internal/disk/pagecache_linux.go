package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback lets the disk work on a new part of a file while we compute,
// so that the final Sync has little left to wait for. Sync reports any failure.
func startWriteback(file *os.File, from, to int64) {
	_ = unix.SyncFileRange(int(file.Fd()), from, to-from, unix.SYNC_FILE_RANGE_WRITE)
}

// ReleaseCache frees the system's copy of a file up to an offset, as far as it
// is on disk. Reusing a few pages is much cheaper than filling gigabytes of cache.
func ReleaseCache(file *os.File, to int64) {
	if to > 0 {
		_ = unix.Fadvise(int(file.Fd()), 0, to, unix.FADV_DONTNEED)
	}
}
