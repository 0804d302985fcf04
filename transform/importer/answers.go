package importer

import (
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// Question is the error of an import that stops because the files can be read in more than one way.
// [Answers.Answer] settles it.
type Question struct {
	// Flag is the name of the command's flag that takes the answer.
	Flag string
	// Doubt says what cannot be told, and Answers what the flag takes.
	Doubt, Answers string
	// KnownHome is the name of the home that the files may be of, if that is the doubt.
	KnownHome string
}

func (q *Question) Error() string { return fmt.Sprintf("%s; give --%s %s", q.Doubt, q.Flag, q.Answers) }

// The flags that [Answers.Answer] takes.
const (
	HomeFlag       = "home"
	ProjectFlag    = "supplier-project"
	SupplierFlag   = "supplier"
	OnConflictFlag = "on-conflict"
	DateOrderFlag  = "date-order"
	LowTariffFlag  = "low-tariff"
)

// Answers is what the user says about one delivery, where its files do not tell. Each may be empty.
type Answers struct {
	// Supplier, Project and Home take the place of what the imports say.
	Supplier, Project, Home string
	OnConflict              Policy
	// OnConflictOf overrules that for some homes, by their number or else by their supplier's id.
	OnConflictOf map[string]Policy
	// DateOrder is that of dates which do not show theirs.
	DateOrder ingest.DateOrder
	// LowTariff is the register, "1" or "2", of the low tariff in an export that only numbers its registers.
	LowTariff string
}

// Answer sets what a flag stands for, and refuses a text that the flag does not take.
func (a *Answers) Answer(flag, text string) error {
	switch flag {
	case HomeFlag:
		a.Home = text
	case ProjectFlag:
		a.Project = text
	case SupplierFlag:
		a.Supplier = text
	case OnConflictFlag:
		return a.answerConflicts(text)
	case DateOrderFlag:
		return a.DateOrder.UnmarshalText([]byte(text))
	case LowTariffFlag:
		return data.OneOf(&a.LowTariff, []byte(text), register1, register2)
	default:
		return fmt.Errorf("an import has no flag --%s", flag)
	}
	return nil
}
