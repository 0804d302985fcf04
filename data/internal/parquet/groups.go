package parquet

import (
	"encoding/binary"
	"slices"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/thrift/lib/go/thrift"
)

// The fields that we need of a RowGroup, a ColumnChunk, its ColumnMetaData, and their Statistics.
var (
	groupColumns = thriftField{id: 1, kind: thrift.LIST}
	groupRows    = thriftField{id: 3, kind: thrift.I64}

	chunkPath   = thriftField{id: 1, kind: thrift.STRING}
	chunkOffset = thriftField{id: 2, kind: thrift.I64}
	chunkData   = thriftField{id: 3, kind: thrift.STRUCT}
	chunkCrypto = thriftField{id: 8, kind: thrift.STRUCT}

	dataType             = thriftField{id: 1, kind: thrift.I32}
	dataEncodings        = thriftField{id: 2, kind: thrift.LIST}
	dataCodec            = thriftField{id: 4, kind: thrift.I32}
	dataValues           = thriftField{id: 5, kind: thrift.I64}
	dataSize             = thriftField{id: 7, kind: thrift.I64}
	dataPageOffset       = thriftField{id: 9, kind: thrift.I64}
	dataDictionaryOffset = thriftField{id: 11, kind: thrift.I64}
	dataStatistics       = thriftField{id: 12, kind: thrift.STRUCT}

	statisticsNulls = thriftField{id: 3, kind: thrift.I64}
	statisticsHigh  = thriftField{id: 5, kind: thrift.STRING}
	statisticsLow   = thriftField{id: 6, kind: thrift.STRING}
)

// groupReader takes what we need from a footer's row groups. A table has one for each home, and Arrow's
// types for them take nearly twice as long.
type groupReader struct {
	structReader
	chunks []storedChunk // memory for those of one group
}

func (r *groupReader) read() (group rowGroup, err error) {
	r.chunks = r.chunks[:0]
	var seen fieldSet
	for field := r.first(); field.kind != thrift.STOP; field = r.next() {
		switch field {
		case groupColumns:
			for left := r.listSize(); left > 0 && r.err == nil; left-- {
				r.chunks = append(r.chunks, r.readChunk())
			}
		case groupRows:
			group.rows = int(r.number())
		default:
			r.skip(field)
			continue
		}
		seen.add(field)
	}
	r.require(seen, groupColumns, groupRows)
	group.chunks = slices.Clone(r.chunks)
	return group, r.err
}

func (r *groupReader) readChunk() (c storedChunk) {
	var seen fieldSet
	for field := r.first(); field.kind != thrift.STOP; field = r.next() {
		switch field {
		case chunkPath:
			c.elsewhere = len(r.bytes()) > 0
		case chunkOffset:
			seen.add(field)
			r.skip(field)
		case chunkData:
			r.readData(&c)
		default:
			c.encrypted = c.encrypted || field == chunkCrypto
			r.skip(field)
		}
	}
	// Without it, a chunk would take one byte of a damaged footer and a hundred of our memory.
	r.require(seen, chunkOffset)
	return c
}

func (r *groupReader) readData(c *storedChunk) {
	c.nulls = -1
	var dictionaryOffset int64
	var seen fieldSet
	for field := r.first(); field.kind != thrift.STOP; field = r.next() {
		switch field {
		case dataType:
			c.physical = spec.Type(r.number())
		case dataEncodings:
			for left := r.listSize(); left > 0 && r.err == nil; left-- {
				c.encodings |= encodingsOf(spec.Encoding(r.number()))
			}
		case dataCodec:
			c.codec = compress.Compression(r.number())
		case dataValues:
			c.values = r.number()
		case dataSize:
			c.size = r.number()
		case dataPageOffset:
			c.offset = r.number()
		case dataDictionaryOffset:
			dictionaryOffset = r.number()
		case dataStatistics:
			r.readStatistics(c)
		default:
			r.skip(field)
			continue
		}
		seen.add(field)
	}
	r.require(seen, dataType, dataEncodings, dataCodec, dataValues, dataSize, dataPageOffset)
	if dictionaryOffset > 0 && (dictionaryOffset < c.offset || c.offset == 0) {
		c.offset = dictionaryOffset
	}
}

func (r *groupReader) readStatistics(c *storedChunk) {
	var low, high []byte
	for field := r.first(); field.kind != thrift.STOP; field = r.next() {
		switch field {
		case statisticsNulls:
			c.nulls = r.number()
		case statisticsLow:
			low = r.bytes()
		case statisticsHigh:
			high = r.bytes()
		default:
			r.skip(field)
		}
	}
	c.bounded = len(low) == cellBytes && len(high) == cellBytes
	if c.bounded {
		c.low = binary.LittleEndian.Uint64(low)
		c.high = binary.LittleEndian.Uint64(high)
	}
}
