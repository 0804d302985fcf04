package parquet

import (
	"errors"
	"fmt"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
)

// Why a column of a valid file cannot be read. The file's other columns can.
var (
	errNested    = errors.New("it holds lists, structs or other nested values, which etd does not read")
	errEncrypted = errors.New("it is encrypted, and etd does not decrypt")
	errElsewhere = errors.New("its values are in another file, which etd does not follow")
	errNameTaken = errors.New("two columns have this name")
)

// decodable has every encoding up to version 2.11 of the format.
var decodable = portable | encodingsOf(
	spec.Encodings.DeltaBinaryPacked, spec.Encodings.DeltaLengthByteArray, spec.Encodings.DeltaByteArray,
	byteStreamSplit,
)

// whyUndecodable returns nil if we have a chunk's compression and encodings.
func (c *storedChunk) whyUndecodable() error {
	if c.codec == compress.Codecs.Lzo || c.codec < 0 || c.codec > lz4Raw {
		return fmt.Errorf("etd does not read its compression, %v; save the file with snappy or zstd", c.codec)
	}
	if c.encodings&^decodable != 0 {
		return errors.New("etd does not read its encoding; save the file with the plain or the dictionary encoding")
	}
	return nil
}

// Unreadable returns why a column cannot be read although its files are sound, or nil if it can.
func (r Rows) Unreadable(name string) error {
	for _, file := range r.files {
		if l := file.leaf(name); l != nil && l.unreadable != nil {
			return columnError(file.Path, name, l.unreadable)
		}
	}
	return nil
}
