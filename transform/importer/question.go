package importer

import (
	"fmt"

	"github.com/etd-explorer/etd/data"
)

// Question is an import that stops because the files can be read in more than one way. [Options.Answer] settles it.
type Question struct {
	// Flag is the name of the command's flag that takes the answer.
	Flag string
	// Doubt says what cannot be told, and Answers what the flag takes.
	Doubt, Answers string
}

// The flags that answer questions.
const (
	HomeFlag      = "home"
	SupplierFlag  = "supplier"
	DateOrderFlag = "date-order"
	LowTariffFlag = "low-tariff"
)

func (q *Question) Error() string { return fmt.Sprintf("%s; give --%s %s", q.Doubt, q.Flag, q.Answers) }

// Answer sets the option that a [Question] names.
func (o *Options) Answer(flag, text string) error {
	switch flag {
	case SupplierFlag:
		o.Supplier = text
		return nil
	case DateOrderFlag:
		return o.DateOrder.UnmarshalText([]byte(text))
	case LowTariffFlag:
		return data.OneOf(&o.LowTariff, []byte(text), Register1, Register2)
	}
	o.Home = text
	return nil
}
