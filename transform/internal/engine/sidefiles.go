package engine

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"io"
	"iter"
	"maps"
	"os"
	"slices"

	"github.com/etd-explorer/etd/data/store"
)

// A side file is a cache of what a run found. Everything works without one. After its header come
// frames in order of project, each a gob stream of records, so that a project can be read by itself.
const (
	// qualityFile lets the explorer rank homes without reading them.
	qualityFile = "quality.gob"
	// notesFile lets a run repeat the warnings of the projects that it copies.
	notesFile = "notes.gob"
	// findingsFile has the faults that were found, and printsFile what it takes to find duplicates again.
	findingsFile = "findings.gob"
	printsFile   = "prints.gob"
	// sideVersion rises whenever a record's type or meaning changes.
	sideVersion = 7
	// frameBytes is the size from which a project's further records go in another frame.
	frameBytes = 1 << 20
)

type sideHeader struct{ Version, Run int64 }

type frameHeader struct{ Project, Bytes int64 }

type sideWriter[T any] struct {
	*store.Sink
	// frame has records of project, which encoder writes.
	frame   bytes.Buffer
	project int64
	encoder *gob.Encoder
}

func createSide[T any](staging *store.Staging, name string, run int) (*sideWriter[T], error) {
	sink, err := store.CreateSink(staging.SidePath(name))
	if err != nil {
		return nil, err
	}
	return &sideWriter[T]{Sink: sink}, binary.Write(sink, binary.LittleEndian, sideHeader{sideVersion, int64(run)})
}

func (w *sideWriter[T]) add(project int64, value T) error {
	if project != w.project || w.frame.Len() >= frameBytes {
		if err := w.endFrame(); err != nil {
			return err
		}
	}
	if w.frame.Len() == 0 {
		w.project = project
		w.encoder = gob.NewEncoder(&w.frame)
	}
	return w.encoder.Encode(value)
}

func (w *sideWriter[T]) endFrame() error {
	if w.frame.Len() == 0 {
		return nil
	}
	if err := binary.Write(w.Sink, binary.LittleEndian, frameHeader{w.project, int64(w.frame.Len())}); err != nil {
		return err
	}
	_, err := w.frame.WriteTo(w.Sink)
	return err
}

// Close waits until the file is on disk.
func (w *sideWriter[T]) Close() error {
	if err := w.endFrame(); err != nil {
		return err
	}
	return w.Sink.Close()
}

// SideFile knows where each project's records are, and holds no open handle. A nil one has no records.
type SideFile[T any] struct {
	path   string
	run    int
	frames map[int64][]frameSpan
}

type frameSpan struct{ offset, bytes int64 }

// findSide returns nil unless the file is there and was written by a given run.
func findSide[T any](folders store.Folders, name string, run int) *SideFile[T] {
	s := &SideFile[T]{path: folders.SidePath(name), run: run, frames: map[int64][]frameSpan{}}
	file, err := s.open()
	if err != nil {
		return nil
	}
	defer file.Close()
	var header frameHeader
	headerBytes := int64(binary.Size(header))
	for offset := int64(binary.Size(sideHeader{})); ; offset += headerBytes + header.Bytes {
		err := binary.Read(io.NewSectionReader(file, offset, headerBytes), binary.LittleEndian, &header)
		if errors.Is(err, io.EOF) {
			return s
		}
		if err != nil || header.Bytes <= 0 {
			return nil
		}
		s.frames[header.Project] = append(s.frames[header.Project], frameSpan{offset + headerBytes, header.Bytes})
	}
}

func (s *SideFile[T]) open() (*os.File, error) {
	file, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	var header sideHeader
	if binary.Read(file, binary.LittleEndian, &header) != nil || header != (sideHeader{sideVersion, int64(s.run)}) {
		_ = file.Close()
		return nil, store.ErrChanged
	}
	return file, nil
}

// Of gives the records of some projects, in their order. It ends after an error.
func (s *SideFile[T]) Of(projects ...int64) iter.Seq2[T, error] {
	return sequence(func(give func(T) error) error {
		if s == nil {
			return nil
		}
		file, err := s.open()
		if err != nil {
			return err
		}
		defer file.Close()
		buffer := bufio.NewReader(nil)
		for _, project := range projects {
			for _, frame := range s.frames[project] {
				buffer.Reset(io.NewSectionReader(file, frame.offset, frame.bytes))
				if err := giveRecords(gob.NewDecoder(buffer), give); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func giveRecords[T any](decoder *gob.Decoder, give func(T) error) error {
	for {
		var record T
		err := decoder.Decode(&record)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := give(record); err != nil {
			return err
		}
	}
}

// All gives the records of every project.
func (s *SideFile[T]) All() iter.Seq2[T, error] {
	if s == nil {
		return s.Of()
	}
	return s.Of(slices.Sorted(maps.Keys(s.frames))...)
}

// errNoTaker ends a sequence whose values are no longer wanted.
var errNoTaker = errors.New("the loop over the values has ended")

// sequence turns a function that gives values into a sequence of them, which ends after the first error.
func sequence[T any](produce func(give func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := produce(func(value T) error {
			if !yield(value, nil) {
				return errNoTaker
			}
			return nil
		})
		if err != nil && !errors.Is(err, errNoTaker) {
			var none T
			yield(none, err)
		}
	}
}
