// Package audit answers what the pipeline did to a dataset, and why.
//
// [Open] gives an [Audit]. From there, [Audit.Summary] and [Audit.Triage] say which homes are worst,
// [Audit.Findings] what is wrong with their meters,
// [Audit.Gaps] and [Audit.CoverageOf] where values were imputed, and a [View] how one value came about.
//
// It reads a run's outputs where they are up to date. Otherwise it previews the run in memory.
// It changes nothing in the dataset, and is safe for concurrent use.
package audit

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/manifest"
)

// The sizes of an audit's caches.
const (
	previewBytes  = 32 << 20 // about 35 averages of a year, and the projects' footers
	coverageBytes = 16 << 20 // all meters of a few hundred homes
	// qualityBytes is about what one home's measures take, and mostHomesAtOnce how many of those are kept.
	qualityBytes    = 32 << 10
	mostHomesAtOnce = 5000
)

// floatBytes is the size of one value, for telling a cache how much it holds.
const floatBytes = 8

// Audit is a dataset as it was when it was opened.
type Audit struct {
	*query.Dataset
	// Options are resolved: they say what a run would do now.
	Options transform.Options
	// Status says which outputs are up to date.
	Status transform.Status
	// Households are in order of project and id, and include those that are left out.
	Households []data.Household
	// ProjectIDs lists their projects in order.
	ProjectIDs []int64
	// Synthetic reports whether the index says that the data was made up.
	Synthetic bool

	opened   time.Time
	byID     map[int64]data.Household
	included map[int64][]data.Household // per project

	coverages *cache.Cache
	previews  *cache.Cache
	lastFill  *lastFill

	// stored is what the last run found, and found is the findings as they are now, once they are known.
	stored   func() engine.Found
	found    atomic.Pointer[found]
	finding  sync.Mutex
	sketches *cache.Cache

	// filled is the output that has the last run's imputation.
	filled data.Table
	// measured is what the last run measured, and quality has the homes that were read from that or assessed.
	measured *engine.Qualities
	quality  *cache.Cache
}

// Open reads the index and what the last run recorded, but no series.
func Open(options transform.Options) (*Audit, error) {
	for {
		// If another process commits a run meanwhile, this would be a mix of two.
		before := manifest.LastRun(options.Folders)
		a, err := open(options)
		if manifest.LastRun(options.Folders) == before {
			return a, err
		}
	}
}

func open(options transform.Options) (*Audit, error) {
	options, err := options.Resolve()
	if err != nil {
		return nil, err
	}
	dataset, status, err := transform.OpenAndSkim(options)
	if err != nil {
		return nil, err
	}
	homes, err := dataset.Households()
	if err != nil {
		return nil, err
	}

	a := &Audit{
		Dataset:    dataset,
		Options:    options,
		Status:     status,
		Households: homes,
		Synthetic:  len(homes) > 0 && strings.HasPrefix(homes[0].Metadata[data.Supplier], "Synthetic"),
		opened:     time.Now(),
		byID:       make(map[int64]data.Household, len(homes)),
		included:   map[int64][]data.Household{},
		coverages:  cache.New(coverageBytes),
		previews:   cache.New(previewBytes),
		lastFill:   &lastFill{},
		sketches:   cache.New(sketchBytes),
		filled:     filledTable(dataset, status),
		measured:   engine.FindQualities(options.Folders, status.Runs[data.Imputed]),
		quality:    cache.New(qualityBytes * homesToKeep(homes)),
	}
	for _, h := range homes {
		a.byID[h.ID] = h
		a.ProjectIDs = append(a.ProjectIDs, h.Project)
		if h.Status == data.Included {
			a.included[h.Project] = append(a.included[h.Project], h)
		}
	}
	a.ProjectIDs = slices.Compact(a.ProjectIDs)
	a.stored = sync.OnceValue(func() engine.Found {
		return engine.ReadFound(a.Folders, status.Runs[data.Default], a.Clock)
	})
	if !a.IsLarge() {
		a.readMeasured(a.ProjectIDs...)
		a.takeStoredFindings()
	}
	return a, nil
}

// homesToKeep is all homes or, of a large dataset, those of a few projects.
func homesToKeep(homes []data.Household) int {
	const projectsAtOnce = 4
	if len(homes) <= mostHomesAtOnce {
		return 2 * len(homes) // with room for the cache's own needs
	}
	sizes := map[int64]int{}
	for _, h := range homes {
		sizes[h.Project]++
	}
	return projectsAtOnce * slices.Max(slices.Collect(maps.Values(sizes)))
}

// filledTable allows for a run that left out the imputed table, since the calculated one has all its columns.
func filledTable(dataset *query.Dataset, status transform.Status) data.Table {
	isOfOneRun := status.Runs[data.Imputed] > 0 && status.Runs[data.Imputed] == status.Runs[data.Calculated]
	if isOfOneRun && !dataset.Has(data.Imputed) && dataset.Has(data.Calculated) {
		return data.Calculated
	}
	return data.Imputed
}

// IsLarge reports a dataset whose homes are too many to hold the [Triage] of all at once.
func (a *Audit) IsLarge() bool { return len(a.Households) > mostHomesAtOnce }

// HomesOf returns all homes of a project. They are shared, and must not be changed.
func (a *Audit) HomesOf(project int64) []data.Household {
	from := sort.Search(len(a.Households), func(i int) bool { return a.Households[i].Project >= project })
	to := sort.Search(len(a.Households), func(i int) bool { return a.Households[i].Project > project })
	return a.Households[from:to]
}

// Household finds a home by its id.
func (a *Audit) Household(id int64) (data.Household, bool) {
	h, found := a.byID[id]
	return h, found
}

// Included returns the homes of a project that runs use. They are shared, and must not be changed.
func (a *Audit) Included(project int64) []data.Household { return a.included[project] }

// previewsHome reports whether a home's imputation is worked out in memory,
// because the outputs lack it or are out of date for its project.
func (a *Audit) previewsHome(id int64) bool {
	return a.Index != nil && !a.Has(a.filled) || !a.wasRun(a.byID[id])
}

// wasRun reports whether what the last run made of a home still holds, be it written to a table or not.
func (a *Audit) wasRun(h data.Household) bool {
	if a.Index == nil {
		return true
	}
	isStale := a.Status.AllChanged || a.Status.ChangedProjects[h.Project]
	isImputed := a.Has(a.filled) || a.Status.Runs[data.Imputed] > 0
	return h.Status == data.Included && isImputed && !isStale
}

func (a *Audit) previewsProject(project int64) bool {
	homes := a.included[project]
	return len(homes) > 0 && a.previewsHome(homes[0].ID) // they all fare alike
}

// KeepLittle has the audit cache about one home, for when it is open beside another. It must come before any other use.
func (a *Audit) KeepLittle() {
	const homeBytes = 12 << 20 // the derived columns of a year
	a.Cache = cache.New(homeBytes)
}

// WallClock tells the dataset's stamps in the zone that screens and analyses show.
func (a *Audit) WallClock() data.WallClock { return data.NewWallClock(a.Clock, a.Options.Zone) }
