#!/usr/bin/env python3
"""Check that pandas, Polars and DuckDB each read the expected values from our files.

    readers.py EXPECTED ACTUAL
"""
import sys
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
        if (top := frame[name].max()) is not None:
            want = (frame[name] == top).sum()
            assert duckdb.execute(f'SELECT count(*) FROM read_parquet(?) WHERE "{name}" >= ?', [str(path), top]).fetchone()[0] == want, name
            assert pl.scan_parquet(path).filter(pl.col(name) >= top).collect().height == want, name


def main(expected: Path, actual: Path) -> None:
    paths = sorted(expected.glob("*.parquet"))
    assert paths, f"no files in {expected}"
    for theirs in paths:
        ours, want = actual / theirs.name, in_key_order(pl.read_parquet(theirs).fill_nan(None))
        for engine, read in READERS.items():
            try:
                assert_frame_equal(in_key_order(read(ours)).select(want.columns), want, check_dtypes=False, rel_tol=1e-9, abs_tol=1e-8)
            except Exception as error:
                sys.exit(f"{engine} reads {ours} differently: {error}")
        dtypes = pd.read_parquet(ours).dtypes
        for field in pq.read_schema(ours):
            assert str(dtypes[field.name]) == NULLABLE.get(str(field.type), str(dtypes[field.name])), f"{ours}: {field.name}"
        check_statistics(ours, pl.read_parquet(ours))
    print(f"{', '.join(READERS)} read all {len(paths)} files of {actual.name} as expected")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
