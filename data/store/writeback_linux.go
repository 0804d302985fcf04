package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteback lets the disk work while we compute, so that the final Sync
// has little left to wait for. Sync reports any failure.
func startWriteback(file *os.File, offset, n int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, n, unix.SYNC_FILE_RANGE_WRITE)
}
