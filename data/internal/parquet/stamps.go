package parquet

import (
	"encoding/binary"
	"math/bits"
)

// Stamps are stored as plain values, since the two encodings that would shrink them are not read everywhere.
// R's nanoparquet 0.4.3 silently cuts the first value of a DELTA_BINARY_PACKED page to 32 bits,
// and DuckDB refuses BYTE_STREAM_SPLIT for integers.
//
// Our compressors find nothing in such a page. Yet half of it repeats: on a grid of whole minutes the lowest
// two bytes of a stamp return every 32 rows, and the highest two change once in three days. This file spells
// that out as a zstd frame (RFC 8878), which takes little more than four bytes a stamp and needs no search.

const (
	stampBytes = 8
	// freshBytes are the middle four of a stamp, from freshStart on. The four that follow them may repeat.
	freshStart = 2
	freshBytes = 4
	// repeatDistance is 32 stamps: a minute is a multiple of 2^11 ns, so 32 are one of 2^16.
	repeatDistance = 32 * stampBytes
	// shortestRun is where the saving outweighs the headers of two more blocks.
	shortestRun = 8

	zstdMagic = 0xFD2FB528
	// zstdSingleSegment announces a frame with its size in four bytes, and without a checksum.
	zstdSingleSegment = 0xA0
	zstdMaxBlockBytes = 128 << 10
	zstdRawBlock      = 0
	zstdSequenceBlock = 2
	// zstdLastOffset stands for the distance of the copy before. A new distance is stored with zstdNewOffset added.
	zstdLastOffset = 1
	zstdNewOffset  = 3
)

// appendStampFrame compresses a page that has plain stamps from an offset on. They need not be on a grid.
func appendStampFrame(dst, page []byte, offset int) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, zstdMagic)
	dst = append(dst, zstdSingleSegment)
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(page)))
	done := 0
	isDistanceSet := false
	for at := offset + freshStart + repeatDistance; at < len(page); {
		run := repeatingBytes(page, at)
		if run < shortestRun*stampBytes {
			at += run + stampBytes
			continue
		}
		dst = appendRawBlocks(dst, page[done:at])
		done = at + run
		if !isDistanceSet {
			dst = appendSequenceBlock(dst, page[at:at+stampBytes], repeatDistance+zstdNewOffset)
			at += stampBytes
			isDistanceSet = true
		}
		dst = appendSequenceBlock(dst, page[at:done], zstdLastOffset)
		at = done
	}
	// A run starts inside a stamp, so the last six bytes at least are left for the closing block.
	dst = appendRawBlocks(dst, page[done:len(page)-1])
	dst = appendBlockHeader(dst, zstdRawBlock, 1)
	const lastBlock = 1
	dst[len(dst)-3] |= lastBlock
	return append(dst, page[len(page)-1])
}

// repeatingBytes measures the stretch, of at most a block, in which every second four bytes repeat earlier ones.
func repeatingBytes(page []byte, from int) int {
	end := min(len(page), from+zstdMaxBlockBytes)
	at := from
	for ; at+stampBytes <= end; at += stampBytes {
		tail := at + freshBytes
		if binary.LittleEndian.Uint32(page[tail:]) != binary.LittleEndian.Uint32(page[tail-repeatDistance:]) {
			break
		}
	}
	return at - from
}

func appendBlockHeader(dst []byte, kind, size int) []byte { return appendUint24(dst, size<<3|kind<<1) }

func appendUint24(dst []byte, v int) []byte { return append(dst, byte(v), byte(v>>8), byte(v>>16)) }

func appendRawBlocks(dst, raw []byte) []byte {
	for len(raw) > 0 {
		size := min(len(raw), zstdMaxBlockBytes)
		dst = appendBlockHeader(dst, zstdRawBlock, size)
		dst = append(dst, raw[:size]...)
		raw = raw[size:]
	}
	return dst
}

// appendSequenceBlock stores each eight bytes as four literals and a copy. Since all its sequences
// are alike, they take no bits, but for a new offset: that is for a block of one sequence.
func appendSequenceBlock(dst, run []byte, offset int) []byte {
	const (
		rawLiterals  = 0b1100     // with their number in the 20 bits above
		oneCodeEach  = 0b01010100 // for the literals' length, the offset and the copy's length
		shortestCopy = 3
		longCount    = 128 // from here on, the number of sequences takes two bytes
	)
	count := len(run) / stampBytes
	tail := make([]byte, 0, 8)
	if count >= longCount {
		tail = append(tail, byte(count>>8+longCount))
	}
	offsetCode := bits.Len(uint(offset)) - 1
	tail = append(tail, byte(count), oneCodeEach, freshBytes, byte(offsetCode), stampBytes-freshBytes-shortestCopy)
	// The offset's highest bit doubles as the mark that ends the stream of bits.
	for ; offset > 0; offset >>= 8 {
		tail = append(tail, byte(offset))
	}

	const literalsHeaderBytes = 3
	literalBytes := count * freshBytes
	dst = appendBlockHeader(dst, zstdSequenceBlock, literalsHeaderBytes+literalBytes+len(tail))
	dst = appendUint24(dst, literalBytes<<4|rawLiterals)
	dst = extend(dst, literalBytes)
	literals := dst[len(dst)-literalBytes:]
	for i := range count {
		copy(literals[i*freshBytes:][:freshBytes], run[i*stampBytes:][:freshBytes])
	}
	return append(dst, tail...)
}
