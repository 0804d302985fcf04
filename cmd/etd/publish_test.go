package main

import (
	"strings"
	"testing"
)

func TestPublish(t *testing.T) {
	smallDemo(t)
	says(t, 0, "publish --out empty", "No project has 10 homes")
	stdout := says(t, 0, "publish --out public --min-homes 4", "2 projects with 8 homes", "fewer than 4 homes")
	if strings.Contains(stdout, "personal data") {
		t.Errorf("means are called personal data: %s", stdout)
	}
	says(t, 0, "publish --out homes --household-tables", "remain personal data")

	status := says(t, 0, "status", "fingerprint: ")
	_, fingerprint, _ := strings.Cut(status, "fingerprint: ")
	fingerprint, _, _ = strings.Cut(fingerprint, "\n")
	wantText(t, readText(t, "public/README.md"), "fingerprint: "+fingerprint)

	for line, code := range map[string]int{
		"--out public": 1, "--out mapped/public": 2, "--out new --min-homes 0": 2, "--out new --index-columns Bouwjaar": 2,
		"--out new --method etd": 1,
	} {
		etd(t, code, strings.Fields("publish "+line)...)
	}
}
