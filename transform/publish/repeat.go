package publish

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
	"github.com/etd-explorer/etd/transform/pipeline"
)

const (
	// repeatFolder is a workspace that lacks only its mapped folder.
	repeatFolder = "repeat/"
	reviewFile   = "review.csv"

	recordFile   = "publication.json"
	recordFormat = 1
)

func (p *publication) writeRepeat() error {
	settings, err := p.pipelineFile()
	if err != nil {
		return err
	}
	if err := p.write(repeatFolder+"pipeline.yaml", settings); err != nil {
		return err
	}
	if err := p.write(repeatFolder+"decisions.txt", p.decisions()); err != nil {
		return err
	}
	if p.audit.Options.Review == "" {
		return nil
	}
	review := export.NewResultTable("review", data.HouseholdID, data.ProjectID, data.Include)
	for _, h := range p.audit.Households {
		review.Add(h.ID, query.Attribute(h, data.ProjectID), query.Attribute(h, data.Include))
	}
	return review.Write(p.ctx, p.path(repeatFolder+reviewFile), nil)
}

// pipelineFile has the settings that decide what the outputs hold, wherever the run got them from.
func (p *publication) pipelineFile() ([]byte, error) {
	options := p.audit.Options
	file := pipeline.File{Clock: p.audit.Clock, Timezone: options.Zone}
	file.Run = pipeline.Run{Method: options.Method, Bins: options.Bins, Meters: options.Settings().Selection()}
	file.Limits = options.Limits
	if len(p.intervals) < len(data.Intervals()) {
		file.Run.Intervals = p.intervals
	}
	if options.Review != "" {
		file.Review = reviewFile
	}
	return yaml.Marshal(file)
}

// decisions has what the index does not say by itself, without the notes.
func (p *publication) decisions() []byte {
	text := []byte("# Who was included or left out by hand, and the corrections. A run makes its repairs itself.\n")
	index := filepath.Base(p.audit.Folders.IndexPath())
	for _, h := range p.audit.Households {
		switch {
		case h.DecidedIn == index && p.audit.Options.Review == "":
		case h.Status == data.Included:
			text = fmt.Appendf(text, "include %d\n", h.ID)
		case h.Status == data.LeftOut:
			text = fmt.Appendf(text, "%s %d\n", data.Exclude, h.ID)
		}
		for _, c := range h.Corrections {
			text = fmt.Appendln(text, c)
		}
	}
	return text
}

// record is publication.json.
type record struct {
	Format   int    `json:"format"`
	Version  string `json:"version"`
	Run      string `json:"run,omitempty"`
	MinHomes int    `json:"min_homes"`
	// Fingerprint and Projects are as 'etd status --json' gives them.
	Fingerprint string           `json:"fingerprint"`
	Projects    map[int64]string `json:"projects"`
	// Households has the fingerprint of each included home's table, and Files the SHA-256 of each file.
	Households map[int64]string  `json:"households"`
	Repairs    []string          `json:"repairs"`
	Files      map[string]string `json:"files"`
}

// runNumber is empty if it is not known. The run's id would have the user's name for its environment.
func (p *publication) runNumber() string {
	if run := p.audit.RunOf(data.Calculated); run != nil {
		return strconv.Itoa(run.Number)
	}
	return ""
}

func (p *publication) writeRecord() error {
	r := record{
		Format:      recordFormat,
		Version:     transform.Version(),
		Run:         p.runNumber(),
		MinHomes:    p.MinHomes,
		Fingerprint: p.status.Fingerprint,
		Projects:    p.status.Projects,
		Households:  p.status.Households,
		Repairs:     []string{},
		Files:       map[string]string{},
	}
	for _, h := range p.audit.Households {
		for _, c := range p.status.Applied[h.ID] {
			if c.IsRepair {
				r.Repairs = append(r.Repairs, c.String())
			}
		}
	}
	for _, name := range p.files {
		sum, err := fingerprint.OfFiles(filepath.Join(p.into, filepath.FromSlash(name)))
		if err != nil {
			return err
		}
		r.Files[name] = sum
	}
	content, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return p.write(recordFile, append(content, '\n'))
}
