// Package textfile reads and writes a user's text file, so that an edit keeps its encoding and its line ends.
package textfile

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// File is a user's file that etd edits. What an edit does not touch stays the same to the byte.
type File struct {
	// Lines keep their own ends.
	Lines []string
	// Newline is the end of the first line, for the lines that are added.
	Newline string

	byteOrderMark string
	encoding      encoding.Encoding
}

var byteOrderMarks = map[string]encoding.Encoding{
	"\xef\xbb\xbf": encoding.Nop,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

var textLine = regexp.MustCompile(`[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+`)

// Read takes UTF-8, or UTF-16 with a byte order mark. Lines end in LF, CRLF or CR.
func Read(content []byte) (File, error) {
	file := File{Newline: "\n", encoding: encoding.Nop}
	for mark, marked := range byteOrderMarks {
		if bytes.HasPrefix(content, []byte(mark)) {
			file.byteOrderMark = mark
			file.encoding = marked
		}
	}
	text, err := file.encoding.NewDecoder().String(string(content[len(file.byteOrderMark):]))
	if err != nil || strings.ContainsRune(text, 0) {
		return File{}, errors.New("it is not text that etd can read; save it as UTF-8")
	}
	file.Lines = textLine.FindAllString(text, -1)
	if len(file.Lines) > 0 && LineEnd(file.Lines[0]) != "" {
		file.Newline = LineEnd(file.Lines[0])
	}
	return file, nil
}

// LineEnd returns that of one of a [File]'s lines. The last may have none.
func LineEnd(line string) string { return line[len(strings.TrimRight(line, "\r\n")):] }

// Encode gives a text the file's encoding.
func (f File) Encode(text string) ([]byte, error) {
	encoded, err := f.encoding.NewEncoder().String(text)
	return []byte(f.byteOrderMark + encoded), err
}
