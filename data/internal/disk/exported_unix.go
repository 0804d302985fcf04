//go:build linux || darwin

package disk

import "golang.org/x/sys/unix"

// exportedAttribute stays with a file when a program saves it in place, which the seal does not.
const exportedAttribute = "user.etd.exported"

func markExported(path string) {
	_ = unix.Setxattr(path, exportedAttribute, []byte("1"), 0) // not every disk keeps attributes
}

func isMarkedExported(path string) bool {
	_, err := unix.Getxattr(path, exportedAttribute, nil)
	return err == nil
}
