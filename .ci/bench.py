#!/usr/bin/env python3
"""Time etd beside Polars and DuckDB, in one sitting, and print the tables of docs/performance.md.

It builds etd from this checkout, and makes its own input with make_mapped.py.
Needs Linux, GNU time, Go, pandas, pyarrow, Polars and DuckDB.
"""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import polars.testing
import pyarrow.parquet as pq

SCRIPTS = Path(__file__).resolve().parent
ROOT = SCRIPTS.parent
STAGES = "combine average impute calculate resample aggregate".split()
ANALYSES = (
    "day-profile week-profile load-duration peaks extremes simultaneity "
    "coincidence temperature signature cop balance waste design-peak statement heat-pump bill"
).split()

work: Path  # the folder that keeps the inputs and the binary; main sets it


# Measuring


class Cost(NamedTuple):
    seconds: float
    peak_mib: float


def timed(*args, cores=None) -> Cost:
    """Run etd once. GNU time forks it, so that Python's own memory does not count."""
    pinned = ["taskset", "-c", cores] if cores else []
    command = ["/usr/bin/time", "-f", "%M", *pinned, work / "etd", *map(str, args)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024)


def typical(runs: list[Cost]) -> Cost:
    """The median time and the highest peak of several runs of one job."""
    return Cost(statistics.median(run.seconds for run in runs), max(run.peak_mib for run in runs))


def in_all(parts: list[Cost]) -> Cost:
    """The cost of a job that takes several commands."""
    return Cost(sum(part.seconds for part in parts), max(part.peak_mib for part in parts))


def in_duckdb(sql: str) -> tuple[float, int]:
    """Return the seconds that a statement takes in a new database, without its start-up, and its number of rows."""
    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        start = time.perf_counter()
        rows = database.execute(sql).fetchone()[0]
        return time.perf_counter() - start, rows


def go_benchmark(pattern: str, folder: Path, *flags, **variables) -> str:
    """Run one of the explorer's benchmarks on a workspace, and return its output."""
    command = ["go", "test", "./tui", "-run", "^$", "-bench", pattern, *flags]
    environment = {**os.environ, "ETD_BENCH_DIR": str(folder), **variables}
    return subprocess.check_output(command, cwd=ROOT, env=environment, text=True)


def in_explorer(name: str, folder: Path) -> None:
    lines = go_benchmark(f"^Benchmark{name}$", folder).splitlines()
    print(*(" ".join(line.split()) for line in lines if line.startswith("Benchmark")), flush=True)


def count_rows(path: Path) -> int:
    return duckdb.sql(f"SELECT count(*) FROM '{path}'").fetchone()[0]


# Printing


def print_row(*cells) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(label: str, *numbers) -> None:
    print()
    print_row(label, *numbers)
    print("|---|" + "--:|" * len(numbers))


def print_run(label: str, folder: Path, runs: list[Cost]) -> None:
    """Print a row of the table of the pipeline, while the outputs are still there."""
    written = sum(path.stat().st_size for path in (folder / "aggregate").rglob("*.parquet") if path.is_file())
    rows = sum(pq.read_metadata(path).num_rows for path in (folder / "mapped").glob("household_*.parquet"))
    cost = typical(runs)
    print_row(label, f"{rows / 1e6:.2f}", f"{cost.seconds:.2f}", f"{cost.peak_mib:.0f}", f"{written / 1e6:.0f}")


# Inputs


def once(name: str, make) -> Path:
    """Return the workspace of a name, whose mapped folder make fills the first time."""
    mapped = work / name / "mapped"
    if not (mapped / "index.parquet").exists():
        shutil.rmtree(mapped, ignore_errors=True)
        mapped.mkdir(parents=True)
        make(mapped)
    return mapped.parent


def generated(name: str, *flags) -> Path:
    def make(mapped):
        subprocess.run([sys.executable, SCRIPTS / "make_mapped.py", mapped, *map(str, flags)], check=True)

    return once(name, make)


