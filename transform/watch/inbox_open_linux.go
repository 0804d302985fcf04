package watch

import (
	"errors"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// networkSystems refuse a lease that their server has not granted, whoever is writing.
var networkSystems = []uint32{unix.NFS_SUPER_MAGIC, unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC}

// isOpenForWriting asks for a lease to read, which the kernel refuses while a writer has the file open.
// It knows nothing of a file that is another user's.
func isOpenForWriting(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() // which ends the lease
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil || slices.Contains(networkSystems, uint32(system.Type)) {
		return false
	}
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	return errors.Is(err, unix.EAGAIN)
}
