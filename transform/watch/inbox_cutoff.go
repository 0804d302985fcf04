package watch

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// looksCutOff reports a file whose content shows that its copy has stalled. One that cannot be read does not.
func looksCutOff(path string) bool {
	const endBytes = 64 << 10
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	size := info.Size()
	head := make([]byte, min(size, 4))
	end := make([]byte, min(size, endBytes))
	_, headErr := file.ReadAt(head, 0)
	_, endErr := file.ReadAt(end, size-int64(len(end)))
	if headErr != nil || endErr != nil {
		return false
	}

	switch extension := strings.ToLower(filepath.Ext(path)); {
	case size == 0:
		return true
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		_, err := zip.NewReader(file, size)
		return err != nil
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return isCutOffGzip(file)
	case string(head) == "PAR1":
		return !bytes.HasSuffix(end, head)
	case extension == ".tar":
		const closingZeros = 1024
		return !bytes.HasSuffix(end, make([]byte, closingZeros))
	case extension == ".json" || extension == ".jsonl" || extension == ".ndjson":
		text := bytes.TrimSpace(end)
		return !bytes.HasSuffix(text, []byte("}")) && !bytes.HasSuffix(text, []byte("]"))
	case extension == ".csv" || extension == ".tsv" || extension == ".txt":
		return endsMidRow(string(end))
	}
	return false
}

func isCutOffGzip(file io.Reader) bool {
	const mostRead = 1 << 30 // an import has its own limit for what unpacks to more
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		_, err = io.CopyN(io.Discard, unzipped, mostRead)
	}
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// endsMidRow reports a last row without a line end that has less than the one above it. Imported,
// its 5210.6 might count as 52. Many whole files lack the line end too, and they should not have to wait.
func endsMidRow(text string) bool {
	const separators = ",;|\t"
	if strings.HasSuffix(text, "\x00\x00\x00\x00") {
		return true // some copies take all their room first
	}
	text = strings.ReplaceAll(text, "\x00", "") // UTF-16
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	last := lines[len(lines)-1]
	isTelegramsEnd := len(last) == len("!1A2B") && last[0] == '!'
	if last == "" || strings.HasSuffix(last, "\r") || isTelegramsEnd {
		return false
	}
	if len(lines) < 2 {
		return strings.ContainsAny(last, separators) // a header
	}
	above := lines[len(lines)-2]
	for _, separator := range separators {
		if strings.Count(last, string(separator)) < strings.Count(above, string(separator)) {
			return true
		}
	}
	lastCell := func(line string) string { return line[strings.LastIndexAny(line, separators)+1:] }
	return len(lastCell(last)) < len(lastCell(above))
}
