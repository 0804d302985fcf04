package disk

import (
	"bufio"
	"cmp"
	"hash/crc32"
	"io"
	"os"

	"golang.org/x/sync/errgroup"
)

const (
	sinkBuffer = 256 << 10
	// writebackEvery is how many bytes are handed to the disk at a time.
	writebackEvery = 2 << 20
	// syncEvery keeps the disk's own cache from growing, which the last sync would have to wait for.
	syncEvery = 32 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Sink is a new file that is buffered and checksummed, and on disk once it is
// closed. After a failed write every call returns that error.
type Sink struct {
	*bufio.Writer
	disk diskWriter
}

type diskWriter struct {
	file                    *os.File
	checksum                uint32
	size, handedOff, synced int64
	// syncing has at most one sync in the background. The system tells of a failure only once.
	syncing errgroup.Group
}

// CreateSink starts a file. End it with Close or Abandon.
func CreateSink(path string) (*Sink, error) {
	s := &Sink{}
	s.disk.syncing.SetLimit(1)
	s.Writer = bufio.NewWriterSize(&s.disk, sinkBuffer)
	return s, change(path, func() (err error) {
		s.disk.file, err = os.Create(path)
		return err
	})
}

func (w *diskWriter) Write(b []byte) (n int, err error) {
	err = change(w.file.Name(), func() (err error) {
		n, err = w.file.Write(b)
		return err
	})
	w.checksum = crc32.Update(w.checksum, castagnoli, b[:n])
	w.size += int64(n)
	if w.size-w.handedOff >= writebackEvery {
		startWriteback(w.file, w.handedOff, w.size)
		ReleaseCache(w.file, w.handedOff)
		w.handedOff = w.size
	}
	if w.size-w.synced >= syncEvery && w.syncing.TryGo(w.file.Sync) {
		w.synced = w.size
	}
	return n, err
}

// Close waits until the file is on disk.
func (s *Sink) Close() error {
	defer s.Abandon()
	if err := s.Flush(); err != nil {
		return err
	}
	return change(s.disk.file.Name(), func() error {
		if err := cmp.Or(s.disk.file.Sync(), s.disk.syncing.Wait()); err != nil {
			return err
		}
		return s.disk.file.Close()
	})
}

// Abandon releases the file without finishing it. It does nothing after Close.
func (s *Sink) Abandon() {
	_ = s.disk.syncing.Wait()
	_ = s.disk.file.Close()
}

// CopyTo writes all that the sink has had so far to out.
func (s *Sink) CopyTo(out io.Writer) (int64, error) {
	if err := s.Flush(); err != nil {
		return 0, err
	}
	return io.Copy(out, io.NewSectionReader(s.disk.file, 0, s.disk.size))
}

// Written returns the size and the CRC-32C of a closed file.
func (s *Sink) Written() (size int64, checksum uint32) { return s.disk.size, s.disk.checksum }

// Checksum reads a file and returns its CRC-32C.
func Checksum(path string) (uint32, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, FileError(path, err)
	}
	defer file.Close()
	hash := crc32.New(castagnoli)
	if _, err := io.Copy(hash, bufio.NewReaderSize(file, sinkBuffer)); err != nil {
		return 0, FileError(path, err)
	}
	return hash.Sum32(), nil
}

// WriteSynced writes a small file and waits until it is on disk.
func WriteSynced(path string, content []byte) error {
	sink, err := CreateSink(path)
	if err != nil {
		return err
	}
	_, _ = sink.Write(content) // Close reports it
	return sink.Close()
}
