// Package parquet reads and writes Parquet files a column at a time.
//
// Arrow supplies the schema, the footer and the rarer codecs. Pages are coded here, because Arrow 17's column
// readers hang on damaged pages and lack two encodings, and because a chunk that is encoded once can be
// appended to several files.
//
// To read, [Open] a file, select some of its [Rows], and open those as a [Reader] or, by their stamps, as a
// [GridReader]. To write, [Encode] each [Column] as a [Chunk], and append those to a [Writer].
//
// Arrow's package of the same name is imported as spec, since we take the format's enumerations from it.
package parquet