def linked(name: str, source: Path, copies: int, per_project=None) -> Path:
    """The source's tables several times over, under new ids, in copies of its projects or so many in each."""

    def make(mapped):
        index = pd.read_parquet(source / "mapped/index.parquet")
        parts = []
        for copy in range(copies):
            homes = index.HuisIdBSV + copy * index.HuisIdBSV.max()
            projects = index.ProjectIdBSV + copy * index.ProjectIdBSV.max()
            if per_project:
                projects = (homes - 1) // per_project + 1
            parts.append(index.assign(HuisIdBSV=homes, ProjectIdBSV=projects))
            for old, new in zip(index.HuisIdBSV, homes):
                os.link(source / f"mapped/household_{old}_table.parquet", mapped / f"household_{new}_table.parquet")
        pd.concat(parts).to_parquet(mapped / "index.parquet", index=False)

    return once(name, make)


def homes_30() -> Path:
    return generated("30", "--households", 30)


def homes_300() -> Path:
    return linked("300", homes_30(), 10)


def rewritten(name: str, write) -> Path:
    """The 30 homes, each passed through write(source, target)."""

    def make(mapped):
        source = homes_30() / "mapped"
        for path in source.glob("household_*.parquet"):
            write(path, mapped / path.name)
        shutil.copy(source / "index.parquet", mapped)

    return once(name, make)


def thinned(keep):
    """A writer that makes the meters null in some rows, and their Diffs to match. keep(rows, random) picks the rest."""

    def write(source, target):
        frame = pd.read_parquet(source)
        random = np.random.default_rng(len(source.name) + source.stat().st_size)
        kept = keep(len(frame), random)
        diffs = [name for name in frame if name.endswith("Diff") and not name.startswith("validate_")]
        for diff in diffs:
            meter = diff.removesuffix("Diff")
            frame[meter] = frame[meter].where(kept)
            frame[diff] = frame[meter].diff().round(10)
            frame.loc[0, diff] = 0
        frame.to_parquet(target, index=False)

    return write


def yaml_list(items) -> str:
    return "[" + ", ".join(items) + "]"


def as_variables(meters: list[str]) -> str:
    """The variables of an import whose columns are named after its meters."""
    return "variables: " + yaml_list(f"{{name: {name}}}" for name in meters)


# The pipeline


def from_nothing(label: str, folder: Path, repeats=3, keep=False, steps=((),), cores=None) -> float:
    """Time runs into an empty folder, and return their seconds. Each step is the flags of one command."""
    runs = []
    for _ in range(repeats):
        shutil.rmtree(folder / "aggregate", ignore_errors=True)
        os.sync()
        runs.append(in_all([timed("run", folder, *flags, cores=cores) for flags in steps]))
    print_run(label, folder, runs)
    if not keep:
        shutil.rmtree(folder / "aggregate")
    return typical(runs).seconds


def beside_polars(label: str, folder: Path) -> None:
    ours = from_nothing(label, folder, repeats=5, keep=True)
    command = [sys.executable, SCRIPTS / "polars_floor.py", folder / "mapped", folder / "aggregate"]
    theirs = float(subprocess.check_output(command))
    comparison = f"{theirs:.2f} (etd takes {ours / theirs:.2f}×)"
    print_row("Polars, only reading and writing those files", "", comparison, "", "")


def floor():
    """A run beside the least time that Polars could take for it. With $ETD_REAL_DATA, also on real homes."""
    beside_polars("30 homes, a year", homes_30())
    from_nothing("30 homes on one core", homes_30(), cores="0")
    from_nothing("30 homes, only the projects' tables", homes_30(), steps=[("--tables", "project_*")])
    if real := os.environ.get("ETD_REAL_DATA"):
        source = once("zonnedael", lambda mapped: shutil.copytree(f"{real}/zonnedael/mapped", mapped, dirs_exist_ok=True))
        beside_polars("Zonnedael five times: 280 homes with one meter", linked("zonnedael-5", source, 5))


def methods():
    """The published method, and the backtest."""
    published = [("--method", "etd", "--bins", "floor")]
    from_nothing("30 homes, as published", homes_30(), repeats=5, steps=published)
    from_nothing("300 homes, as published", homes_300(), steps=published)
    for label, folder in (("30 homes", homes_30()), ("300 homes", homes_300())):
        cost = timed("backtest", folder)
        print_row(f"{label}, backtest", "", f"{cost.seconds:.2f}", f"{cost.peak_mib:.0f}", "")


