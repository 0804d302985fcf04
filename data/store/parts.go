package store

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/parquet"
)

// A table in parts is a folder with the name that its file would have, and a file for each project that has rows,
// or several for a large one.
// The folder holds nothing else, since other programs would read that as rows. It is only ever replaced whole.

// PartName has the run's number, so that a reader who listed the folder before
// a later run fails to open a part, and cannot mix old rows with new ones.
// The project is padded, because other programs read the parts in order of name.
// A table without rows has one part, of [data.NoProject], which holds its columns.
func PartName(project int64, number, run int) string {
	if project == data.NoProject {
		return fmt.Sprintf("part-none-%04d-run%d.parquet", number, run)
	}
	return fmt.Sprintf("part-%010d-%04d-run%d.parquet", project, number, run)
}

var partName = regexp.MustCompile(`^part-(\d+|none)-\d+-run\d+\.parquet$`)

// PartsByProject lists the files of a table in parts. It returns nil for a table that is stored in any other way.
func PartsByProject(path string) map[int64][]string {
	entries, _ := os.ReadDir(path) // a file has none
	var parts map[int64][]string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		match := partName.FindStringSubmatch(entry.Name())
		if match == nil {
			return nil
		}
		project, err := strconv.ParseInt(match[1], 10, 64)
		if err != nil {
			project = data.NoProject
		}
		if parts == nil {
			parts = map[int64][]string{}
		}
		parts[project] = append(parts[project], filepath.Join(path, entry.Name()))
	}
	return parts
}

// isOurs takes a file or a folder of parts.
func isOurs(path string) bool {
	files := parquetFilesIn(path)
	return len(files) > 0 && parquet.IsOurs(files[0])
}

// CheckReplaceable refuses an output that a run could only replace by
// deleting someone's files, or by undoing a link that they have made.
func (f Folders) CheckReplaceable(table data.Table, layout data.Layout) error {
	path := filepath.Join(f.Aggregate, table.File())
	entries, notFolder := os.ReadDir(path)
	if _, notLink := os.Readlink(path); notLink == nil && (layout == data.Parts || notFolder == nil) {
		return fmt.Errorf("%s is a link, through which a table in parts cannot be replaced; "+
			"make the whole aggregate folder a link instead", path)
	}
	isOthers := func(entry os.DirEntry) bool {
		return !partName.MatchString(entry.Name()) && !strings.HasPrefix(entry.Name(), ".")
	}
	if at := slices.IndexFunc(entries, isOthers); at >= 0 {
		return fmt.Errorf("%s has %s, which is no part that etd wrote; move it away, or use --aggregate to write elsewhere",
			path, entries[at].Name())
	}
	return nil
}

// StatOutput returns the size of a file or of all parts in a folder, and when the newest was written.
func StatOutput(path string) (bytes int64, written time.Time, err error) {
	if _, err := os.Stat(path); err != nil {
		return 0, written, err
	}
	for _, file := range parquetFilesIn(path) {
		info, err := os.Stat(file)
		if err != nil {
			return 0, written, err
		}
		bytes += info.Size()
		if info.ModTime().After(written) {
			written = info.ModTime().UTC()
		}
	}
	return bytes, written, nil
}

// Checksum reads a file and returns its CRC-32C. For a folder of parts it returns their [JoinChecksums].
func Checksum(path string) (uint32, error) { return checksumParts(path, disk.Checksum) }

// FooterChecksum is [Checksum] of only the footers, which no page's checksum covers.
func FooterChecksum(path string) (uint32, error) { return checksumParts(path, parquet.FooterChecksum) }

func checksumParts(path string, checksum func(file string) (uint32, error)) (uint32, error) {
	if !disk.IsFolder(path) {
		return checksum(path)
	}
	var sums []uint32
	for _, part := range parquetFilesIn(path) {
		sum, err := checksum(part)
		if err != nil {
			return 0, err
		}
		sums = append(sums, sum)
	}
	return JoinChecksums(sums), nil
}

// JoinChecksums makes one of those of a table's parts, in their order.
func JoinChecksums(sums []uint32) uint32 {
	var all []byte
	for _, sum := range sums {
		all = binary.LittleEndian.AppendUint32(all, sum)
	}
	return crc32.Checksum(all, crc32.MakeTable(crc32.Castagnoli))
}

// isFolderOfParts takes a name in a staged or an aggregate folder.
func isFolderOfParts(folder, name string) bool {
	return filepath.Ext(name) == ".parquet" && isOutputName(name) && disk.IsFolder(filepath.Join(folder, name))
}

// setAside takes an earlier output out of the way, since a rename neither replaces a folder nor puts one in a
// file's place. Until the new one follows, other programs find no table, and we find it in the ready folder.
func (s *Staging) setAside(name string) error {
	target := filepath.Join(s.folder, name)
	if !disk.Exists(target) {
		return nil
	}
	aside := filepath.Join(s.replaced, name)
	if err := disk.MakeFolder(s.replaced); err != nil {
		return err
	}
	if err := disk.RemoveAll(aside); err != nil {
		return err
	}
	return disk.Rename(target, aside)
}

// keepMode gives a folder of parts the permissions of the one that it replaces.
func keepMode(folder, earlier string) error {
	info, err := os.Stat(earlier)
	if err != nil {
		return nil //nolint:nilerr // there is no earlier one
	}
	mode := info.Mode().Perm()
	if !info.IsDir() {
		mode |= mode & 0o444 >> 2 // whoever could read the file can enter the folder
	}
	return disk.SetMode(folder, mode|0o700)
}
