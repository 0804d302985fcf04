package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback lets the disk work on a new part of a file while we compute,
// so that the final Sync has little left to wait for. It also releases the
// earlier pages that are on disk by now: reusing a few is much cheaper than
// filling gigabytes of cache. These are hints, and Sync reports any failure.
func startWriteback(file *os.File, from, to int64) {
	_ = unix.SyncFileRange(int(file.Fd()), from, to-from, unix.SYNC_FILE_RANGE_WRITE)
	if from > 0 {
		_ = unix.Fadvise(int(file.Fd()), 0, from, unix.FADV_DONTNEED)
	}
}