def scale():
    """Runs of up to 3,000 homes."""
    from_nothing("300 homes in 30 projects", homes_300())
    from_nothing("300 homes in one project", linked("300-one", homes_30(), 10, per_project=300))
    month = generated("30-month", "--households", 30, "--days", 30)
    from_nothing("300 homes, 30 days", linked("300-month", month, 10))
    from_nothing("3,000 homes, 30 days", linked("3000-month", month, 100))


def shapes():
    """Runs of the same homes, delivered in other ways."""

    def by_polars(source, target):
        pl.read_parquet(source).write_parquet(target)

    def by_duckdb(source, target):
        duckdb.read_parquet(str(source)).write_parquet(str(target))

    def in_groups(source, target):
        pd.read_parquet(source).to_parquet(target, row_group_size=2000)

    def newest_first(source, target):
        pd.read_parquet(source)[::-1].to_parquet(target, index=False)

    def without_diffs(source, target):
        pd.read_parquet(source).filter(regex=r"^validate_|(?<!Diff)$").to_parquet(target)

    from_nothing("30 homes, a stage at a time", homes_30(), steps=[("--stages", stage) for stage in STAGES])
    for label, name, write in (
        ("written by Polars", "polars", by_polars),
        ("written by DuckDB", "duckdb", by_duckdb),
        ("in 53 row groups each", "groups", in_groups),
        ("newest first", "reversed", newest_first),
        ("without Diff columns", "bare", without_diffs),
        ("25% of readings missing at random", "gaps-25", thinned(lambda rows, random: random.random(rows) >= 0.25)),
        ("40% of readings missing at random", "gaps", thinned(lambda rows, random: random.random(rows) >= 0.4)),
        ("hourly meters", "hourly", thinned(lambda rows, _: np.arange(rows) % 12 == 0)),
    ):
        from_nothing(f"30 homes, {label}", rewritten(name, write))
    from_nothing("One home, ten years", generated("decade", "--households", 1, "--projects", 1, "--days", 3650))


def incremental():
    """Runs after little or no change, and the commands that read a run."""
    folder = homes_300()
    decisions = folder / "decisions.txt"
    decisions.unlink(missing_ok=True)
    timed("run", folder)
    print_run("300 homes, nothing changed", folder, [timed("run", folder) for _ in range(5)])

    runs = []
    for home in (5, 6, 7):
        decisions.write_text(f"exclude {home}\n")
        runs.append(timed("run", folder))
    print_run("300 homes, one left out", folder, runs)

    for command in ("status", "summary", "verify"):
        print_run(f"300 homes, `etd {command}`", folder, [timed(command, folder) for _ in range(3)])
    decisions.unlink()
    shutil.rmtree(folder / "aggregate")


