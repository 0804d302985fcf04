package check

// SHIM: use Remover, Recorder and ValidateFormulas.
type (
	Remove     = remove
	Record     = record
	Expression = expression
)
