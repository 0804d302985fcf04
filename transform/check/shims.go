package check

// Remove is the type of [Remover]. SHIM for one test of the importer.
type Remove = remove
