#!/usr/bin/env python3
"""Check that pandas, Polars and DuckDB each read the expected values from our files.

    readers.py EXPECTED ACTUAL [RSCRIPT]

With the path of an Rscript that has nanoparquet, that is checked too.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from polars.testing import assert_frame_equal

READERS = {
    "pandas": lambda path: pl.from_arrow(pa.Table.from_pandas(pd.read_parquet(path, page_checksum_verification=True))),
    "Polars": pl.read_parquet,
    "DuckDB": lambda path: duckdb.read_parquet(str(path)).pl(),
}
NULLABLE = {"int64": "Int64", "bool": "boolean"}


def in_key_order(frame: pl.DataFrame) -> pl.DataFrame:
    if "methods" in frame.columns:
        frame = frame.with_columns(pl.col("methods").list.sort())
    return frame.sort([key for key in ("ProjectIdBSV", "HuisIdBSV", "column", "ReadingDate") if key in frame.columns])


def check_statistics(path: Path, frame: pl.DataFrame) -> None:
    """DuckDB and Polars skip row groups by their statistics, so wrong ones lose rows."""
    for name in frame.select(pl.col(pl.Float64, pl.Int64)).columns[:25]:
        top = frame[name].max()
        if top is not None:
            want = (frame[name] == top).sum()
            query = f'SELECT count(*) FROM read_parquet(?) WHERE "{name}" >= ?'
            assert duckdb.execute(query, [str(path), top]).fetchone()[0] == want, name
            assert pl.scan_parquet(path).filter(pl.col(name) >= top).collect().height == want, name


def check_nanoparquet(rscript: str, path: Path, frame: pl.DataFrame) -> None:
    """R writes back what it read, with doubles for integers and with stamps in microseconds."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy.parquet"
        program = (
            "paths <- commandArgs(TRUE); nanoparquet::write_parquet(nanoparquet::read_parquet(paths[1]), paths[2])"
        )
        subprocess.run([rscript, "-e", program, path, copy], check=True)
        got = pl.read_parquet(copy).with_columns(pl.col(pl.Datetime).dt.replace_time_zone(None).dt.round("1ms"))
    assert_frame_equal(got.cast(frame.schema), frame)


def main(expected: Path, actual: Path, rscript: str | None = None) -> None:
    paths = sorted(expected.glob("*.parquet"))
    assert paths, f"no files in {expected}"
    for theirs in paths:
        ours = actual / theirs.name
        want = in_key_order(pl.read_parquet(theirs).fill_nan(None))
        for engine, read in READERS.items():
            try:
                got = in_key_order(read(ours)).select(want.columns)
                assert_frame_equal(got, want, check_dtypes=False, rel_tol=1e-9, abs_tol=1e-8)
            except Exception as error:
                sys.exit(f"{engine} reads {ours} differently: {error}")
        dtypes = pd.read_parquet(ours).dtypes
        for field in pq.ParquetDataset(ours).schema:
            if str(field.type) in NULLABLE:
                assert str(dtypes[field.name]) == NULLABLE[str(field.type)], f"{ours}: {field.name}"
        check_statistics(ours, pl.read_parquet(ours))
        if rscript and "methods" not in want.columns:  # nanoparquet 0.4.3 has no lists
            check_nanoparquet(rscript, ours, pl.read_parquet(ours))
    print(f"{', '.join(READERS)} read all {len(paths)} files of {actual.name} as expected")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
