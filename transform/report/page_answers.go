package report

import (
	"context"
	"errors"
	"html/template"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/carpet"
)

// passedOver are the analyses that mostly repeat other parts of the page. It has all the rest.
var passedOver = []string{"week-profile", "extremes", "simultaneity", "coincidence", "balance"}

// question has the analyses that answer it.
type question struct {
	Text    string
	Answers []answer
}

// answer is the result of an analysis.
type answer struct {
	Caption, Answer, RestsOn string
	Notes                    []string
	Image                    template.URL
	// Table may be nil.
	Table *pageTable
}

// asker runs analyses for a page.
type asker struct {
	ctx    context.Context
	audit  *audit.Audit
	cohort audit.Cohort
}

func (p *page) addAnswers(ctx context.Context, a *audit.Audit, cohort audit.Cohort) error {
	ask := asker{ctx: ctx, audit: a, cohort: cohort}
	if err := p.addCarpets(ask); err != nil {
		return err
	}
	for _, about := range analysis.All() {
		if slices.Contains(passedOver, about.Name) {
			continue
		}
		if err := p.addAnalysis(ask, about); err != nil {
			return err
		}
	}
	return nil
}

// addCarpets draws the import, and the PV and the heat pump of homes that have those.
func (p *page) addCarpets(ask asker) error {
	request := analysis.Request{Where: ask.cohort.Condition()}
	for i, variable := range []string{data.ImportTotal.String(), data.HeatPump.Diff(), data.Solar.CalculatedDiff()} {
		request.Variable = variable
		source, result, err := analysis.CarpetSource(ask.ctx, ask.audit, request, nil)
		if ask.isFatal(err) {
			return err
		}
		if err != nil {
			if i == 0 {
				p.addLacking("Carpet", ask.reasonOf(err))
			}
			continue
		}
		words := answer{Caption: result.Subject, RestsOn: result.RestsOn, Notes: ask.notesOf(result)}
		if err := p.addCarpet(carpet.Fold(source, source.DefaultSlot()), words); err != nil {
			return err
		}
	}
	return nil
}

func (p *page) addCarpet(daily *carpet.Carpet, words answer) error {
	image, err := renderCarpet(daily, nil, newSVG)
	words.Image = inline(image)
	p.Carpets = append(p.Carpets, words)
	return err
}

func (p *page) addAnalysis(ask asker, about analysis.Analysis) error {
	request := analysis.Request{Name: about.Name, Where: ask.cohort.Condition()}
	result, err := analysis.Run(ask.ctx, ask.audit, request, nil)
	if ask.isFatal(err) {
		return err
	}
	if err != nil {
		p.addLacking(about.Title, ask.reasonOf(err))
		return nil
	}
	var numbers *pageTable
	if table := result.Tables[0]; !table.IsCurve {
		numbers = pageTableOf(table.ResultTable)
	}
	return p.addResult(result, ask.notesOf(result), numbers)
}

// addResult puts an answer under its question. The table may be nil.
func (p *page) addResult(result *analysis.Result, notes []string, numbers *pageTable) error {
	words := answer{
		Caption: result.Caption,
		Answer:  result.Answer,
		RestsOn: result.RestsOn,
		Notes:   notes,
		Table:   numbers,
	}
	if figures := slices.DeleteFunc(slices.Clone(result.Figures), isEmpty); len(figures) > 0 {
		image, err := render(figures, nil, newSVG)
		if err != nil {
			return err
		}
		words.Image = inline(image)
	}
	about, err := analysis.Request{Name: result.Analysis}.Resolve()
	if err != nil {
		return err
	}
	at := slices.IndexFunc(p.Questions, func(q question) bool { return q.Text == about.Question })
	if at < 0 {
		at = len(p.Questions)
		p.Questions = append(p.Questions, question{Text: about.Question})
	}
	p.Questions[at].Answers = append(p.Questions[at].Answers, words)
	return nil
}

func isEmpty(figure analysis.Figure) bool { return !slices.ContainsFunc(figure.Lines, hasPoints) }

// addLacking puts those that lack for the same reason together.
func (p *page) addLacking(title, reason string) {
	if i := slices.IndexFunc(p.Lacking, func(f fact) bool { return f.Text == reason }); i >= 0 {
		p.Lacking[i].Name += ", " + title
		return
	}
	p.Lacking = append(p.Lacking, fact{Name: title, Text: reason})
}

func (ask asker) notesOf(result *analysis.Result) (notes []string) {
	for _, note := range result.Notes {
		note = ask.scrub(note)
		if what, cause, _ := strings.Cut(note, ": "); pathOrAddress.MatchString(cause) {
			note = what + ": " + failedSource
		}
		notes = append(notes, note)
	}
	return notes
}

// isFatal is false for an error that only says that these homes cannot give an answer.
func (ask asker) isFatal(err error) bool {
	return err != nil && (ask.ctx.Err() != nil || errors.Is(err, analysis.ErrOtherSettings))
}

func (ask asker) reasonOf(err error) string {
	if _, isOfFile := errors.AsType[*fs.PathError](err); isOfFile {
		return "a file that it needs cannot be read"
	}
	if errors.Is(err, analysis.ErrNoRates) {
		return "no rates are given; 'etd analyse bill' shows how"
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	// A source's file or address may lie anywhere, and have spaces in it.
	if reason := ask.scrub(firstLine); !pathOrAddress.MatchString(reason) {
		return reason
	}
	return failedSource
}

const failedSource = "a file or a service that it needs gave an error"

// pathOrAddress matches more than a unit with a slash does, such as EUR/MWh.
var pathOrAddress = regexp.MustCompile(`(^|[\s"'(])/|\\|/\S*[./]\S`)

// scrub takes the workspace's paths and the user's condition out of a text. They are nobody else's business.
func (ask asker) scrub(text string) string {
	folders := ask.audit.Folders
	for _, private := range []fact{
		{Name: "(the condition)", Text: strings.TrimSpace(ask.cohort.Where)},
		{Name: "(the review)", Text: ask.audit.Options.Review},
		{Name: "(the stations file)", Text: folders.Stations},
		{Name: "(the weather folder)", Text: folders.Weather},
		{Name: "(the mapped folder)", Text: folders.Mapped},
		{Name: "(the aggregate folder)", Text: folders.Aggregate},
		{Name: "(the workspace)", Text: filepath.Dir(folders.Aggregate) + string(filepath.Separator)},
	} {
		// A folder's usual name tells nothing, and is an ordinary word too.
		if !slices.Contains([]string{"", "weather", "mapped", "aggregate", "./", `.\`}, private.Text) {
			text = strings.NewReplacer("folder "+private.Text, "folder", private.Text, private.Name).Replace(text)
		}
	}
	return text
}
