package disk

import (
	"io"
	"os"
)

// Link gives a file a second name, so that its content outlives the first. A symbolic link counts as what it leads to.
// Where that cannot be done, as on a memory stick or across disks, it makes a copy with the same mode.
func Link(from, to string) error {
	from = RealPath(from)
	isLinked := false
	err := change(to, func() error {
		isLinked = os.Link(from, to) == nil
		return nil
	})
	if err != nil || isLinked {
		return err
	}
	info, err := os.Stat(from)
	if err != nil {
		return FileError(from, err)
	}
	if err := Copy(from, to); err != nil {
		return err
	}
	return SetMode(to, info.Mode().Perm())
}

// Copy writes a file with the content of another, and waits until it is on disk.
func Copy(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return FileError(from, err)
	}
	defer source.Close()
	sink, err := CreateSink(to)
	if err != nil {
		return err
	}
	defer sink.Abandon()
	if _, err := io.Copy(sink, source); err != nil {
		return err
	}
	return sink.Close()
}
