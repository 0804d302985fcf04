// Package dataset says who is in a dataset, and on which clock its stamps are.
//
// [ReadIndex] lists the homes: it reads the mapped folder's index, and lays a review and then the user's decisions
// over it. [Decide] adds a decision. Those files name homes by their numbers, which a new mapped folder may give
// to others, so [Record] notes which homes the numbers stood for.
package dataset
