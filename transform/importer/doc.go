// Package importer makes or extends a mapped folder from suppliers' files, and can also write a plain table.
// An [Import] says how to read one kind of file, and [Run] imports a delivery. Package draft guesses an import.
//
// Run goes through these phases. The files of each have its name.
//
//  1. Read. Each sheet goes to the first import that has its columns, and is then an input. Package ingest parses it,
//     and its rows wait in a spool, apart for each home and variable. When all files have been read, the order of their
//     dates is settled. If they were read in another, the import starts again, once.
//  2. Index. Each home gets the id that it has, or a new one.
//
// The next four phases take one home at a time, so that memory follows the largest home and not the delivery.
// home.go calls them in turn, and home_table.go has the table that they work on.
//
//  3. Points. Each variable's rows become points in order of time on the dataset's clock, each closing its step.
//     Strays and repeats go.
//  4. Whose. The points have to be of this one home. Their values also tell which meter each is of: which register is
//     the low tariff, and whether one runs both ways.
//  5. Grid. The points are placed on the home's grid, and laid over the columns that earlier deliveries left.
//  6. Rules. Quality control runs on those columns, and the home's table is staged if it has changed.
//
// Nothing has been stored until the last phase.
//
//  7. Commit. New homes join a project, lists of homes are merged into the index, and all that was staged takes effect
//     at once. The files that this replaces are kept for [Undo]. The import then leaves a record.
//
// An import with a table skips phases 2 to 5: plain.go has it from its rows to its file.
//
// Whatever a phase drops, changes or flags, it counts in the [Report]. Where the files can be read in two ways, it
// stops with a [Question]. changes.go tells what a delivery is to the earlier ones, and conflict.go what happens
// where they disagree.
//
// A supplier's format that the keys of an Import can describe needs only an entry in builtin.yaml. Another kind of
// file, or another way to write dates or numbers, belongs in package ingest.
package importer
