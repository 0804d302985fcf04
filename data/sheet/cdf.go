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
	b := make([]byte, (n+3)/4*4)
	if _, err := io.ReadFull(h.in, b); err != nil {
		h.err = errDamagedCDF
	}
	return b[:n]
}

func (h *cdfHeader) word(wide bool) int64 {
	if wide {
		return int64(binary.BigEndian.Uint64(h.bytes(8)))
	}
	return int64(binary.BigEndian.Uint32(h.bytes(4)))
}

func (h *cdfHeader) count() int64 {
	n := h.word(h.version == 5)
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
		kind = 1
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
		}
		for ; len(values) > 0 && kind != cdfChar && h.err == nil; values = values[kind.size():] {
			v.numbers[name] = append(v.numbers[name], kind.number(values))
		}
	})
}

func readCDFHeader(in io.Reader, size int64) (*cdfHeader, error) {
	h := &cdfHeader{in: bufio.NewReader(in), size: size}
	magic := h.bytes(4)
	h.version = magic[3]
	if string(magic[:3]) != "CDF" || h.version != 1 && h.version != 2 && h.version != 5 {
		return nil, errors.New("it is not a NetCDF file")
	}
	records := h.count()
	unlimited := -1
	h.list(dimensionsTag, func() {
		name := string(h.bytes(h.count()))
		length := h.word(h.version == 5)
		if length == 0 {
			length = records
			unlimited = len(h.names)
		}
		h.names = append(h.names, name)
		h.lengths = append(h.lengths, length)
	})
	h.attributes(newCDFVariable(""))
	var recorded []*cdfVariable
	var recordSize int64
	h.list(variablesTag, func() {
		v := newCDFVariable(string(h.bytes(h.count())))
		for n := h.count(); n > 0 && h.err == nil; n-- {
			dimension := h.count()
			if dimension >= int64(len(h.lengths)) || h.lengths[dimension] < 0 || len(v.dimensions) > 0 && h.lengths[dimension] > size/max(v.slab, 1) {
				h.err = errDamagedCDF
			} else if v.dimensions = append(v.dimensions, int(dimension)); len(v.dimensions) > 1 {
				v.slab *= h.lengths[dimension]
			}
		}
		h.attributes(v)
		v.kind = h.kind()
		h.word(h.version == 5) // its size, which is wrong for a large one
		v.slab *= v.kind.size()
		v.begin, v.stride, h.variables = h.word(h.version != 1), v.slab, append(h.variables, v)
		if len(v.dimensions) > 0 && v.dimensions[0] == unlimited {
			recorded = append(recorded, v)
			recordSize = recordSize + (v.slab+3)/4*4
		}
	})
	// The records of a single variable are not padded.
	for i := 0; i < len(recorded) && len(recorded) > 1; i++ {
		recorded[i].stride = recordSize
	}
	for _, v := range h.variables {
		if h.err == nil && len(v.dimensions) > 0 && h.lengths[v.dimensions[0]] > 0 {
			if room := size - v.begin - v.slab; v.begin < 0 || room < 0 || h.lengths[v.dimensions[0]]-1 > room/max(v.stride, 1) {
				return nil, fmt.Errorf("%w, in variable %s", errDamagedCDF, v.name)
			}
		}
	}
	return h, h.err
}
