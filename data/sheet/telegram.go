package sheet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file reads what a smart meter sends on its P1 port, as the DSMR 4 and 5 and the Belgian eMUCS describe it.

// telegramLine is the first register of import, which every telegram has. A logger may put its own stamp before it.
var telegramLine = regexp.MustCompile(`1-0:1\.8\.1\(\d+\.\d+\*kWh\)\r?\n`)

// telegramHeader has the columns of a sheet of telegrams. Those of electricity are named by their OBIS code.
var telegramHeader = []string{"time", "gas time", "gas", "1.8.1", "1.8.2", "2.8.1", "2.8.2", "1.7.0", "2.7.0"}

const (
	telegramTime = iota
	telegramGasTime
	telegramGas
)

// telegramReader makes a row of each telegram.
type telegramReader struct {
	*Sheet
	rows  [][]string
	lines []int
	// row is the telegram in hand, which began at a line. It is nil between two.
	row  []string
	line int
	// checksum is of the telegram so far, and otherDevices has the channels that it says are no gas meter.
	checksum     uint16
	otherDevices []string
	// whole counts the telegrams that gave a row.
	whole       int
	lastGasTime string
}

// telegramSheet leaves out the telegrams that are cut off or fail their checksum, and lists them as Damaged.
func telegramSheet(in io.Reader) *Sheet {
	r := &telegramReader{Sheet: &Sheet{Typed: true}, rows: [][]string{telegramHeader}, lines: []int{0}}
	r.Batches = func(yield func(Batch, error) bool) {
		const batchRows = 4096
		lines := bufio.NewScanner(in)
		for line := 1; lines.Scan(); line++ {
			if err := r.addLine(line, strings.Trim(lines.Text(), "\x00 ")); err != nil {
				yield(nil, fmt.Errorf("line %d: %w", line, err))
				return
			}
			if len(r.rows) == batchRows && !yield(r.takeBatch(), nil) {
				return
			}
		}
		r.dropUnfinished()
		if r.whole == 0 && lines.Err() == nil {
			yield(nil, errors.New("each of its P1 telegrams is cut off or fails its checksum; "+
				"log them exactly as the meter sends them"))
			return
		}
		yield(r.takeBatch(), lines.Err())
	}
	return r.Sheet
}

func (r *telegramReader) takeBatch() Batch {
	rows := r.rows
	lines := r.lines
	r.rows = nil
	r.lines = nil
	return func(visit func(int, []string) error) error {
		for i, row := range rows {
			if err := visit(lines[i], row); err != nil {
				return err
			}
		}
		return nil
	}
}

func (r *telegramReader) dropUnfinished() {
	if r.row != nil {
		r.Damaged = append(r.Damaged, r.line)
	}
	r.row = nil
}

func (r *telegramReader) addLine(line int, text string) error {
	if strings.HasPrefix(text, "/") {
		r.dropUnfinished()
		r.row = make([]string, len(telegramHeader))
		r.line = line
		r.checksum = 0
		r.otherDevices = nil
	}
	written, isEnd := strings.CutPrefix(text, "!")
	switch {
	case r.row == nil:
		return nil
	case !isEnd:
		// The meter ends its lines so, whatever a logger has made of that.
		r.checksum = crc16(crc16(r.checksum, text), "\r\n")
		r.addObject(text)
		return nil
	case !checksumFits(written, crc16(r.checksum, "!")):
		r.dropUnfinished()
		return nil
	case r.row[telegramTime] == "":
		return errors.New("the telegram has no time, as those before DSMR 4 do not; export the logger's table instead")
	}
	// A gas meter reports every five minutes or every hour, and the telegrams in between repeat that.
	if r.row[telegramGasTime] == r.lastGasTime {
		r.row[telegramGasTime] = ""
		r.row[telegramGas] = ""
	} else {
		r.lastGasTime = r.row[telegramGasTime]
	}
	r.rows = append(r.rows, r.row)
	r.lines = append(r.lines, r.line)
	r.row = nil
	r.whole++
	return nil
}

// checksumFits takes none, and zeros, for a checksum that was not computed.
func checksumFits(written string, computed uint16) bool {
	given, err := strconv.ParseUint(written, 16, 16)
	return written == "" || err == nil && (given == 0 || uint16(given) == computed)
}

// addObject takes a line such as 1-0:1.8.1(003432.827*kWh) or 0-1:24.2.1(190324150000W)(01234.567*m3).
func (r *telegramReader) addObject(text string) {
	name, rest, _ := strings.Cut(text, "(")
	channel, code, _ := strings.Cut(name, ":")
	first, second, _ := strings.Cut(strings.TrimSuffix(rest, ")"), ")(")
	const gasDevice = "3"
	switch column := slices.Index(telegramHeader, code); {
	case name == "0-0:1.0.0":
		r.row[telegramTime] = telegramMoment(first)
	case channel == "1-0" && column > telegramGas:
		r.row[column] = telegramNumber(first)
	case code == "24.1.0" && strings.TrimLeft(first, "0") != gasDevice:
		r.otherDevices = append(r.otherDevices, channel)
	case strings.HasPrefix(code, "24.2.") && strings.HasSuffix(second, "*m3") && !slices.Contains(r.otherDevices, channel):
		r.row[telegramGasTime] = telegramMoment(first)
		r.row[telegramGas] = telegramNumber(second)
	}
}

func telegramNumber(text string) string {
	number, _, _ := strings.Cut(text, "*")
	return Number(number)
}

// telegramMoment respells 190324150519W, in which W is winter time and S summer time.
// It is empty for what a meter writes for a device that has not reported yet.
func telegramMoment(text string) string {
	if len(text) != len("YYMMDDhhmmssX") || text[2:4] < "01" || text[2:4] > "12" {
		return ""
	}
	offset := "+01:00"
	if text[12] == 'S' {
		offset = "+02:00"
	}
	date := "20" + text[:2] + "-" + text[2:4] + "-" + text[4:6]
	return date + " " + text[6:8] + ":" + text[8:10] + ":" + text[10:12] + offset
}

// crcTable is for CRC-16/ARC, the polynomial x¹⁶+x¹⁵+x²+1 with the lowest bit first.
var crcTable = func() (table [256]uint16) {
	const reversedPolynomial = 0xA001
	for i := range table {
		crc := uint16(i)
		for range 8 {
			crc = crc>>1 ^ reversedPolynomial*(crc&1)
		}
		table[i] = crc
	}
	return table
}()

func crc16(crc uint16, text string) uint16 {
	for i := range len(text) {
		crc = crc>>8 ^ crcTable[byte(crc)^text[i]]
	}
	return crc
}
