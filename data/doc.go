// Package data is the vocabulary of the Energietransitie Dataset: homes, meters and
// other variables, imputation methods, table names, and time.
//
// A series is a []float64 on a [Grid]. NaN is null.
//
// Time has one set of types, and one grammar for what users type:
//   - A [Stamp] is a moment, and a [Period] runs from one to another. A [Calendar] reads both.
//   - A step is a [time.Duration]. A [Length] may also follow the wall clock, and an [Interval] is
//     one of the steps that the outputs have. All three are read by the same rules.
//   - A [Clock] is the fixed offset that a dataset's stamps are on, and a [Zone] has summer time.
package data
