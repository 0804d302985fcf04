#!/usr/bin/env python3
"""Write one table as pyarrow, Polars and DuckDB store it, in this folder.

Row i has the values that data/store/engines_test.go computes for it.
"""
import datetime as dt
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

here = Path(__file__).parent
rows = range(700)
start = dt.datetime(2023, 3, 25)
stamps = [start + dt.timedelta(minutes=5 * i) for i in rows]


def gappy(value):
    return [None if i % 7 == 3 or 200 <= i < 300 else value(i) for i in rows]


table = pa.table({
    "stamp": pa.array(stamps, pa.timestamp("us")),
    "zoned": pa.array([s.replace(tzinfo=dt.UTC) for s in stamps], pa.timestamp("ms", "Europe/Amsterdam")),
    "day": pa.array([s.date() for s in stamps]),
    "double": gappy(lambda i: i * 1.001),
    "single": pa.array(gappy(lambda i: i / 4), pa.float32()),
    "decimal": pa.array(gappy(lambda i: Decimal(i - 350) / 1000), pa.decimal128(9, 3)),
    "long": gappy(lambda i: (i - 350) * i ** 5),
    "short": pa.array(gappy(lambda i: 350 - i), pa.int16()),
    "unsigned": pa.array(gappy(lambda i: 4_000_000_000 + i), pa.uint32()),
    "flag": gappy(lambda i: i % 3 == 0 or i > 500),
    "text": gappy(lambda i: f"huis-{i // 2}-é"),
    "nothing": pa.nulls(len(rows)),
})

pq.write_table(table, here / "pyarrow_checksums.parquet", write_page_checksum=True)
pq.write_table(table, here / "pyarrow_small_groups.parquet", row_group_size=256, data_page_size=64, write_batch_size=50, compression="gzip")
pq.write_table(table, here / "pyarrow_int96.parquet", use_deprecated_int96_timestamps=True, compression="none")
pq.write_table(table, here / "pyarrow_brotli.parquet", compression="brotli", store_decimal_as_integer=True, write_statistics=False)
pq.write_table(table, here / "pyarrow_v2.parquet", data_page_version="2.0", compression="lz4", use_dictionary=False, column_encoding={
    "double": "BYTE_STREAM_SPLIT", "single": "BYTE_STREAM_SPLIT", "long": "DELTA_BINARY_PACKED",
    "short": "DELTA_BINARY_PACKED", "stamp": "DELTA_BINARY_PACKED", "text": "DELTA_BYTE_ARRAY", "flag": "RLE"})
pl.from_arrow(table).write_parquet(here / "polars.parquet")
for version in ("V1", "V2"):
    duckdb.sql(f"COPY (FROM \"table\") TO '{here}/duckdb_{version.lower()}.parquet' (PARQUET_VERSION {version})")
