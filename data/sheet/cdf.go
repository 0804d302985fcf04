package sheet

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// This file reads the header of NetCDF's classic formats, CDF-1, CDF-2 and CDF-5, which are big-endian throughout.

var errDamagedCDF = errors.New("the NetCDF file is damaged or cut short")

// The tags of a header's three lists.
const (
	dimensionsTag = 10
	variablesTag  = 11
	attributesTag = 12
)

type cdfVariable struct {
	name       string
	group      string
	dimensions []int
	kind       cdfType
	// texts and numbers are its attributes, and kinds has the types of the latter.
	texts   map[string]string
	numbers map[string][]float64
	kinds   map[string]cdfType

	begin int64
	// slab is the bytes at one index of its first dimension, and stride those from one index to the next.
	slab, stride int64

	// For NetCDF-4, words has the values of a variable of texts, and fill the digits of a _FillValue.
	words []string
	fill  string
}

func newCDFVariable(name string) *cdfVariable {
	return &cdfVariable{
		name: name, slab: 1,
		texts: map[string]string{}, numbers: map[string][]float64{}, kinds: map[string]cdfType{},
	}
}

// The versions of the classic format.
const (
	cdfClassic     = 1
	cdfWideOffsets = 2
	cdfWideCounts  = 5 // and wide offsets
)

// padded rounds a number of bytes up to whole words, as the format stores everything.
func padded(bytes int64) int64 { return (bytes + 3) / 4 * 4 }

// cdfHeader reads one. After a fault it keeps that in err, and reads only zeros.
type cdfHeader struct {
	cdfContents

	in      *bufio.Reader
	version byte
	size    int64 // of the file, which no count can exceed
	err     error
}

func (h *cdfHeader) bytes(n int64) []byte {
	const longest = 16 << 20
	if h.err == nil && (n > min(h.size, longest) || n < 0) {
		h.err = errDamagedCDF
	}
	if h.err != nil {
		return make([]byte, 8)
	}
	b := make([]byte, padded(n))
	if _, err := io.ReadFull(h.in, b); err != nil {
		h.err = errDamagedCDF
	}
	return b[:n]
}

// word reads a number of 8 bytes if it is wide, and else of 4.
func (h *cdfHeader) word(wide bool) int64 {
	if wide {
		return int64(binary.BigEndian.Uint64(h.bytes(8)))
	}
	return int64(binary.BigEndian.Uint32(h.bytes(4)))
}

func (h *cdfHeader) count() int64 {
	n := h.word(h.version == cdfWideCounts)
	if n < 0 || n > h.size {
		h.err = errDamagedCDF
	}
	if h.err != nil {
		return 0
	}
	return n
}

func (h *cdfHeader) list(tag int64, item func()) {
	if found := h.word(false); found != tag && found != 0 {
		h.err = errDamagedCDF
	}
	for n := h.count(); n > 0 && h.err == nil; n-- {
		item()
	}
}

func (h *cdfHeader) kind() cdfType {
	kind := h.word(false)
	if kind < int64(cdfByte) || kind > int64(cdfUint64) {
		h.err = errDamagedCDF
		return cdfByte
	}
	return cdfType(kind)
}

func (h *cdfHeader) attributes(v *cdfVariable) {
	h.list(attributesTag, func() {
		name := string(h.bytes(h.count()))
		kind := h.kind()
		values := h.bytes(h.count() * kind.size())
		v.kinds[name] = kind
		if kind == cdfChar {
			v.texts[name] = strings.TrimRight(string(values), "\x00")
			return
		}
		for ; len(values) > 0 && h.err == nil; values = values[kind.size():] {
			v.numbers[name] = append(v.numbers[name], kind.number(values))
		}
	})
}

func readCDFHeader(in io.Reader, size int64) (*cdfHeader, error) {
	h := &cdfHeader{in: bufio.NewReader(in), size: size}
	magic := h.bytes(4)
	h.version = magic[3]
	isKnown := h.version == cdfClassic || h.version == cdfWideOffsets || h.version == cdfWideCounts
	if string(magic[:3]) != "CDF" || !isKnown {
		return nil, errors.New("it is not a NetCDF file")
	}

	unlimited := h.readDimensions()
	h.attributes(newCDFVariable("")) // those of the file itself
	h.list(variablesTag, h.readVariable)
	if h.err != nil {
		return nil, h.err
	}
	h.interleaveRecords(unlimited)
	for _, v := range h.variables {
		if !h.liesInFile(v) {
			return nil, fmt.Errorf("%w, in variable %s", errDamagedCDF, v.name)
		}
	}
	return h, nil
}

// readDimensions returns the one that grows with each record, if there is any.
func (h *cdfHeader) readDimensions() (unlimited int) {
	records := h.count()
	unlimited = noDimension
	h.list(dimensionsTag, func() {
		name := string(h.bytes(h.count()))
		length := h.word(h.version == cdfWideCounts)
		if length == 0 {
			length = records
			unlimited = len(h.names)
		}
		h.names = append(h.names, name)
		h.lengths = append(h.lengths, length)
	})
	return unlimited
}

func (h *cdfHeader) readVariable() {
	v := newCDFVariable(string(h.bytes(h.count())))
	for n := h.count(); n > 0 && h.err == nil; n-- {
		h.addDimension(v, h.count())
	}
	h.attributes(v)
	v.kind = h.kind()
	h.word(h.version == cdfWideCounts) // its size, which is wrong for a large one
	v.slab *= v.kind.size()
	v.stride = v.slab
	v.begin = h.word(h.version != cdfClassic)
	h.variables = append(h.variables, v)
}

func (h *cdfHeader) addDimension(v *cdfVariable, dimension int64) {
	if dimension >= int64(len(h.lengths)) || h.lengths[dimension] < 0 {
		h.err = errDamagedCDF
		return
	}
	if len(v.dimensions) > 0 {
		if h.lengths[dimension] > h.size/max(v.slab, 1) {
			h.err = errDamagedCDF
			return
		}
		v.slab *= h.lengths[dimension]
	}
	v.dimensions = append(v.dimensions, int(dimension))
}

// interleaveRecords gives the variables along the unlimited dimension the stride of a record, which has a slab of each.
func (h *cdfHeader) interleaveRecords(unlimited int) {
	var recorded []*cdfVariable
	var recordSize int64
	for _, v := range h.variables {
		if len(v.dimensions) > 0 && v.dimensions[0] == unlimited {
			recorded = append(recorded, v)
			recordSize += padded(v.slab)
		}
	}
	if len(recorded) == 1 {
		return // the records of a single variable are not padded
	}
	for _, v := range recorded {
		v.stride = recordSize
	}
}

// liesInFile reports whether a variable's last slab ends before the file does.
func (h *cdfHeader) liesInFile(v *cdfVariable) bool {
	if len(v.dimensions) == 0 || h.lengths[v.dimensions[0]] <= 0 {
		return true
	}
	room := h.size - v.begin - v.slab
	return v.begin >= 0 && room >= 0 && h.lengths[v.dimensions[0]]-1 <= room/max(v.stride, 1)
}
