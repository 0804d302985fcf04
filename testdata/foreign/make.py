"""Writes an imputed table as etdtransform's 2026 line would, with bits 33 and 34 in its types."""
import pandas as pd

METER = "Gasgebruik"
pd.DataFrame({
    "ProjectIdBSV": 1, "HuisIdBSV": 1, "ReadingDate": pd.date_range("2024-01-01", periods=7, freq="5min"),
    METER + "Original": [1.0, 1.1, None, 1.3, 1.4, None, 1.6],
    METER + "OldDiff": [0, 0.1, None, None, 0.1, None, None],
    METER + "Diff": [0] + [0.1] * 6,
    METER + "Diff_impute_type": pd.array([None, None, 2**33, 2**33, None, 2**34, 2**34], dtype="Int64"),
}).to_parquet("household_imputed.parquet", index=False)
