package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RealPath returns the absolute path, free of symbolic links, at which writing to a path would end up.
// That need not exist.
func RealPath(path string) string {
	if filepath.VolumeName(path) == "" && (path == "" || !os.IsPathSeparator(path[0])) {
		// Joining would take "link/.." out before the link is followed.
		working, _ := os.Getwd()
		path = working + string(filepath.Separator) + path
	}
	linksLeft := 40 // as Linux has it; more are a loop
	return followLinks(path, &linksLeft)
}

func followLinks(path string, linksLeft *int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	folder, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), string(filepath.Separator)))
	if name == "" || folder == "" {
		return filepath.Clean(path)
	}
	folder = followLinks(folder, linksLeft)
	target, err := os.Readlink(filepath.Join(folder, name))
	if err != nil || *linksLeft == 0 {
		return filepath.Join(folder, name)
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	*linksLeft--
	return followLinks(target, linksLeft)
}

// Within reports whether a path is another file or folder, or lies in it. Links count as what they lead to.
func Within(path, other string) bool {
	if other == "" {
		return false
	}
	target, err := os.Stat(other)
	if err != nil {
		return path != "" && RealPath(path) == RealPath(other)
	}
	return slices.ContainsFunc(FoldersAround(path), func(folder string) bool {
		info, err := os.Stat(folder)
		return err == nil && os.SameFile(info, target)
	})
}

// FoldersAround lists where a path really is, and the folders above that.
func FoldersAround(path string) []string {
	folders := []string{RealPath(path)}
	for last := folders[0]; filepath.Dir(last) != last; last = filepath.Dir(last) {
		folders = append(folders, filepath.Dir(last))
	}
	return folders
}

// Exists reports whether there is a file or a folder at a path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsFolder reports whether a path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
