package sheet

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// These limits keep a small archive from filling the disk.
const (
	// maxExpansion is well over the 5 to 30 times that meter data shrinks.
	maxExpansion = 200
	// freeBytes is what any archive may hold, however small it is.
	freeBytes  = 64 << 20
	maxMembers = 100_000
	maxNesting = 3
)

// unpacker has what is left of the limits of one archive, with those inside it.
type unpacker struct {
	ctx     context.Context
	visit   func(File) error
	bytes   int64
	members int
}

// member is an entry of an archive.
type member struct {
	name string
	info fs.FileInfo
	// isHardLink is what a tar's info does not tell.
	isHardLink bool
	open       func() (io.ReadCloser, error)
}

// open visits a file that lies in some depth of archives, or the files in it if it is one itself.
func (u *unpacker) open(file File, depth int) error {
	if err := u.ctx.Err(); err != nil {
		return err
	}
	name := strings.ToLower(file.Name)
	extension := path.Ext(name)
	switch {
	case !slices.Contains([]string{".zip", ".tar", ".tgz", ".gz"}, extension):
		return u.visit(file)
	case depth == maxNesting:
		return fmt.Errorf("%s: archives nest over %d deep", file.Name, maxNesting)
	case extension == ".zip":
		return u.openZip(file, depth)
	}

	handle, err := os.Open(file.Path)
	if err != nil {
		return Blame(file.Name, err)
	}
	defer handle.Close()
	if extension == ".tar" {
		return u.openTar(file, handle, handle, depth)
	}
	unzipped, err := gzip.NewReader(handle)
	if err != nil {
		return Blame(file.Name, err)
	}
	if extension == ".tgz" || strings.HasSuffix(name, ".tar.gz") {
		return u.openTar(file, handle, unzipped, depth)
	}
	return u.unpack(file, file.Name[:len(file.Name)-len(extension)], unzipped, depth)
}

// openTar reads the archive from in. The position in its file tells the progress.
func (u *unpacker) openTar(file File, handle *os.File, in io.Reader, depth int) error {
	info, err := handle.Stat()
	if err != nil {
		return Blame(file.Name, err)
	}
	archive := tar.NewReader(in)
	for {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return Blame(file.Name, err)
		case header.Typeflag == tar.TypeXGlobalHeader:
			continue
		}
		entry := member{
			name:       header.Name,
			info:       header.FileInfo(),
			isHardLink: header.Typeflag == tar.TypeLink,
			open:       func() (io.ReadCloser, error) { return io.NopCloser(archive), nil },
		}
		if err := u.openMember(file.within(position(handle), 0, info.Size()), entry, depth); err != nil {
			return err
		}
	}
}

func (u *unpacker) openZip(file File, depth int) error {
	archive, err := zip.OpenReader(file.Path)
	if err != nil {
		return Blame(file.Name, err)
	}
	defer archive.Close()
	for i, zipped := range archive.File {
		entry := member{name: zipped.Name, info: zipped.FileInfo(), open: zipped.Open}
		if err := u.openMember(file.within(int64(i), 1, int64(len(archive.File))), entry, depth); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) openMember(archive File, entry member, depth int) error {
	name := strings.ReplaceAll(entry.name, `\`, "/")
	leaves := !filepath.IsLocal(name) || strings.Contains(name, ":/")
	isLink := entry.isHardLink || !entry.info.IsDir() && !entry.info.Mode().IsRegular()
	size := entry.info.Size()
	u.members--
	switch {
	case u.members < 0:
		return fmt.Errorf("%s: it has over %d files", archive.Name, maxMembers)
	case leaves || isLink:
		return fmt.Errorf("%s: %q is a link, or a path that leaves the archive", archive.Name, name)
	case size > u.bytes || size < 0:
		return tooLarge(archive)
	case entry.info.IsDir() || IsLitter(name):
		u.bytes -= size // a tar has to be read past it
		return nil
	}

	in, err := entry.open()
	if err != nil {
		return Blame(archive.Name, err)
	}
	defer in.Close()
	archive.Asked = false
	return u.unpack(archive, path.Join(archive.Name, name), in, depth)
}

func tooLarge(archive File) error {
	return fmt.Errorf("%s: it unpacks to over %d times its size, as no meter data does; "+
		"unpack it yourself if you trust it", archive.Name, maxExpansion)
}

// unpack copies a member to a file with a name of our own, so that no name in an archive ever reaches the disk.
func (u *unpacker) unpack(archive File, name string, in io.Reader, depth int) error {
	out, err := os.CreateTemp(archive.Scratch, "member")
	if err != nil {
		return err
	}
	defer os.RemoveAll(out.Name())
	n, err := io.Copy(out, io.LimitReader(in, u.bytes+1))
	if err := errors.Join(err, out.Close()); err != nil {
		return Blame(name, err)
	}
	u.bytes -= n
	if u.bytes < 0 {
		return tooLarge(archive)
	}

	file := archive
	file.Name = name
	file.Path = out.Name()
	return u.open(file, depth+1)
}