def parts():
    """A run to parts, a rerun of one project, and a run on two workers of one core each. It needs temporal."""
    folder = homes_300()
    decisions = folder / "decisions.txt"
    decisions.unlink(missing_ok=True)
    in_parts = ("--layout", "parts")
    from_nothing("300 homes in parts", folder, repeats=1, steps=[in_parts], keep=True)
    runs = []
    for home in (5, 6, 7):
        decisions.write_text(f"exclude {home}\n")
        runs.append(timed("run", folder))
    print_run("300 homes in parts, one left out", folder, runs)
    decisions.unlink()

    address = "127.0.0.1:17233"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = ["temporal", "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", "17233"]
    server += ["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]
    processes = [subprocess.Popen(server, env={**os.environ, "TEMPORAL_VERSION_CHECK_DISABLED": "1"}, **quiet)]
    try:
        while subprocess.run(["temporal", "workflow", "count", "--address", address], **quiet).returncode:
            time.sleep(0.2)
        for core in "01":
            worker = ["taskset", "-c", core, work / "etd", "worker", work, "--temporal", address]
            processes.append(subprocess.Popen(worker, **quiet))
        from_nothing("300 homes on two workers", folder, repeats=1, steps=[(*in_parts, "--temporal", address)])
    finally:
        for process in processes:
            process.kill()


def many():
    """Up to 200,000 homes of two days, in parts. It needs 70 GB and a quarter of an hour."""
    source = generated("100-days", "--households", 100, "--days", 2)
    in_parts = [("--layout", "parts")]
    from_nothing("20,000 homes in 200 projects", linked("20k", source, 200, 100), repeats=1, steps=in_parts)
    from_nothing("20,000 homes in one project", linked("20k-one", source, 200, 20_000), repeats=1, steps=in_parts)
    folder = linked("200k", source, 2000, 100)
    from_nothing("200,000 homes in 2,000 projects", folder, repeats=1, steps=in_parts, keep=True)
    in_explorer("FirstFrame", folder)
    shutil.rmtree(folder / "aggregate")


# The other jobs


class Delivery(NamedTuple):
    label: str
    query: str  # that gives its rows
    keys: str  # of its import in pipeline.yaml
    csv_options: str = "HEADER"
    decimal_mark: str = "."


def deliveries() -> list[Delivery]:
    meters = [
        "ElektriciteitNetgebruikHoog",
        "ElektriciteitNetgebruikLaag",
        "ElektriciteitTerugleveringHoog",
        "ElektriciteitTerugleveringLaag",
        "ElektriciteitsgebruikWarmtepomp",
        "Zon-opwekTotaal",
    ]

    def readings(folder):
        values = ", ".join(f'round("{name}", 3) AS "{name}"' for name in meters)
        return (
            f"(SELECT regexp_extract(filename, 'household_(\\d+)', 1) AS home, ReadingDate AS t, {values} "
            f"FROM read_parquet('{folder}/mapped/household_*', filename = true))"
        )

    small = readings(homes_30())
    large = readings(homes_300())
    column_per_meter = "home: {column: home}, " + as_variables(meters)
    row_per_meter = yaml_list(f"{{name: {name}, column: value, when: {{name: {name}}}}}" for name in meters)
    return [
        Delivery("30 homes, one file", f"FROM {small}", column_per_meter),
        Delivery(
            "30 homes, by time, day first and decimal commas",
            "SELECT home, strftime(t, '%d-%m-%Y %H:%M') AS t, "
            f"replace(COLUMNS(* EXCLUDE (home, t))::VARCHAR, '.', ',') FROM {small} AS s ORDER BY s.t, home",
            column_per_meter,
            csv_options="DELIMITER ';'",
            decimal_mark=",",
        ),
        Delivery(
            "30 homes, a row per register, quoted",
            f"UNPIVOT {small} ON COLUMNS(* EXCLUDE (home, t))",
            "home: {column: home}, variables: " + row_per_meter,
            csv_options="FORCE_QUOTE *",
        ),
        Delivery(
            "300 homes, a column each",
            f"PIVOT {large} ON home USING first({meters[0]}) GROUP BY t ORDER BY t",
            "home: {columns: '\\d'}, " + as_variables(meters[:1]),
        ),
        Delivery("300 homes, one file", f"FROM {large}", column_per_meter),
    ]


def imports():
    """CSV to a mapped folder, beside DuckDB loading the same text into a table in memory."""
    print_heading("Input", "MB", "Seconds", "MB/s", "Peak MiB", "DuckDB, seconds")
    for number, delivery in enumerate(deliveries()):
        folder = work / f"import-{number}"
        folder.mkdir(exist_ok=True)
        text = folder / "delivery.csv"
        if not text.exists():
            duckdb.sql(f"COPY ({delivery.query}) TO '{text}' (FORMAT csv, {delivery.csv_options})")
        (folder / "pipeline.yaml").write_text(f"imports: [{{name: bench, time: {{column: t}}, {delivery.keys}}}]")

        load = f"CREATE TABLE t AS FROM read_csv('{text}', decimal_separator = '{delivery.decimal_mark}')"
        runs = []
        theirs = []
        for _ in range(3):
            shutil.rmtree(folder / "mapped", ignore_errors=True)
            os.sync()
            runs.append(timed("import", text, "--pipeline", folder))
            seconds, _ = in_duckdb(load)
            theirs.append(seconds)

        cost = typical(runs)
        size = text.stat().st_size / 1e6
        print_row(
            delivery.label,
            f"{size:.0f}",
            f"{cost.seconds:.2f}",
            f"{size / cost.seconds:.0f}",
            f"{cost.peak_mib:.0f}",
            f"{statistics.median(theirs):.2f}",
        )


def shared_features_in_polars(folder: Path) -> pl.LazyFrame:
    """The hours of 2023 with their weather and calendar, and the same local hour a day and a week before."""
    zone = "Europe/Amsterdam"
    first = pl.datetime(2022, 12, 31, 23)
    last = pl.datetime(2023, 12, 31, 22)
    hours = pl.datetime_range(first, last, "1h", time_unit="ns", eager=True).alias("time_utc").to_frame()
    local = pl.col("time_utc").dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    holidays = pl.Series(["01-01", "04-07", "04-09", "04-10", "04-27", "05-18", "05-28", "05-29", "12-25", "12-26"])

    def days_before(days):
        on_the_wall = local.dt.replace_time_zone(None) - pl.duration(days=days, time_unit="ns")
        in_zone = on_the_wall.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        return in_zone.dt.convert_time_zone("UTC").dt.replace_time_zone(None)

    observations = pl.read_csv(
        next((folder / "weather").glob("*.txt")),
        comment_prefix="#",
        has_header=False,
        new_columns=["STN", "day", "hour", "T", "FH", "U"],
    )
    midnight = pl.col("day").cast(str).str.to_datetime("%Y%m%d", time_unit="ns")
    weather = observations.select(
        time_utc=midnight + pl.duration(hours=pl.col("hour") - 1, time_unit="ns"),
        Temperatuur=pl.col("T") / 10,
        Windsnelheid=pl.col("FH") / 10,
    )
    shared = hours.join(weather, on="time_utc", how="left").with_columns(
        is_holiday=local.dt.strftime("%m-%d").is_in(holidays.implode()).cast(pl.Int64),
        weekday=local.dt.weekday().cast(pl.Int64) - 1,
        hour=local.dt.hour().cast(pl.Int64),
        before1=days_before(1),
        before7=days_before(7),
    )
    return shared.lazy()


def home_features_in_polars(folder: Path, keys: list[str]) -> pl.LazyFrame:
    """Each home's least, highest and mean power in the hours that have all their steps."""
    steps_per_hour = 12
    columns = {
        "Netuitwisseling": "net_kw",
        "ElektriciteitsgebruikTotaalWarmtepomp": "heat_pump_kw",
        "ZonopwekBruto": "pv_kw",
    }
    hour = (pl.col("ReadingDate") - pl.duration(minutes=5, time_unit="ns")).dt.truncate("1h").alias("time_utc")
    powers = [pl.col(old).alias(new) * steps_per_hour for old, new in columns.items()]
    pairs = [(name, stat) for name in columns.values() for stat in ("min", "max", "mean")]
    stats = [getattr(pl.col(name), stat)().alias(f"{name}_{stat}") for name, stat in pairs]
    counts = [pl.col(name).count().alias(f"{name}_n") for name in columns.values()]
    if_complete = [pl.when(pl.col(f"{name}_n") == steps_per_hour).then(f"{name}_{stat}") for name, stat in pairs]
    return (
        pl.scan_parquet(folder / "aggregate/household_calculated.parquet")
        .select(*keys, hour, *powers)
        .group_by(*keys, "time_utc")
        .agg(*stats, *counts)
        .select(*keys, "time_utc", *if_complete)
        .collect(engine="streaming")
        .lazy()
    )


def features_in_polars(folder: Path, out: Path) -> None:
    """docs/examples/hourly.yaml, from the same files."""
    keys = ["ProjectIdBSV", "HuisIdBSV"]
    shared = shared_features_in_polars(folder)
    homes = home_features_in_polars(folder, keys)
    every_hour = homes.select(keys).unique().join(shared, how="cross")
    table = every_hour.join(homes, on=[*keys, "time_utc"], how="left").collect().lazy()
    for days in (1, 7):
        lagged = [pl.col(name).alias(f"{name}_d-{days}") for name in ("net_kw_mean", "Temperatuur")]
        earlier = table.select("HuisIdBSV", pl.col("time_utc").alias(f"before{days}"), *lagged)
        table = table.join(earlier, on=["HuisIdBSV", f"before{days}"], how="left")
    table.drop("before1", "before7").sort(*keys, "time_utc").collect().write_parquet(out, compression="snappy")


def make_up_weather(folder: Path) -> None:
    hours = pd.date_range("2022-12-01", "2024-01-31", freq="h")
    lines = [f"260,{hour:%Y%m%d},{hour.hour + 1},{i % 251},{i % 97},80\n" for i, hour in enumerate(hours)]
    (folder / "weather").mkdir(exist_ok=True)
    (folder / "weather/made-up.txt").write_text("# STN,YYYYMMDD,HH,T,FH,U\n" + "".join(lines))


def features():
    """The manual's hourly example, beside the same job in Polars. The two tables must agree."""
    print_heading("Hourly features", "Million rows", "etd, s", "Peak MiB", "Polars, s")
    example = (ROOT / "docs/examples/hourly.yaml").read_text()
    with_station = example.replace("params: {columns: [Temperatuur", "params: {station: 260, columns: [Temperatuur")
    our_file = work / "ours.parquet"
    their_file = work / "theirs.parquet"
    for label, folder in (("30 homes", homes_30()), ("300 homes", homes_300())):
        timed("run", folder)
        make_up_weather(folder)
        config = folder / "hourly.yaml"
        config.write_text(with_station)

        runs = []
        theirs = []  # without Polars' start-up
        for _ in range(5):
            runs.append(timed("features", config, "--from", "2023-01-01", "--to", "2023-12-31", "--out", our_file))
            start = time.perf_counter()
            features_in_polars(folder, their_file)
            theirs.append(time.perf_counter() - start)

        table = pl.read_parquet(our_file)
        polars.testing.assert_frame_equal(
            table, pl.read_parquet(their_file), check_column_order=False, check_dtypes=False, abs_tol=1e-9
        )
        cost = typical(runs)
        print_row(
            label,
            f"{len(table) / 1e6:.2f}",
            f"{cost.seconds:.2f}",
            f"{cost.peak_mib:.0f}",
            f"{statistics.median(theirs):.2f}",
        )


def compare_export(label: str, folder: Path, table: str, where: str, columns=None, in_sql=None) -> None:
    """Time one export to CSV and to Parquet. in_sql is the condition for DuckDB, if that differs."""
    flags = ["--table", table, "--where", where]
    selected = "*"
    if columns:
        flags += ["--columns", columns]
        selected = f"ProjectIdBSV, HuisIdBSV, ReadingDate,{columns}"
    query = f"SELECT {selected} FROM '{folder}/aggregate/{table}.parquet' WHERE {in_sql or where}"

    for extension in ("csv", "parquet"):
        out = work / f"export.{extension}"
        runs = []
        theirs = []
        for _ in range(5):
            runs.append(timed("export", folder, *flags, "--out", out))
            rows = count_rows(out)
            out.unlink()
            seconds, their_rows = in_duckdb(f"COPY ({query}) TO '{out}'")
            assert their_rows == rows
            theirs.append(seconds)
            out.unlink()

        cost = typical(runs)
        their_seconds = statistics.median(theirs)
        print_row(
            f"{label}, {extension}",
            f"{rows / 1e6:.2f}",
            f"{cost.seconds:.3f}",
            f"{their_seconds:.3f}",
            f"{cost.seconds / their_seconds:.2f}",
            f"{cost.peak_mib:.0f}",
        )


def exports():
    """Each export beside the same COPY in DuckDB."""
    folder = homes_300()
    timed("run", folder)
    print_heading("Export of 300 homes", "Million rows", "etd, s", "DuckDB, s", "Ratio", "etd's peak MiB")
    use = "ElektriciteitsgebruikTotaalNetto"
    three_columns = f"{use},Zelfgebruik,ZonopwekBruto"
    large_homes = f"SELECT HuisIdBSV FROM '{folder}/mapped/index.parquet' WHERE Oppervlakte >= 100"

    compare_export("a project's hours, all columns", folder, "household_60min", "ProjectIdBSV == 1")
    compare_export(
        "a winter's quarter hours in large homes",
        folder,
        "household_15min",
        "Oppervlakte >= 100 && ReadingDate < 2023-03-01",
        columns=f"{use},ZonopwekBruto",
        in_sql=f"HuisIdBSV IN ({large_homes}) AND ReadingDate < '2023-03-01'",
    )
    compare_export("the steps above a level", folder, "household_calculated", f"{use} > 0.1", columns=three_columns)
    compare_export("all 5-minute rows, 3 columns", folder, "household_5min", "HuisIdBSV > 0", columns=three_columns)

    for extension, where in (("parquet", ""), ("csv", "ReadingDate < 2023-02-01")):
        out = work / f"all.{extension}"
        flags = ["--table", "household_calculated", "--with-metadata", "--where", where]
        cost = timed("export", folder, *flags, "--out", out)
        label = f"every column of household_calculated, {where or 'all rows'}, {extension}"
        print_row(label, "", f"{cost.seconds:.2f}", "", "", f"{cost.peak_mib:.0f}")
        out.unlink()


def analyses():
    """Each analysis and the report, on 100 homes of the demo."""
    folder = work / "demo-100"
    timed("demo", folder, "--households", 100, "--projects", 1, "--no-ui")
    print_heading("Analysis of 100 homes", "Seconds", "Peak MiB")
    commands = {name: ("analyse", name, folder) for name in ANALYSES}
    commands["report"] = ("report", folder, "--out", work / "report.html")
    for label, command in commands.items():
        cost = typical([timed(*command) for _ in range(5)])
        print_row(label, f"{cost.seconds:.2f}", f"{cost.peak_mib:.0f}")
    in_explorer("Analyses", folder)


def make_interfaces_workspace(folder: Path, homes: int, days: int) -> None:
    """A demo, with its readings also as a delivery and a pipeline.yaml that has an import and features."""
    meters = [
        "ElektriciteitNetgebruikHoog",
        "ElektriciteitNetgebruikLaag",
        "ElektriciteitsgebruikWarmtepomp",
        "Zon-opwekTotaal",
    ]
    seed = os.environ.get("SEED", 2027)
    shutil.rmtree(folder, ignore_errors=True)
    timed("demo", folder, "--households", homes, "--projects", 1, "--days", days, "--seed", seed, "--no-ui")
    timed("export", folder, "--table", "mapped", "--columns", ",".join(meters), "--out", folder / "delivery.csv")
    keys = "name: bench, time: {column: ReadingDate}, home: {column: HuisIdBSV}, " + as_variables(meters)
    example = (ROOT / "docs/examples/hourly.yaml").read_text()
    (folder / "pipeline.yaml").write_text(f"{example}imports: [{{{keys}}}]")


def interface_jobs(homes: int, last_day: str) -> list[tuple[str, str | None, list[str]]]:
    """Each job's name, the folder to remove before it, and its commands."""
    flag = "ElektriciteitNetgebruikHoogDiff_is_imputed"
    kind = "ElektriciteitNetgebruikHoogDiff_impute_type"
    return [
        ("import", "imported", ["import delivery.csv --mapped imported/mapped"]),
        ("faults", "aggregate", ["faults"]),
        ("preview", "aggregate", ["summary"]),
        ("etd", "aggregate", ["run --method etd"]),
        ("run", "aggregate", ["run"]),
        ("summary", None, ["summary"]),
        ("verify", None, ["verify"]),
        ("backtest", None, ["backtest"]),
        ("analyses", None, [f"analyse {name}" for name in ANALYSES if name != "design-peak" or homes >= 10]),
        ("export", None, [f"export --table household_imputed --where {flag} --columns {flag},{kind} --out out.csv"]),
        ("features", None, [f"features --from 2023-01-01 --to {last_day} --out out.parquet"]),
        ("report", None, ["report --out out.html"]),
        ("publish", "public", ["publish --out public"]),
        ("carpet", None, ["carpet --project 1"]),
    ]


def through_each_interface(job: str, stale, commands: list[str], last_day: str, repeats: int) -> tuple[str, float]:
    """Time a job in the current folder. Return its seconds through each interface, and the command line's peak."""
    runs = []
    for _ in range(repeats):
        if stale:
            shutil.rmtree(stale, ignore_errors=True)
        runs.append(in_all([timed(*command.split()) for command in commands]))
    cost = typical(runs)

    pattern = f"^BenchmarkJobs$/^{job}$"
    output = go_benchmark(pattern, Path.cwd(), "-benchtime", f"{repeats}x", ETD_BENCH_LAST_DAY=last_day)
    in_process = [float(ms) / 1000 for ms in re.findall(r"([\d.]+) ms-median", output)]
    times = [f"{value:.2f}" if value >= 0.1 else f"{value:.3f}" for value in [cost.seconds, *in_process]]
    return " / ".join(times), cost.peak_mib


def interfaces():
    """Every job from the command line, from Go and in the explorer, on three sizes. $SEED picks other homes."""
    sizes = [(4, 21), (25, 365), (250, 365)]  # homes and days
    folder = work / "interfaces"
    cells = {}  # per job, one for each size
    for homes, days in sizes:
        last_day = str((pd.Timestamp("2022-12-31") + pd.Timedelta(days=days)).date())
        make_interfaces_workspace(folder, homes, days)
        os.chdir(folder)
        for job, stale, commands in interface_jobs(homes, last_day):
            times, peak_mib = through_each_interface(job, stale, commands, last_day, repeats=3 if homes < 100 else 1)
            cells.setdefault(job, []).append(times)
            if len(cells[job]) == len(sizes):
                print_row(job, *cells[job], f"{peak_mib:.0f}")
        os.chdir(work)
    shutil.rmtree(folder)


def appliances():
    """Appliances in one home's P1 log of three weeks, a year and ten years."""
    folder = work / "appliances"
    cells = []
    for days in (21, 365, 3650):
        timed("demo", folder, "--appliances", "--days", days, "--no-ui")
        os.chdir(folder)
        times, peak_mib = through_each_interface("appliances", None, ["appliances --out out.csv"], "any", repeats=3)
        cells.append(times)
        os.chdir(work)
        shutil.rmtree(folder)
    print_row("appliances", *cells, f"{peak_mib:.0f}")


def explorer():
    """The explorer's first frame and its keys, on 300 homes."""
    folder = homes_300()
    shutil.rmtree(folder / "aggregate", ignore_errors=True)
    for state in ("before any run", "after a run"):
        print(f"\nThe explorer on 300 homes, {state}:", flush=True)
        # A process each, for a true peak of memory.
        for name in ("FirstFrame", "EveryHousehold", "Carpet", "Grid", "Keys", "SeriesKeys", "KeysDuringARun"):
            in_explorer(name, folder)
        timed("run", folder)
    shutil.rmtree(folder / "aggregate")


# These share one table.
PIPELINE_CASES = [floor, methods, scale, shapes, incremental, parts, many]
OTHER_CASES = [imports, features, exports, analyses, interfaces, appliances, explorer]
CASES = {case.__name__: case for case in PIPELINE_CASES + OTHER_CASES}


def main() -> None:
    global work
    listing = "\n".join(f"  {name:12} {case.__doc__}" for name, case in CASES.items())
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="cases:\n" + listing, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("work", metavar="WORK", type=Path, help="keeps the inputs between calls, and needs 20 GB")
    parser.add_argument("cases", metavar="CASE", nargs="*", help="what to measure; by default all")
    args = parser.parse_args()
    for name in args.cases:
        if name not in CASES:
            parser.error(f"there is no case {name}; choose from {', '.join(CASES)}")

    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    os.environ["CGO_ENABLED"] = "0"  # as in a release
    subprocess.run(["go", "build", "-o", work / "etd", "./cmd/etd"], cwd=ROOT, check=True)
    cases = [CASES[name] for name in args.cases or CASES]
    if cases[0] in PIPELINE_CASES:
        print_heading("Input", "Million rows", "Seconds", "Peak MiB", "Output MB")
    for case in cases:
        case()


if __name__ == "__main__":
    main()
