package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestFlagsWithOneNameAreOneFlag(t *testing.T) {
	type meaning struct{ kind, usage, usual string }
	first := map[string]meaning{}
	for _, command := range allCommands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			own := meaning{kind: flag.Value.Type(), usage: flag.Usage, usual: flag.DefValue}
			if flag.Name == "seed" {
				own.usual = "" // another default would change the demo's data, or the backtest's scores
			}
			if flag.Name == "out" && command.Name() == "publish" || flag.Name == "by" && command.Name() == "backtest" {
				return // the same idea, but for a folder, and for keys of its own
			}
			other, seen := first[flag.Name]
			if !seen {
				first[flag.Name] = own
			} else if own != other {
				t.Errorf("--%s of %s is %+v, and elsewhere %+v", flag.Name, command.CommandPath(), own, other)
			}
		})
	}
}

func TestFlagsThatBelongTogetherComeTogether(t *testing.T) {
	groups := [][]string{{"out", "overwrite"}, {"from", "to"}, {"project", "household", "where"}, {"theme", "ascii"}}
	for _, command := range allCommands() {
		shown := map[string]bool{}
		command.Flags().VisitAll(func(flag *pflag.Flag) { shown[flag.Name] = !flag.Hidden })
		for _, group := range groups {
			if group[0] == "out" && command.Name() == "publish" {
				continue // it never replaces anything
			}
			if slices.ContainsFunc(group, func(name string) bool { return shown[name] != shown[group[0]] }) {
				t.Errorf("%s has only some of %v", command.CommandPath(), group)
			}
		}
	}
}

// olderSpellings lists the flags that a command takes, and that its help does not show.
func olderSpellings(command *cobra.Command) (names []string) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		names = append(names, flag.Annotations[olderName]...)
		if flag.Hidden {
			names = append(names, flag.Name)
		}
	})
	return names
}

func TestOlderSpellingsAreInTheManualAndNotInTheHelp(t *testing.T) {
	_, listed, _ := strings.Cut(readManual(t, "docs/commands.md"), "## Older spellings")
	for _, command := range allCommands() {
		for _, name := range olderSpellings(command) {
			if !strings.Contains(listed, "| `--"+name+"` |") {
				t.Errorf("the manual lacks --%s of %s", name, command.CommandPath())
			}
			help := command.Long + command.Example + command.Flags().FlagUsages()
			if strings.Contains(help, "--"+name+" ") {
				t.Errorf("the help of %s has --%s", command.CommandPath(), name)
			}
		}
	}
}

func TestOlderSpellingsKeepTheirMeaning(t *testing.T) {
	smallDemo(t)
	writeFile(t, "hours.yaml", "sources: [{class: CalendarSource, params: {country: NL, hour: true}}]\n")
	const hours = "features hours.yaml --out - "
	for older, current := range map[string]string{
		"summary --household 1 --columns Gasgebruik":    "summary --household 1 --meters Gasgebruik",
		"analyse extremes --days 3":                     "analyse extremes --mean-days 3",
		"backtest --rounds 1 --variable import --out -": "backtest --rounds 1 --variables import --out -",
		hours + "--start 2023-01-01 --end 2023-01-02":   hours + "--from 2023-01-01 --to 2023-01-02",
		// An end with a time of day is not included.
		hours + "--start 2023-01-01 --end 2023-01-01T03:00": hours + "--from 2023-01-01 --to 2023-01-01T02:00",
	} {
		if got := says(t, 0, older); got != says(t, 0, current) {
			t.Errorf("%s does not give what %s does:\n%s", older, current, got)
		}
	}
	says(t, 2, hours+"--from 2023-01-01 --to 2023-01-01 --end 2023-01-01", "not both")
	says(t, 2, hours+"--from 2023-01-01", `"to" not set`)
	says(t, 2, "run --stages resample --columns Gasgebruik", "--meters has no effect")

	twoDeliveries(t, "")
	storetest.Must(t, os.RemoveAll("mapped"))
	says(t, 0, "import anna.csv --project north")
	says(t, 0, "import bert.csv --supplier-project north")
	says(t, 0, "summary --where ProjectIdLeverancier==north --project 1 --json", `"homes": 2`)
}

func TestLengthsHaveOneGrammar(t *testing.T) {
	smallDemo(t)
	says(t, 0, "run --intervals 1h,1d --aggregate hourly", "wrote 13 files")
	if says(t, 0, "analyse peaks --step 1h") != says(t, 0, "analyse peaks --step 60min") {
		t.Error("an hour is not 60 minutes")
	}
}

func TestStatusAndVerifyGiveJSON(t *testing.T) {
	enterCase(t, "reference")
	says(t, 0, "status --json", `"up_to_date": false`, `"stage": "combine", "state": "not run" }`, `"reasons": []`)
	says(t, 0, "run --method etd")
	says(t, 0, "status --json", `"up_to_date": true`, `"written": "`, `"remembered": [ "method" ]`)
	says(t, 0, "verify --json", `{ "files": 19, "homes": 8, "problems": [] }`)
	storetest.Must(t, os.Remove("aggregate/project_6h.parquet"))
	says(t, 1, "verify --json", `"problems": [ "`, "project_6h.parquet")
}

func TestACopyHasTheSameFingerprint(t *testing.T) {
	enterCase(t, "reference")
	line := regexp.MustCompile(`fingerprint: ([0-9a-f]{64})\n`)
	before := line.FindStringSubmatch(says(t, 0, "status"))
	if before == nil {
		t.Fatal("the status has no fingerprint")
	}
	says(t, 0, "run")
	storetest.Must(t, os.CopyFS("copy/mapped", os.DirFS("mapped")))
	storetest.Must(t, os.CopyFS("copy/aggregate", os.DirFS("aggregate")))
	says(t, 0, "status copy --json", `"up_to_date": true`, `"fingerprint": "`+before[1], `"projects": { "1": "`)
}

func TestAFlagTakesOneValue(t *testing.T) {
	twoDeliveries(t, "")
	for _, line := range []string{
		"run --method etd --method analog", "run --workers 1 --workers 2", "analyse peaks --unit kW --unit kWh",
		"export --table mapped --out a.csv --out b.csv", "import anna.csv --clock UTC+1 --clock UTC+2",
		"import anna.csv --on-conflict keep --on-conflict replace",
		"runs promote 1 --env a --env b",
		"weather fetch --weather a --weather b",
	} {
		says(t, 2, line, "it takes one value")
	}
	says(t, 0, "run --method etd --method etd --intervals 6h --intervals 24h")
	says(t, 0, "run --limit Gasgebruik=2 --limit Zon-opwekTotaal=3")
}

func FuzzLimit(f *testing.F) {
	for _, seed := range []string{"Gasgebruik=2.5", "zonopwektotaal = 1e3", "Gasgebruik=NaN", "Gasgebruik=1,5", "="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		limits, _ := parseLimits([]string{text})
		for meter, limit := range limits {
			if !data.IsFinite(limit) || limit <= 0 {
				t.Errorf("%q gives %v a limit of %v", text, meter, limit)
			}
		}
	})
}
