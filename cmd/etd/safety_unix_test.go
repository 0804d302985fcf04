//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/gofrs/flock"

	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestLinksDoNotGetAroundTheGuard(t *testing.T) {
	twoDeliveries(t, "environments: {trial: {}}")
	writeFile(t, "decisions.txt", "include 1\n")
	says(t, 0, "run --env trial")
	says(t, 0, "run")
	storetest.Must(t, os.Mkdir("weather", 0o777))
	writeFile(t, "weather/knmi.txt", "# STN,YYYYMMDD,HH,T\n")
	for i, target := range []string{
		"pipeline.yaml",
		"decisions.txt",
		"weather/knmi.txt",
		"mapped/household_1_table.parquet",
		"aggregate-trial/project_24h.parquet",
	} {
		for kind, link := range map[string]func(string, string) error{"soft": os.Symlink, "hard": os.Link} {
			name := fmt.Sprintf("%s%d.parquet", kind, i)
			storetest.Must(t, link(target, name))
			says(t, 2, "summary --overwrite --out "+name, "belongs to the dataset")
		}
	}
	storetest.Must(t, os.Symlink("mapped/new.csv", "dangling.csv"))
	storetest.Must(t, os.Symlink("mapped/.etd", "side"))
	says(t, 2, "summary --out dangling.csv", "belongs to the dataset")
	says(t, 2, "summary --out side/../new.csv", "belongs to the dataset")
}

func TestAReplacedFileKeepsItsModeAndLink(t *testing.T) {
	twoDeliveries(t, "")
	says(t, 0, "run")
	says(t, 0, "summary --out out.csv")
	for path, command := range map[string]string{
		"out.csv":                       "export --table project_24h --out out.csv",
		"pipeline.yaml":                 "runs promote 1 --env production",
		"aggregate/project_24h.parquet": "run --bins floor",
	} {
		for _, mode := range []fs.FileMode{0o600, 0o664, 0o400} {
			storetest.Must(t, os.Chmod(path, mode))
			says(t, 0, "run --force --bins exact")
			target := filepath.Join(t.TempDir(), filepath.Base(path))
			storetest.Must(t, os.Rename(path, target))
			storetest.Must(t, os.Symlink(target, path))
			old, err := os.Stat(target)
			storetest.Must(t, err)
			says(t, 0, command)
			info, err := os.Stat(target)
			storetest.Must(t, err)
			if link, _ := os.Readlink(path); link != target || info.Mode() != mode || os.SameFile(old, info) {
				t.Errorf("%s leads to %q with mode %v, want a new file with %v", path, link, info.Mode(), mode)
			}
			storetest.Must(t, os.Rename(target, path))
		}
	}
}

func TestAnExportClearsUpAfterKilledOnes(t *testing.T) {
	twoDeliveries(t, "")
	kept := []string{"busy.csv.etd-1.tmp", "busy.csv.etd-1.tmp.lock", "mine.2.tmp"}
	abandoned := []string{"out.csv.3.tmp", "x.parquet.etd-4.tmp", "x.parquet.etd-4.tmp.footer", "x.parquet.etd-4.tmp.lock"}
	for _, name := range slices.Concat(kept, abandoned) {
		writeFile(t, name, "")
	}
	busy := flock.New(kept[1])
	storetest.Must(t, busy.Lock())
	defer busy.Close()
	says(t, 0, "export --table mapped --out out.csv")
	if left, _ := filepath.Glob("*.tmp*"); !slices.Equal(left, kept) {
		t.Errorf("left %v, want %v", left, kept)
	}
}

func TestAHangUpLeavesARecord(t *testing.T) {
	enterCase(t, "edges")
	command := exec.CommandContext(t.Context(), os.Args[0], "run", "--backtest")
	command.Env = append(os.Environ(), asCommand+"=1")
	progress, err := command.StderrPipe()
	storetest.Must(t, err)
	storetest.Must(t, command.Start())
	_, err = bufio.NewReader(progress).ReadString('\n')
	storetest.Must(t, err)
	storetest.Must(t, progress.Close())
	for range 1000 {
		_ = command.Process.Signal(syscall.SIGHUP)
	}
	_ = command.Wait() // cancelled, unless it was very quick
	says(t, 0, "runs show 1", "outcome")
}
