#!/usr/bin/env python3
"""Write valid files with the format's rarer parts, in this folder. data/store/unusual_test.go has their values."""
import datetime as dt
import io
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

here = Path(__file__).parent
x = [1.5, None, 3.0]


def patched(name, table, old, new):
    """Write a table with some bytes of its footer replaced by as many others."""
    buffer = io.BytesIO()
    pq.write_table(table, buffer, store_schema=False)
    content = buffer.getvalue()
    assert content.count(old) == 1 and len(old) == len(new), name
    (here / name).write_bytes(content.replace(old, new))


split = pa.table({
    "decimal": pa.array([Decimal("-1.234"), None, Decimal("999999.001")], pa.decimal128(12, 3)),
    "half": pa.array(np.array([0.5, -2, 1024], np.float16)),
    "fixed": pa.array([b"abc", b"def", None], pa.binary(3)),
})
pq.write_table(split, here / "split.parquet", use_dictionary=False, column_encoding="BYTE_STREAM_SPLIT")

moments = [dt.datetime(2024, 1, 31, 12, 30), None, dt.datetime(9999, 12, 31, 23, 59, 59)]
far = pa.table({
    "HuisIdBSV": [1, 2, 3], "ProjectIdBSV": [1, 1, 1], "Meenemen": [True] * 3,
    "Einddatum": pa.array(moments, pa.timestamp("us")),
    "near": pa.array([moments[0]] * 3, pa.timestamp("ms")),
    "day": [dt.date(1, 1, 1), None, dt.date(9999, 12, 31)],
    "huge": pa.array([1, None, 2**64 - 1], pa.uint64()),
    "tags": [[1], [], None],
})
pq.write_table(far.append_column("zoned", pa.array(moments, pa.timestamp("ms", "UTC"))), here / "far.parquet")
pq.write_table(far, here / "far_int96.parquet", use_deprecated_int96_timestamps=True, write_statistics=False)
pq.write_table(pa.table({"ReadingDate": far["Einddatum"]}), here / "far_stamps.parquet", use_deprecated_int96_timestamps=True)

duckdb.sql(f"""COPY (SELECT TIMESTAMP '2024-01-01' + INTERVAL (5 * i) MINUTE AS ReadingDate, i * 0.25 AS Gasgebruik,
    i::VARIANT AS variant, {{'a': i, 'b': [i]}} AS struct, MAP {{'k': i}} AS map,
    '00112233-4455-6677-8899-aabbccddeeff'::UUID AS uuid FROM range(3) t(i)) TO '{here}/nested.parquet'""")

pq.write_table(pa.table([x, x, x], names=["x", "twice", "twice"]), here / "twice.parquet")
pq.write_table(pa.table({"flag": [i % 3 == 0 if i % 7 else None for i in range(1000)]}), here / "boolean_pages.parquet",
               max_rows_per_page=75)

# The logical type UUID, field 14 of its union, becomes field 9, which no version of the format has.
uuids = pa.table({"x": x, "new": pa.array([b"sixteen letters."] * 3, pa.uuid())})
patched("unknown_type.parquet", uuids, b"newl\xec\x00\x00", b"newl\x9c\x00\x00")
# The file's number of rows, which follows the schema, becomes 0.
patched("uncounted.parquet", pa.table({"x": x}), b"x\x00\x16\x06\x19", b"x\x00\x16\x00\x19")
# The compression of one column becomes LZO.
patched("lzo.parquet", pa.table({"x": x, "lzo": x}), b"lzo\x15\x02", b"lzo\x15\x06")
