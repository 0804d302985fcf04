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

// Meter data shrinks 5 to 30 times in an archive.
const (
	maxExpansion = 200
	// freeBytes is what any archive may hold, however small it is.
	freeBytes  = 64 << 20
	maxMembers = 100_000
	maxNesting = 3
)

// Walk visits a file, or each file in a folder or in a zip, tar or gzip archive.
// Hidden files and what macOS and Office leave behind are passed over. Asked says that the user named the file itself.
func Walk(ctx context.Context, root, scratch string, visit func(file File, asked bool) error) error {
	info, err := os.Stat(root)
	if err != nil {
		return Blame(root, err)
	}
	open := func(path string, part Part, asked bool) error {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return Blame(path, errors.Join(err, errors.New("it is not a plain file")))
		}
		w := &walker{ctx: ctx, visit: visit, bytes: freeBytes + maxExpansion*info.Size(), members: maxMembers}
		return w.open(File{Name: filepath.ToSlash(path), Path: path, Scratch: scratch, Part: part}, 0, asked)
	}
	whole := Part{To: 1}
	if !info.IsDir() {
		return open(root, whole, true)
	}
	var names []string
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return Blame(filepath.Join(root, name), err)
		case name != "." && isLitter(name) && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() || isLitter(name):
			return nil
		}
		names = append(names, name)
		return nil
	})
	for i := 0; i < len(names) && err == nil; i++ {
		err = open(filepath.Join(root, names[i]), whole.Sub(int64(i), 1, int64(len(names))), false)
	}
	return err
}

func isLitter(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Clean(name), "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || strings.HasPrefix(part, "~$") || part == "__MACOSX"
	})
}

// walker has what is left of the limits of one archive, with those inside it.
type walker struct {
	ctx     context.Context
	visit   func(File, bool) error
	bytes   int64
	members int
}

func (w *walker) open(file File, depth int, asked bool) error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	name := strings.ToLower(file.Name)
	extension := path.Ext(name)
	switch {
	case !slices.Contains([]string{".zip", ".tar", ".tgz", ".gz"}, extension):
		return w.visit(file, asked)
	case depth == maxNesting:
		return fmt.Errorf("%s: archives nest over %d deep", file.Name, maxNesting)
	case extension == ".zip":
		return w.openZip(file, depth)
	}
	handle, err := os.Open(file.Path)
	if err != nil {
		return Blame(file.Name, err)
	}
	defer handle.Close()
	var in io.Reader = handle
	if extension != ".tar" {
		if in, err = gzip.NewReader(handle); err != nil {
			return Blame(file.Name, err)
		}
	}
	if extension == ".gz" && !strings.HasSuffix(name, ".tar.gz") {
		return w.unpack(file, file.Name[:len(file.Name)-len(extension)], in, depth, asked)
	}
	info, err := handle.Stat()
	if err != nil {
		return Blame(file.Name, err)
	}
	whole := file.Part
	for archive := tar.NewReader(in); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return Blame(file.Name, err)
		}
		file.Part = whole.Sub(int64(position(handle)), 0, info.Size())
		if header.Typeflag != tar.TypeXGlobalHeader {
			if err := w.member(file, header.Name, header.FileInfo(), header.Typeflag == tar.TypeLink, func() (io.ReadCloser, error) { return io.NopCloser(archive), nil }, depth); err != nil {
				return err
			}
		}
	}
}

func (w *walker) openZip(file File, depth int) error {
	archive, err := zip.OpenReader(file.Path)
	if err != nil {
		return Blame(file.Name, err)
	}
	defer archive.Close()
	whole := file.Part
	for i, member := range archive.File {
		file.Part = whole.Sub(int64(i), 1, int64(len(archive.File)))
		if err := w.member(file, member.Name, member.FileInfo(), false, member.Open, depth); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) member(archive File, name string, info fs.FileInfo, isLink bool, open func() (io.ReadCloser, error), depth int) error {
	name = strings.ReplaceAll(name, `\`, "/")
	w.members--
	switch {
	case w.members < 0:
		return fmt.Errorf("%s: it has over %d files", archive.Name, maxMembers)
	case !filepath.IsLocal(name) || strings.Contains(name, ":/") || isLink || !info.IsDir() && !info.Mode().IsRegular():
		return fmt.Errorf("%s: %q is a link, or a path that leaves the archive", archive.Name, name)
	case info.Size() > w.bytes || info.Size() < 0:
		return tooLarge(archive)
	case info.IsDir() || isLitter(name):
		w.bytes -= info.Size() // a tar has to be read past it
		return nil
	}
	in, err := open()
	if err != nil {
		return Blame(archive.Name, err)
	}
	defer in.Close()
	return w.unpack(archive, path.Join(archive.Name, name), in, depth, false)
}

func tooLarge(archive File) error {
	return fmt.Errorf("%s: it unpacks to over %d times its size, as no meter data does; unpack it yourself if you trust it", archive.Name, maxExpansion)
}

// unpack copies a member to a file with a name of our own, so that no name in an archive ever reaches the disk.
func (w *walker) unpack(archive File, name string, in io.Reader, depth int, asked bool) error {
	out, err := os.CreateTemp(archive.Scratch, "member")
	if err != nil {
		return err
	}
	defer os.RemoveAll(out.Name())
	n, err := io.Copy(out, io.LimitReader(in, w.bytes+1))
	if err := errors.Join(err, out.Close()); err != nil {
		return Blame(name, err)
	}
	w.bytes -= n
	if w.bytes < 0 {
		return tooLarge(archive)
	}
	return w.open(File{Name: name, Path: out.Name(), Scratch: archive.Scratch, Part: archive.Part}, depth+1, asked)
}
