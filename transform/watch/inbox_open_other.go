//go:build !linux

package watch

import (
	"errors"
	"io/fs"
	"os"
)

// isOpenForWriting goes by Windows' refusal to open a file that is being copied. Other systems do not tell.
func isOpenForWriting(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return !errors.Is(err, fs.ErrPermission)
	}
	defer file.Close()
	return false
}
