package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/source"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/check"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/pipeline"
)

var update = flag.Bool("update", false, "rewrite docs/flags.md")

func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	for _, below := range command.Commands() {
		if below.Runnable() && len(below.Example) > 0 {
			visit(below)
		}
		eachCommand(below, visit)
	}
}

func TestManualListsEveryFlag(t *testing.T) {
	page := "# Flags\n\nThis page is written from the commands by `go test ./cmd/etd -update`. [Commands](commands.md) explains them.\n"
	shared := &cobra.Command{}
	dataset := datasetFlags{}
	dataset.register(shared)
	table := func(flags *pflag.FlagSet, skip *pflag.FlagSet) (rows string) {
		flags.VisitAll(func(f *pflag.Flag) {
			if other := skip.Lookup(f.Name); f.Hidden || other != nil && other.Usage == f.Usage {
				return
			}
			value, usage := pflag.UnquoteUsage(f)
			if !slices.Contains([]string{"", "0", "false", "[]", "UTC"}, f.DefValue) {
				usage += " (default " + f.DefValue + ")"
			}
			rows += fmt.Sprintf("| `%s` | %s |\n", strings.TrimSpace("--"+f.Name+" "+value), strings.ReplaceAll(usage, "*", `\*`))
		})
		return map[bool]string{true: "\n| Flag | Meaning |\n|---|---|\n"}[rows != ""] + rows
	}
	page += "\n## Choosing a dataset\n" + table(shared.Flags(), &pflag.FlagSet{})
	eachCommand(rootCommand(), func(command *cobra.Command) {
		page += fmt.Sprintf("\n## %s\n\n`%s`: %s.", command.CommandPath(), strings.TrimSuffix(command.UseLine(), " [flags]"), strings.ToLower(command.Short[:1])+command.Short[1:])
		skip := &pflag.FlagSet{}
		if command.Flags().Lookup("review") != nil {
			page = page + " It takes the flags that [choose a dataset](#choosing-a-dataset)"
			skip = shared.Flags()
			joint := ", but not"
			skip.VisitAll(func(f *pflag.Flag) {
				if own := command.Flags().Lookup(f.Name); own == nil || own.Hidden {
					page = page + joint + " `--" + f.Name + "`"
					joint = " or"
				}
			})
			page += "."
		}
		page += "\n" + table(command.Flags(), skip)
		if !strings.Contains(readManual(t, "docs/commands.md")+readManual(t, "docs/runs.md"), "`"+command.CommandPath()) {
			t.Errorf("the list of commands lacks %s", command.CommandPath())
		}
	})
	if *update {
		writeFile(t, storetest.TestData("..", "docs", "flags.md"), page)
	}
	if readManual(t, "docs/flags.md") != page {
		t.Errorf("docs/flags.md differs; look it over after go test ./cmd/etd -update")
	}
}

func manualPages() []string {
	pages, _ := filepath.Glob(storetest.TestData("..", "docs", "*.md"))
	for i, path := range pages {
		pages[i] = "docs/" + filepath.Base(path)
	}
	return append(pages, "README.md", "CHANGELOG.md", "testdata/README.md")
}

func TestManualsLinksAndFlagsExist(t *testing.T) {
	flags := readManual(t, "docs/flags.md") + "`--help` `--version`"
	for _, page := range manualPages() {
		text := readManual(t, page)
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := map[bool]string{true: page, false: filepath.Join(filepath.Dir(page), link[1])}[link[1] == ""]
			anchors := regexp.MustCompile("[^a-z0-9 \n#-]").ReplaceAllString(strings.ToLower(readManual(t, target)), "")
			if link[2] != "" && !strings.Contains(strings.ReplaceAll(anchors, " ", "-"), "#-"+link[2]+"\n") {
				t.Errorf("%s links to %s, which has no such heading", page, link[0])
			}
		}
		for _, name := range regexp.MustCompile("[ `](--[a-z][a-z0-9-]+)").FindAllStringSubmatch(text, -1) {
			if !regexp.MustCompile("`" + name[1] + "[ `]").MatchString(flags) {
				t.Errorf("%s names the flag %s, which no command has", page, name[1])
			}
		}
	}
}

func classesOf[K any](t *testing.T) (names []string, types []reflect.Type) {
	for _, class := range component.Classes[K]() {
		spec, err := component.New[K](class)
		storetest.Must(t, err)
		// The manual says once that these have two more forms.
		names = append(names, strings.NewReplacer("CheckFail", "CheckValid", "CheckWarn", "CheckValid").Replace(class))
		types = append(types, reflect.TypeOf(spec.Value))
	}
	return names, types
}

func TestManualHasEveryKeyAndClassOfThePipelineFile(t *testing.T) {
	var manual string
	for _, page := range []string{"pipeline-file", "import", "runs", "features", "sources"} {
		manual += readManual(t, "docs/"+page+".md")
	}
	var words []string
	types := []reflect.Type{reflect.TypeFor[pipeline.File]()}
	seen := map[reflect.Type]bool{}
	for _, kind := range []func(*testing.T) ([]string, []reflect.Type){
		classesOf[sheet.Reader], classesOf[ingest.Converter], classesOf[check.Checker], classesOf[check.Handler],
		classesOf[source.Source], classesOf[features.Transformer], classesOf[features.Validator],
	} {
		names, more := kind(t)
		words = append(words, names...)
		types = append(types, more...)
	}
	for ; len(types) > 0; types = types[1:] {
		switch of := types[0]; {
		case seen[of]:
		case of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice || of.Kind() == reflect.Map:
			types = append(types, of.Elem())
		case of.Kind() == reflect.Struct:
			seen[of] = true
			for field := range of.Fields() {
				if tag, has := field.Tag.Lookup("yaml"); has && tag != "-" {
					name, _, _ := strings.Cut(tag, ",")
					words = append(words, name)
					types = append(types, field.Type)
				}
			}
		}
	}
	for _, word := range words {
		if word != "" && !regexp.MustCompile("`"+word+"[`:]|## .*"+word+"|[{ ]"+word+": ").MatchString(manual) {
			t.Errorf("the manual lacks %s", word)
		}
	}
	if len(words) < 200 {
		t.Errorf("only %d words were checked", len(words))
	}
}

// TestTheTour runs each of its commands, and finds the lines that the page shows below it in the output.
func TestTheTour(t *testing.T) {
	storetest.Long(t)
	tour := readManual(t, "docs/tour.md")
	ran := 0
	t.Chdir(t.TempDir())
	for _, block := range regexp.MustCompile("(?s)(?:`([a-z.]+)`:\n\n)?```(\\w+)\n(.*?)```").FindAllStringSubmatch(tour, -1) {
		if block[2] != "console" {
			writeFile(t, block[1], block[3])
			continue
		}
		for _, step := range strings.Split(block[3], "$ ")[1:] {
			lines := strings.Split(strings.TrimSpace(step), "\n")
			if folder, isMove := strings.CutPrefix(lines[0], "cd "); isMove {
				storetest.Must(t, os.Chdir(folder)) //nolint:usetesting // The first Chdir undoes it.
				continue
			}
			for i, line := range lines {
				lines[i] = strings.Join(strings.Fields(strings.Trim(line, "…")), " ")
			}
			says(t, 0, strings.TrimPrefix(lines[0], "etd "), lines[1:]...)
			ran++
		}
	}
	if ran < 10 {
		t.Errorf("the tour has only %d commands", ran)
	}
}
