package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"strings"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/metadata"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
)

const (
	// MaxColumns is the most columns that a file may have. Real tables have under 200.
	MaxColumns = 2000

	maxFooterBytes = 1 << 30
	maxGroupRows   = 1<<31 - 1
	magic          = "PAR1"
	encryptedMagic = "PARE"
	ourName        = "etd version "
	createdBy      = ourName + "1.0.0"
	rowGroupsField = 4 // in Parquet's FileMetaData
)

// ErrDamaged marks a file that is cut short or contradicts itself.
var ErrDamaged = errors.New("the file is damaged")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// File is the index of a Parquet file. It holds no open handle.
type File struct {
	Path   string
	info   fs.FileInfo
	leaves []leaf
	byName map[string]int
	groups []rowGroup
	notes  storedNotes
	ours   bool // written by this package, so pages have checksums and no NaN
}

type rowGroup struct {
	rows   int
	chunks []storedChunk
}

// storedChunk is the little of a chunk's metadata that reading and copying need.
type storedChunk struct {
	offset, size int64
	physical     spec.Type
	encrypted    bool
	elsewhere    bool // in another file
	chunkMeta
}

// Open reads a Parquet file's footer, and those columns of which it leaves the kind open.
func Open(path string) (*File, error) {
	f := &File{Path: path}
	footer, err := f.readFooter()
	if err != nil {
		return nil, disk.FileError(path, err)
	}
	if err := f.parseFooter(footer); err != nil {
		return nil, disk.FileError(path, err)
	}
	f.spellOutOversized()
	return f, nil
}

// FooterChecksum returns the CRC-32C of a Parquet file's footer, which no page's checksum covers.
func FooterChecksum(path string) (uint32, error) {
	footer, err := (&File{Path: path}).readFooter()
	if err != nil {
		return 0, disk.FileError(path, err)
	}
	return crc32.Checksum(footer, crc32.MakeTable(crc32.Castagnoli)), nil
}

func (f *File) readFooter() ([]byte, error) {
	handle, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	if f.info, err = handle.Stat(); err != nil {
		return nil, err
	}
	var tail [lengthBytes + len(magic)]byte
	end := f.info.Size() - int64(len(tail))
	if end > 0 {
		if _, err := handle.ReadAt(tail[:], end); err != nil {
			return nil, err
		}
	}
	if string(tail[lengthBytes:]) == encryptedMagic {
		return nil, errEncrypted
	}
	if string(tail[lengthBytes:]) != magic {
		return nil, errors.New("not a complete Parquet file: it is cut short or of another format")
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	if size > min(end, maxFooterBytes) {
		return nil, damaged("its footer claims %d bytes", size)
	}
	footer := make([]byte, size)
	if _, err := handle.ReadAt(footer, end-size); err != nil {
		return nil, err
	}
	return footer, nil
}

func (f *File) parseFooter(footer []byte) (err error) {
	defer func() {
		// Arrow's footer types panic on some impossible contents.
		if p := recover(); p != nil {
			err = damaged("footer: %v", p)
		}
	}()
	var meta metadata.FileMetaData
	meta.FileMetaData = newLike(meta.FileMetaData)
	protocol := compactProtocol(bytes.NewBuffer(footer))
	groups := groupReader{structReader: structReader{in: protocol}}
	in := &footerReader{TProtocol: protocol}
	in.readGroup = func() error {
		group, err := groups.read()
		f.groups = append(f.groups, group)
		return err
	}
	if err := meta.Read(context.Background(), in); err != nil {
		return damaged("its footer cannot be read")
	}
	f.ours = strings.HasPrefix(meta.GetCreatedBy(), ourName)
	f.notes = findNotes(meta.KeyValueMetadata())
	if err := f.readSchema(&meta); err != nil {
		return err
	}
	return f.checkGroups(meta.NumRows)
}

func (f *File) readSchema(meta *metadata.FileMetaData) error {
	elements := meta.FileMetaData.Schema
	if len(elements) > MaxColumns+1 {
		return fmt.Errorf("%d columns is over the limit of %d", len(elements)-1, MaxColumns)
	}
	var err error
	if f.leaves, err = readLeaves(meta); err != nil {
		return err
	}
	f.byName = make(map[string]int, len(f.leaves))
	for i := range f.leaves {
		l := &f.leaves[i]
		if earlier, taken := f.byName[l.Name]; taken && (l.Kind != List || f.leaves[earlier].Kind != List) {
			l.unreadable = errNameTaken
		}
		f.byName[l.Name] = i
	}
	// Another spelling stands for a known column unless the file also has ours.
	for i := range f.leaves {
		l := &f.leaves[i]
		canonical := data.Canonical(l.Name)
		if _, taken := f.byName[canonical]; !taken && f.byName[l.Name] == i {
			delete(f.byName, l.Name)
			l.Name = canonical
			f.byName[canonical] = i
		}
	}
	return nil
}

func (f *File) checkGroups(statedRows int64) error {
	f.groups = slices.DeleteFunc(f.groups, func(g rowGroup) bool { return g.rows == 0 })
	var rows int64
	for _, group := range f.groups {
		if len(group.chunks) != len(f.leaves) || group.rows < 0 || group.rows > maxGroupRows {
			return damaged("a row group claims %d columns and %d rows", len(group.chunks), group.rows)
		}
		for i := range group.chunks {
			if err := f.checkChunk(&f.leaves[i], &group.chunks[i], group.rows); err != nil {
				return err
			}
		}
		rows += int64(group.rows)
	}
	// Early versions of parquet-rs left the file's own count at 0.
	if statedRows != rows && statedRows != 0 {
		return damaged("its row groups do not add up to its number of rows")
	}
	return nil
}

// checkChunk also marks the leaf if the chunk is sound but beyond us.
func (f *File) checkChunk(l *leaf, c *storedChunk, rows int) error {
	if c.encrypted {
		l.unreadable = errEncrypted
		return nil
	}
	inside := c.offset >= int64(len(magic)) && c.size > 0 && c.size <= f.info.Size()-c.offset
	// Some writers name the file itself.
	if !inside && c.elsewhere {
		l.unreadable = errElsewhere
		return nil
	}
	typed := c.physical == l.physical && c.physical >= 0 && c.physical <= spec.Types.FixedLenByteArray
	if !inside || !typed || l.Kind != List && c.values != int64(rows) {
		return damaged("the footer is wrong about column %s", l.Name)
	}
	if l.unreadable == nil {
		l.unreadable = c.whyUndecodable()
	}
	return nil
}

// IsOurs reports whether etd wrote a Parquet file, without reading a footer that may take megabytes.
func IsOurs(path string) bool {
	handle, err := os.Open(path)
	if err != nil {
		return false
	}
	defer handle.Close()
	info, err := handle.Stat()
	if err != nil {
		return false
	}
	// After the writer's name come only three bytes for each column, and the footer's length.
	tail := make([]byte, min(info.Size(), 4*MaxColumns))
	_, err = handle.ReadAt(tail, info.Size()-int64(len(tail)))
	return err == nil && bytes.Contains(tail, []byte(ourName))
}
