package data

import "github.com/etd-explorer/etd/data/internal/textfile"

// TextFile is [textfile.File].
//
// SHIM
type TextFile = textfile.File

// ReadText is [textfile.Read].
//
// SHIM
func ReadText(content []byte) (TextFile, error) { return textfile.Read(content) }

// LineEnd is [textfile.LineEnd].
//
// SHIM
func LineEnd(line string) string { return textfile.LineEnd(line) }
