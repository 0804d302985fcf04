package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/etd-explorer/etd/data"
)

const (
	wordBits = 64
	allOnes  = math.MaxUint64
)

// bitmap has a bit per row, the first in the lowest place, and zeros after the last.
// It holds booleans, or says which rows have a value. Work on it takes the same time however the nulls are scattered.
type bitmap struct {
	words []uint64
	len   int
}

func (b *bitmap) reset() { *b = bitmap{words: b.words[:0]} }

// setAll gives it a number of rows that all have one bit.
func (b *bitmap) setAll(bit uint64, rows int) {
	b.reset()
	b.addRepeat(bit, rows)
}

// add appends the n bits of a word, which has no higher ones.
func (b *bitmap) add(word uint64, n int) {
	used := b.len % wordBits
	if used > 0 {
		b.words[len(b.words)-1] |= word << used
	}
	if used == 0 || used+n > wordBits {
		b.words = append(b.words, word>>((wordBits-used)%wordBits))
	}
	b.len += n
}

func (b *bitmap) addRepeat(bit uint64, count int) {
	for count > 0 {
		if whole := count / wordBits; whole > 0 && b.len%wordBits == 0 {
			b.words = extend(b.words, whole)
			data.Fill(b.words[len(b.words)-whole:], bit*allOnes)
			b.len += whole * wordBits
			count -= whole * wordBits
			continue
		}
		n := min(count, wordBits-b.len%wordBits)
		b.add(bit*(1<<n-1), n)
		count -= n
	}
}

// addRun appends some of a run's bits.
func (b *bitmap) addRun(run hybridRun, part span) {
	if run.packed == nil {
		b.addRepeat(run.value, part.len())
		return
	}
	for from := part.from; from < part.to; from += bitsPerLoad {
		n := min(part.to-from, bitsPerLoad)
		b.add(loadBits(run.packed, from, n), n)
	}
}

// bitsPerLoad is what eight bytes hold from any bit of the first on, in whole bytes.
const bitsPerLoad = 56

func loadBits(packed []byte, from, n int) uint64 {
	return binary.LittleEndian.Uint64(packed[from/8:from/8+8]) >> (from % 8) & (1<<n - 1)
}

// ones counts those among the first n bits of a run.
func (run hybridRun) ones(n int) (count int) {
	if run.packed == nil {
		return n * int(run.value)
	}
	for from := 0; from < n; from += bitsPerLoad {
		count += bits.OnesCount64(loadBits(run.packed, from, min(n-from, bitsPerLoad)))
	}
	return count
}

func (b *bitmap) ones() (count int) {
	for _, word := range b.words {
		count += bits.OnesCount64(word)
	}
	return count
}

// stretches counts those of ones.
func (b *bitmap) stretches() (count int) {
	var before uint64
	for _, word := range b.words {
		count += bits.OnesCount64(word &^ (word<<1 | before>>(wordBits-1)))
		before = word
	}
	return count
}

// repeatAt returns a row's bit, and how many rows from that one on have it.
func (b *bitmap) repeatAt(row int) (bit uint64, count int) {
	at := row / wordBits
	bit = b.words[at] >> (row % wordBits) & 1
	others := (b.words[at] ^ bit*allOnes) &^ (1<<(row%wordBits) - 1)
	for others == 0 && at+1 < len(b.words) {
		at++
		others = b.words[at] ^ bit*allOnes
	}
	return bit, min(at*wordBits+bits.TrailingZeros64(others), b.len) - row
}

func (b *bitmap) bytes() []byte { return view[byte](b.words)[:(b.len+7)/8] }

// spread moves the first count cells to the rows of the ones, and makes the others null.
func (b *bitmap) spread(cells []uint64, count int, null uint64) {
	// It goes from the end, and the rows that are left stay as they are once all have a value.
	for at := len(b.words) - 1; at >= 0 && count < len(cells); at-- {
		word := b.words[at]
		isMixed := word != 0 && word != allOnes
		for !isMixed && at > 0 && b.words[at-1] == word {
			at--
		}
		rows := cells[at*wordBits:]
		cells = cells[:at*wordBits]
		switch word {
		case 0:
			data.Fill(rows, null)
		case allOnes:
			count -= len(rows)
			copy(rows, cells[count:count+len(rows)])
		default:
			n := bits.OnesCount64(word)
			count -= n
			scatter(rows, cells[count:count+n], word, null)
		}
	}
}

// scatter is spread for one word. The values may overlap the rows, but start no later.
func scatter(rows, values []uint64, word, null uint64) {
	ones := word
	for i := len(values) - 1; i >= 0; i-- {
		row := bits.Len64(ones) - 1
		rows[row] = values[i]
		ones &^= 1 << (row & (wordBits - 1))
	}
	for zeros := ^word & (1<<len(rows) - 1); zeros != 0; zeros &= zeros - 1 {
		rows[bits.TrailingZeros64(zeros)] = null
	}
}
