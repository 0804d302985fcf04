package storetest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Telegrams makes those of a Dutch meter in winter, some time apart. Its use follows from the seed, and so does its id.
func Telegrams(seed uint64, first time.Time, apart time.Duration, count int) (telegrams []string) {
	random := rand.New(rand.NewPCG(seed, 0))
	stamp := func(at time.Time) string { return at.UTC().Add(time.Hour).Format("060102150405") + "W" }
	const gasStep = 5 * time.Minute
	const gasLate = 47 * time.Second // a gas meter keeps its own time
	wh := 1_000_000
	litres := 500_000
	var gasTime time.Time
	for i := range count {
		at := first.Add(time.Duration(i) * apart)
		wh += random.IntN(1 + int(apart.Seconds()))
		if due := at.Add(-gasLate).Truncate(gasStep).Add(gasLate); due.After(gasTime) {
			gasTime = due
			litres += random.IntN(50)
		}
		text := strings.Join([]string{
			`/TST5\2METER`, "", "1-3:0.2.8(50)",
			"0-0:1.0.0(" + stamp(at) + ")",
			fmt.Sprintf("0-0:96.1.1(4530%08d)", seed),
			"1-0:1.8.1(002000.000*kWh)",
			fmt.Sprintf("1-0:1.8.2(%06d.%03d*kWh)", wh/1000, wh%1000),
			"1-0:2.8.1(000010.000*kWh)", "1-0:2.8.2(000020.000*kWh)", "0-1:24.1.0(003)",
			fmt.Sprintf("0-1:24.2.1(%s)(%05d.%03d*m3)", stamp(gasTime), litres/1000, litres%1000),
			"!",
		}, "\r\n")
		telegrams = append(telegrams, fmt.Sprintf("%s%04X\r\n", text, checksumByBits(text)))
	}
	return telegrams
}

// checksumByBits is CRC-16/ARC as its definition has it.
func checksumByBits(text string) (crc uint16) {
	for _, b := range []byte(text) {
		for bit := range 8 {
			isOdd := (crc^uint16(b>>bit))&1 == 1
			crc >>= 1
			if isOdd {
				crc ^= 0xA001
			}
		}
	}
	return crc
}
