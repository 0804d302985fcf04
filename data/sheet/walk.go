package sheet

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Walk visits some files, and each file in those that are folders or zip, tar or gzip archives.
// Hidden files and what macOS and Office leave behind are passed over. A file holds until visit returns.
func Walk(ctx context.Context, roots []string, visit func(File) error) error {
	scratch, err := os.MkdirTemp("", "etd-files")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	all := File{Scratch: scratch, To: 1}
	for i, root := range roots {
		file := all.within(int64(i), 1, int64(len(roots)))
		file.Path = root
		if err := walkRoot(ctx, file, visit); err != nil {
			return err
		}
	}
	return nil
}

// within narrows a file's share of a walk to a stretch of it, where all of it has some total length.
func (f File) within(start, length, total int64) File {
	from := f.From
	width := f.To - f.From
	at := func(position int64) float64 { return from + width*min(float64(position)/float64(max(total, 1)), 1) }
	f.From = at(start)
	f.To = at(start + length)
	return f
}

func walkRoot(ctx context.Context, root File, visit func(File) error) error {
	info, err := os.Stat(root.Path)
	if err != nil {
		return Blame(root.Path, err)
	}
	if !info.IsDir() {
		root.Asked = true
		return walkFile(ctx, root, visit)
	}
	names, err := listFolder(ctx, root.Path)
	if err != nil {
		return err
	}
	for i, name := range names {
		file := root.within(int64(i), 1, int64(len(names)))
		file.Path = filepath.Join(root.Path, name)
		if err := walkFile(ctx, file, visit); err != nil {
			return err
		}
	}
	return nil
}

// walkFile visits a file on disk, or the files in it if it is an archive.
func walkFile(ctx context.Context, file File, visit func(File) error) error {
	info, err := os.Stat(file.Path)
	if err != nil || !info.Mode().IsRegular() {
		return Blame(file.Path, errors.Join(err, errors.New("it is not a plain file")))
	}
	file.Name = filepath.ToSlash(file.Path)
	file.Outer = file.Path
	u := &unpacker{ctx: ctx, visit: visit, bytes: freeBytes + maxExpansion*info.Size(), members: maxMembers}
	return u.open(file, 0)
}

// listFolder returns the files at any depth in a folder, by their paths from it.
func listFolder(ctx context.Context, root string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return Blame(filepath.Join(root, name), err)
		case name != "." && IsLitter(name) && entry.IsDir():
			return fs.SkipDir
		case !entry.IsDir() && !IsLitter(name):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

// IsLitter reports a path with a hidden part, or one that macOS or Office has left behind.
func IsLitter(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Clean(name), "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || strings.HasPrefix(part, "~$") || part == "__MACOSX"
	})
}
