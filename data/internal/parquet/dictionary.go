package parquet

import (
	"math/bits"

	"github.com/etd-explorer/etd/data"
)

// dictionary finds a column's distinct cells and plans the hybrid runs of their indices.
type dictionary struct {
	values  []uint64
	slots   []uint32 // open addressing; an index into values plus one, or 0
	shift   uint     // turns a hash into a slot
	indices []uint32 // of the cells in packed runs
	runs    []indexRun
}

// indexRun is some indices to pack, followed by one index repeated.
type indexRun struct {
	packedEnd int // in indices
	repeats   int
	index     uint32
}

const (
	// hashMultiplier is 2^64 over the golden ratio, which spreads similar cells over the highest bits.
	hashMultiplier = 0x9e3779b97f4a7c15
	// slotsPerValue keeps the table so empty that the first probe nearly always hits.
	slotsPerValue = 4
	// firstSlotBits starts with 16 kB of slots at most, which are quick to clear and enough for most columns.
	firstSlotBits = 12
	// cellsPerCheck is how soon a column with too many distinct values is given up.
	cellsPerCheck = 4096
)

// build reports whether the cells have at most limit distinct values.
func (d *dictionary) build(cells []uint64, limit int) bool {
	d.values = d.values[:0]
	d.runs = d.runs[:0]
	d.rehash(min(bits.Len(uint(len(cells)))+2, firstSlotBits))
	d.indices = data.Resize(d.indices, len(cells)+8)
	packed := 0
	for len(cells) > 0 {
		// A packed run must be whole groups of eight, so a repeat can only start after one.
		n := 0
		for n+8 <= len(cells) && !allEqual((*[8]uint64)(cells[n:])) && n < cellsPerCheck {
			n += 8
		}
		if n+8 > len(cells) {
			n = len(cells)
		}
		d.lookUp(d.indices[packed:packed+n], cells[:n])
		packed += n
		cells = cells[n:]
		if len(d.values) > limit {
			return false
		}
		if repeats := data.Repeats(cells); repeats >= 8 {
			d.runs = append(d.runs, indexRun{packedEnd: packed, repeats: repeats, index: d.add(cells[0])})
			cells = cells[repeats:]
		}
	}
	end := (packed + 7) &^ 7
	clear(d.indices[packed:end])
	d.runs = append(d.runs, indexRun{packedEnd: end})
	return true
}

func allEqual(v *[8]uint64) bool {
	first := v[0]
	return (v[1]^first)|(v[2]^first)|(v[3]^first)|(v[4]^first)|(v[5]^first)|(v[6]^first)|(v[7]^first) == 0
}

// lookUp is add for many cells, with the usual case of a first probe that hits inlined.
func (d *dictionary) lookUp(indices []uint32, cells []uint64) {
	slots := d.slots
	values := d.values
	shift := d.shift & 63
	indices = indices[:len(cells)]
	for i, cell := range cells {
		index := slots[cell*hashMultiplier>>shift] - 1
		if uint(index) >= uint(len(values)) || values[index] != cell {
			index = d.add(cell)
			slots = d.slots
			values = d.values
			shift = d.shift & 63
		}
		indices[i] = index
	}
}

// add returns a cell's index, which is new if the cell is.
func (d *dictionary) add(cell uint64) uint32 {
	slot := d.find(cell)
	if *slot != 0 {
		return *slot - 1
	}
	d.values = append(d.values, cell)
	*slot = uint32(len(d.values))
	if len(d.values)*slotsPerValue > len(d.slots) {
		d.rehash(bits.Len(uint(len(d.slots))) + 1)
	}
	return uint32(len(d.values) - 1)
}

func (d *dictionary) find(cell uint64) *uint32 {
	for at := cell * hashMultiplier >> (d.shift & 63); ; at = (at + 1) & uint64(len(d.slots)-1) {
		if slot := &d.slots[at]; *slot == 0 || d.values[*slot-1] == cell {
			return slot
		}
	}
}

func (d *dictionary) rehash(slotBits int) {
	d.slots = data.Resize(d.slots, 1<<slotBits)
	d.shift = uint(64 - slotBits)
	clear(d.slots)
	for i, cell := range d.values {
		*d.find(cell) = uint32(i + 1)
	}
}

func (d *dictionary) indexBits() int { return max(bits.Len(uint(len(d.values)-1)), 1) }

// appendIndices appends the values of an RLE_DICTIONARY page.
func (d *dictionary) appendIndices(dst []byte) []byte {
	width := d.indexBits()
	dst = append(dst, byte(width))
	start := 0
	for _, run := range d.runs {
		if run.packedEnd > start {
			dst = appendPacked(dst, d.indices[start:run.packedEnd], width)
		}
		start = run.packedEnd
		if run.repeats > 0 {
			dst = appendRepeat(dst, run.repeats, run.index, width)
		}
	}
	return dst
}
