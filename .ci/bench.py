#!/usr/bin/env python3
"""Time etd beside Polars, in one sitting, and print the tables of docs/performance.md.

    bench.py SCRIPTS WORK [CASE ...]

SCRIPTS holds make_mapped.py, which generates the input, and polars_floor.py.
WORK keeps the inputs between calls and needs 20 GB. Without cases it runs all.
Needs Linux, Go, pandas, pyarrow, Polars and DuckDB.
"""
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import polars.testing

ROOT = Path(__file__).resolve().parent.parent
scripts, work = (Path(arg).resolve() for arg in sys.argv[1:3])
etd = work / "etd"
STAGES = "combine average impute calculate resample aggregate".split()
ANALYSES = "day-profile week-profile load-duration peaks extremes simultaneity coincidence temperature signature cop balance waste".split()


def once(name, make):
    """Return the workspace of a name, whose mapped folder make fills the first time."""
    mapped = work / name / "mapped"
    if not (mapped / "index.parquet").exists():
        shutil.rmtree(mapped, ignore_errors=True)
        mapped.mkdir(parents=True)
        make(mapped)
    return mapped.parent


def generated(name, *flags):
    return once(name, lambda mapped: subprocess.run([sys.executable, scripts / "make_mapped.py", mapped, *map(str, flags)], check=True))


def base():
    return generated("30", "--households", 30)


def linked(name, source, copies, one_project=False):
    """The source's tables several times over, under new ids."""
    def make(mapped):
        index, parts = pd.read_parquet(source / "mapped/index.parquet"), []
        for copy in range(copies):
            ids = index.HuisIdBSV + copy * len(index)
            parts.append(index.assign(HuisIdBSV=ids, ProjectIdBSV=1 if one_project else index.ProjectIdBSV + copy * index.ProjectIdBSV.max()))
            for old, new in zip(index.HuisIdBSV, ids):
                os.link(source / f"mapped/household_{old}_table.parquet", mapped / f"household_{new}_table.parquet")
        pd.concat(parts).to_parquet(mapped / "index.parquet", index=False)
    return once(name, make)


def rewritten(name, write):
    """The 30 households, each passed through write(source, target)."""
    def make(mapped):
        for path in (base() / "mapped").glob("household_*.parquet"):
            write(path, mapped / path.name)
        shutil.copy(base() / "mapped/index.parquet", mapped)
    return once(name, make)


def thinned(keep):
    """A writer that makes the meters null in some rows, and their Diffs to match."""
    def write(source, target):
        frame = pd.read_parquet(source)
        kept = keep(len(frame), np.random.default_rng(len(source.name) + source.stat().st_size))
        for diff in [name for name in frame if name.endswith("Diff") and not name.startswith("validate_")]:
            frame[diff[:-4]] = frame[diff[:-4]].where(kept)
            frame[diff] = frame[diff[:-4]].diff().round(10)
            frame.loc[0, diff] = 0
        frame.to_parquet(target, index=False)
    return write


def timed(*args, cores=None):
    """Return seconds and peak resident MiB. GNU time forks etd, so that Python's own memory does not count."""
    pinned = ["taskset", "-c", cores] if cores else []
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *pinned, etd, *map(str, args)], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    return seconds, int(done.stderr.split()[-1]) / 1024


def report(label, folder, runs):
    written = sum(path.stat().st_size for path in (folder / "aggregate").glob("*.parquet"))
    rows = duckdb.sql(f"SELECT count(*) FROM '{folder}/aggregate/household_default.parquet'").fetchone()[0]
    seconds = statistics.median(run[0] for run in runs)
    print(f"| {label} | {rows / 1e6:.2f} | {seconds:.2f} | {max(run[1] for run in runs):.0f} | {written / 1e6:.0f} |", flush=True)
    return seconds


def from_nothing(label, folder, repeats=3, keep=False, steps=((),), **options):
    runs = []
    for _ in range(repeats):
        shutil.rmtree(folder / "aggregate", ignore_errors=True)
        os.sync()
        parts = [timed("run", folder, *flags, **options) for flags in steps]
        runs.append((sum(part[0] for part in parts), max(part[1] for part in parts)))
    seconds = report(label, folder, runs)
    if not keep:
        shutil.rmtree(folder / "aggregate")
    return seconds


def floor():
    ours = from_nothing("30 homes, a year", base(), repeats=5, keep=True)
    theirs = float(subprocess.check_output([sys.executable, scripts / "polars_floor.py", base() / "mapped", base() / "aggregate"]))
    print(f"| Polars, only reading and writing those files | | {theirs:.2f} (etd takes {ours / theirs:.2f}×) | | |", flush=True)
    from_nothing("30 homes on one core", base(), cores="0")


def methods():
    published = [("--method", "etd", "--bins", "floor")]
    from_nothing("30 homes, as published", base(), repeats=5, steps=published)
    from_nothing("300 homes, as published", linked("300", base(), 10), steps=published)
    for label, folder in (("30", base()), ("300", linked("300", base(), 10))):
        seconds, peak = timed("backtest", folder)
        print(f"| {label} homes, backtest | | {seconds:.2f} | {peak:.0f} | |", flush=True)


def imports():
    """CSV to a mapped folder, beside DuckDB loading the same text into a table in memory."""
    meters = ["ElektriciteitNetgebruikHoog", "ElektriciteitNetgebruikLaag", "ElektriciteitTerugleveringHoog", "ElektriciteitTerugleveringLaag",
              "ElektriciteitsgebruikWarmtepomp", "Zon-opwekTotaal"]
    values = ", ".join(f'round("{name}", 3) AS "{name}"' for name in meters)
    variables = "variables: [" + ", ".join(f"{{name: {name}}}" for name in meters) + "]"

    def homes(folder):
        return f"(SELECT regexp_extract(filename, 'household_(\\d+)', 1) AS home, ReadingDate AS t, {values} FROM read_parquet('{folder}/mapped/household_*', filename = true))"
    large, small = homes(linked("300", base(), 10)), homes(base())
    cases = {
        "30 homes, one file": (f"FROM {small}", "", "home: {column: home}, " + variables),
        "30 homes, by time, day first and decimal commas": (
            f"SELECT home, strftime(t, '%d-%m-%Y %H:%M') AS t, replace(COLUMNS(* EXCLUDE (home, t))::VARCHAR, '.', ',') FROM {small} AS s ORDER BY s.t, home",
            "DELIMITER ';'", "home: {column: home}, " + variables),
        "30 homes, a row per register, quoted": (
            f"UNPIVOT {small} ON COLUMNS(* EXCLUDE (home, t))", "FORCE_QUOTE *",
            "home: {column: home}, variables: [" + ", ".join(f"{{name: {name}, column: value, when: {{name: {name}}}}}" for name in meters) + "]"),
        "300 homes, a column each": (f"PIVOT {large} ON home USING first({meters[0]}) GROUP BY t ORDER BY t", "", f"home: {{columns: '\\d'}}, variables: [{{name: {meters[0]}}}]"),
        "300 homes, one file": (f"FROM {large}", "", "home: {column: home}, " + variables),
    }
    print("\n| Input | MB | Seconds | MB/s | Peak MiB | DuckDB, seconds |\n|---|--:|--:|--:|--:|--:|")
    for number, (label, (query, flags, keys)) in enumerate(cases.items()):
        folder = work / f"import-{number}"
        folder.mkdir(exist_ok=True)
        text = folder / "delivery.csv"
        if not text.exists():
            duckdb.sql(f"COPY ({query}) TO '{text}' (FORMAT csv, {flags or 'HEADER'})")
        (folder / "pipeline.yaml").write_text(f"imports: [{{name: bench, time: {{column: t}}, {keys}}}]")
        runs, theirs = [], []
        for _ in range(3):
            shutil.rmtree(folder / "mapped", ignore_errors=True)
            os.sync()
            runs.append(timed("import", text, "--pipeline", folder))
            with duckdb.connect() as db:
                db.execute("SET enable_progress_bar = false")
                start = time.perf_counter()
                db.sql(f"CREATE TABLE t AS FROM read_csv('{text}', decimal_separator = '{',' if ';' in flags else '.'}')")
                theirs.append(time.perf_counter() - start)
        seconds, size = statistics.median(run[0] for run in runs), text.stat().st_size / 1e6
        print(f"| {label} | {size:.0f} | {seconds:.2f} | {size / seconds:.0f} | {max(run[1] for run in runs):.0f} | {statistics.median(theirs):.2f} |", flush=True)


def features_in_polars(folder, out):
    """docs/examples/hourly.yaml, from the same files."""
    columns = {"Netuitwisseling": "net_kw", "ElektriciteitsgebruikTotaalWarmtepomp": "heat_pump_kw", "ZonopwekBruto": "pv_kw"}
    keys, time_utc = ["ProjectIdBSV", "HuisIdBSV"], pl.col("time_utc")
    hours = pl.datetime_range(pl.datetime(2022, 12, 31, 23), pl.datetime(2023, 12, 31, 22), "1h", time_unit="ns", eager=True).alias("time_utc").to_frame()
    local = time_utc.dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Amsterdam")
    holidays = pl.Series(["01-01", "04-07", "04-09", "04-10", "04-27", "05-18", "05-28", "05-29", "12-25", "12-26"])
    weather = pl.read_csv(next((folder / "weather").glob("*.txt")), comment_prefix="#", has_header=False, new_columns=["STN", "day", "hour", "T", "FH", "U"]).select(
        time_utc=pl.col("day").cast(str).str.to_datetime("%Y%m%d", time_unit="ns") + pl.duration(hours=pl.col("hour") - 1, time_unit="ns"),
        Temperatuur=pl.col("T") / 10, Windsnelheid=pl.col("FH") / 10)
    shared = hours.join(weather, on="time_utc", how="left").with_columns(
        is_holiday=local.dt.strftime("%m-%d").is_in(holidays.implode()).cast(pl.Int64), weekday=local.dt.weekday().cast(pl.Int64) - 1, hour=local.dt.hour().cast(pl.Int64),
        **{f"before{n}": (local.dt.replace_time_zone(None) - pl.duration(days=n, time_unit="ns")).dt.replace_time_zone("Europe/Amsterdam", ambiguous="earliest", non_existent="null")
           .dt.convert_time_zone("UTC").dt.replace_time_zone(None) for n in (1, 7)}).lazy()
    homes = (pl.scan_parquet(folder / "aggregate/household_calculated.parquet")
             .select(*keys, (pl.col("ReadingDate") - pl.duration(minutes=5, time_unit="ns")).dt.truncate("1h").alias("time_utc"), *(pl.col(old).alias(new) * 12 for old, new in columns.items()))
             .group_by(*keys, "time_utc")
             .agg(*(getattr(pl.col(name), stat)().alias(f"{name}_{stat}") for name in columns.values() for stat in ("min", "max", "mean")),
                  *(pl.col(name).count().alias(f"{name}_n") for name in columns.values()))
             .select(*keys, "time_utc", *(pl.when(pl.col(f"{name}_n") == 12).then(f"{name}_{stat}") for name in columns.values() for stat in ("min", "max", "mean")))
             .collect(engine="streaming").lazy())
    table = homes.select(keys).unique().join(shared, how="cross").join(homes, on=[*keys, "time_utc"], how="left").collect().lazy()
    for n in (1, 7):
        earlier = table.select("HuisIdBSV", time_utc.alias(f"before{n}"), *(pl.col(name).alias(f"{name}_d-{n}") for name in ("net_kw_mean", "Temperatuur")))
        table = table.join(earlier, on=["HuisIdBSV", f"before{n}"], how="left")
    table.drop("before1", "before7").sort(*keys, "time_utc").collect().write_parquet(out, compression="snappy")


def features():
    """The manual's hourly example, beside the same job in Polars, whose start-up is not counted. The two tables must agree."""
    print("\n| Hourly features | Million rows | etd, s | Peak MiB | Polars, s |\n|---|--:|--:|--:|--:|")
    for label, folder in (("30 homes", base()), ("300 homes", linked("300", base(), 10))):
        timed("run", folder)
        (folder / "weather").mkdir(exist_ok=True)
        hours = pd.date_range("2022-12-01", "2024-01-31", freq="h")
        (folder / "weather/made-up.txt").write_text("# STN,YYYYMMDD,HH,T,FH,U\n" + "".join(f"260,{t:%Y%m%d},{t.hour + 1},{i % 251},{i % 97},80\n" for i, t in enumerate(hours)))
        config = (ROOT / "docs/examples/hourly.yaml").read_text().replace("params: {columns: [Temperatuur", "params: {station: 260, columns: [Temperatuur")
        (folder / "hourly.yaml").write_text(config)
        mine, peers, runs, theirs = work / "ours.parquet", work / "theirs.parquet", [], []
        for _ in range(5):
            runs.append(timed("features", folder / "hourly.yaml", "--start", "2023-01-01", "--end", "2023-12-31", "--out", mine))
            start = time.perf_counter()
            features_in_polars(folder, peers)
            theirs.append(time.perf_counter() - start)
        ours = pl.read_parquet(mine)
        polars.testing.assert_frame_equal(ours, pl.read_parquet(peers), check_column_order=False, check_dtypes=False, abs_tol=1e-9)
        print(f"| {label} | {len(ours) / 1e6:.2f} | {statistics.median(run[0] for run in runs):.2f} | {max(run[1] for run in runs):.0f} | {statistics.median(theirs):.2f} |", flush=True)


def scale():
    from_nothing("300 homes in 30 projects", linked("300", base(), 10))
    from_nothing("300 homes in one project", linked("300-one", base(), 10, one_project=True))
    month = generated("30-month", "--households", 30, "--days", 30)
    from_nothing("300 homes, 30 days", linked("300-month", month, 10))
    from_nothing("3,000 homes, 30 days", linked("3000-month", month, 100))


def shapes():
    from_nothing("30 homes, a stage at a time", base(), steps=[("--stages", stage) for stage in STAGES])
    for label, name, write in (
        ("written by Polars", "polars", lambda source, target: pl.read_parquet(source).write_parquet(target)),
        ("written by DuckDB", "duckdb", lambda source, target: duckdb.read_parquet(str(source)).write_parquet(str(target))),
        ("in 53 row groups each", "groups", lambda source, target: pd.read_parquet(source).to_parquet(target, row_group_size=2000)),
        ("newest first", "reversed", lambda source, target: pd.read_parquet(source)[::-1].to_parquet(target, index=False)),
        ("without Diff columns", "bare", lambda source, target: pd.read_parquet(source).filter(regex=r"^validate_|(?<!Diff)$").to_parquet(target)),
        ("40% of readings missing at random", "gaps", thinned(lambda n, random: random.random(n) >= 0.4)),
        ("hourly meters", "hourly", thinned(lambda n, _: np.arange(n) % 12 == 0)),
    ):
        from_nothing(f"30 homes, {label}", rewritten(name, write))
    from_nothing("One home, ten years", generated("decade", "--households", 1, "--projects", 1, "--days", 3650))


def incremental():
    folder = linked("300", base(), 10)
    decisions = folder / "decisions.txt"
    decisions.unlink(missing_ok=True)
    timed("run", folder)
    report("300 homes, nothing changed", folder, [timed("run", folder) for _ in range(5)])
    runs = []
    for household in (5, 6, 7):
        decisions.write_text(f"exclude {household}\n")
        runs.append(timed("run", folder))
    report("300 homes, one left out", folder, runs)
    for command in ("status", "summary", "verify"):
        report(f"300 homes, `etd {command}`", folder, [timed(command, folder) for _ in range(3)])
    decisions.unlink()
    shutil.rmtree(folder / "aggregate")


def in_explorer(name, folder):
    output = subprocess.check_output(["go", "test", "./tui", "-run", "^$", "-bench", f"^Benchmark{name}$"],
                                     cwd=ROOT, env={**os.environ, "ETD_BENCH_DIR": str(folder)}, text=True)
    print(*(" ".join(line.split()) for line in output.splitlines() if line.startswith("Benchmark")), flush=True)


def exports():
    """Each export beside the same COPY in DuckDB, whose start-up is not counted."""
    folder = linked("300", base(), 10)
    timed("run", folder)
    print("\n| Export of 300 homes | Million rows | etd, s | DuckDB, s | Ratio | etd's peak MiB |\n|---|--:|--:|--:|--:|--:|")
    keys, use = "ProjectIdBSV, HuisIdBSV, ReadingDate", "ElektriciteitsgebruikTotaalNetto"
    for label, table, columns, where, sql_where in (
        ("a project's hours, all columns", "household_60min", None, "ProjectIdBSV == 1", None),
        ("a winter's quarter hours in large homes", "household_15min", f"{use},ZonopwekBruto", "Oppervlakte >= 100 && ReadingDate < 2023-03-01",
         f"HuisIdBSV IN (SELECT HuisIdBSV FROM '{folder}/mapped/index.parquet' WHERE Oppervlakte >= 100) AND ReadingDate < '2023-03-01'"),
        ("the steps above a level", "household_calculated", f"{use},Zelfgebruik,ZonopwekBruto", f"{use} > 0.1", None),
        ("all 5-minute rows, 3 columns", "household_5min", f"{use},Zelfgebruik,ZonopwekBruto", "HuisIdBSV > 0", None),
    ):
        for extension in ("csv", "parquet"):
            out, ours, theirs = work / f"export.{extension}", [], []
            sql = f"SELECT {f'{keys},{columns}' if columns else '*'} FROM '{folder}/aggregate/{table}.parquet' WHERE {sql_where or where}"
            for _ in range(5):
                ours.append(timed("export", folder, "--table", table, "--where", where, *(["--columns", columns] if columns else []), "--out", out))
                rows = duckdb.sql(f"SELECT count(*) FROM '{out}'").fetchone()[0]
                out.unlink()
                with duckdb.connect() as peer:
                    peer.execute("SET enable_progress_bar = false")
                    start = time.perf_counter()
                    assert peer.execute(f"COPY ({sql}) TO '{out}'").fetchone()[0] == rows
                    theirs.append(time.perf_counter() - start)
                out.unlink()
            mine, peers = statistics.median(run[0] for run in ours), statistics.median(theirs)
            print(f"| {label}, {extension} | {rows / 1e6:.2f} | {mine:.3f} | {peers:.3f} | {mine / peers:.2f} | {max(run[1] for run in ours):.0f} |", flush=True)
    for out, where in ((work / "all.parquet", ""), (work / "all.csv", "ReadingDate < 2023-02-01")):
        seconds, memory = timed("export", folder, "--table", "household_calculated", "--with-metadata", "--where", where, "--out", out)
        print(f"| every column of household_calculated, {where or 'all rows'}, {out.suffix[1:]} | | {seconds:.2f} | | | {memory:.0f} |", flush=True)
        out.unlink()


def analyses():
    folder = work / "demo-100"
    timed("demo", folder, "--households", 100, "--projects", 1, "--no-ui")
    print("\n| Analysis of 100 homes | Seconds | Peak MiB |\n|---|--:|--:|")
    for command in [*(("analyse", name, folder) for name in ANALYSES), ("report", folder, "--out", work / "report.html")]:
        runs = [timed(*command) for _ in range(5)]
        print(f"| {command[command[0] == 'analyse']} | {statistics.median(run[0] for run in runs):.2f} | {max(run[1] for run in runs):.0f} |", flush=True)
    in_explorer("Analyses", folder)


def interfaces():
    """Every job from the command line, from Go and in the explorer, on three sizes of one project. SEED picks other homes."""
    flag, cells = "ElektriciteitNetgebruikHoogDiff_is_imputed", {}
    for homes, days in ((4, 21), (25, 365), (250, 365)):
        folder, last_day = work / "interfaces", str((pd.Timestamp("2022-12-31") + pd.Timedelta(days=days)).date())
        shutil.rmtree(folder, ignore_errors=True)
        timed("demo", folder, "--households", homes, "--projects", 1, "--days", days, "--seed", os.environ.get("SEED", 2027), "--no-ui")
        meters = ["ElektriciteitNetgebruikHoog", "ElektriciteitNetgebruikLaag", "ElektriciteitsgebruikWarmtepomp", "Zon-opwekTotaal"]
        timed("export", folder, "--table", "mapped", "--columns", ",".join(meters), "--out", folder / "delivery.csv")
        (folder / "pipeline.yaml").write_text((ROOT / "docs/examples/hourly.yaml").read_text() + "imports: [{name: bench, time: {column: ReadingDate}, home: {column: HuisIdBSV}, variables: ["
                                              + ", ".join(f"{{name: {name}}}" for name in meters) + "]}]")
        os.chdir(folder)
        for job, clear, commands in (
            ("import", "imported", ["import delivery.csv --mapped imported/mapped"]),
            ("preview", "aggregate", ["summary"]),
            ("etd", "aggregate", ["run --method etd"]),
            ("run", "aggregate", ["run"]),
            ("summary", "none", ["summary"]),
            ("verify", "none", ["verify"]),
            ("backtest", "none", ["backtest"]),
            ("analyses", "none", [f"analyse {name}" for name in ANALYSES]),
            ("export", "none", [f"export --table household_imputed --where {flag} --columns {flag},ElektriciteitNetgebruikHoogDiff_impute_type --out out.csv"]),
            ("features", "none", [f"features --start 2023-01-01 --end {last_day} --out out.parquet"]),
            ("report", "none", ["report --out out.html"]),
        ):
            runs = []
            for _ in range(3):
                shutil.rmtree(clear, ignore_errors=True)
                parts = [timed(*command.split()) for command in commands]
                runs.append((sum(part[0] for part in parts), max(part[1] for part in parts)))
            output = subprocess.check_output(["go", "test", "./tui", "-run", "^$", "-bench", f"^BenchmarkJobs$/^{job}$", "-benchtime", "3x"], cwd=ROOT, text=True,
                                             env={**os.environ, "ETD_BENCH_DIR": str(folder), "ETD_BENCH_LAST_DAY": last_day})
            seconds = [statistics.median(run[0] for run in runs), *(float(ms) / 1000 for ms in re.findall(r"([\d.]+) ms-median", output))]
            cells.setdefault(job, []).append(" / ".join(f"{value:.2f}" if value >= 0.1 else f"{value:.3f}" for value in seconds))
            if homes == 250:
                print(f"| {job} | {' | '.join(cells[job])} | {max(run[1] for run in runs):.0f} |", flush=True)
        os.chdir(work)
    shutil.rmtree(folder)


def explorer():
    folder = linked("300", base(), 10)
    shutil.rmtree(folder / "aggregate", ignore_errors=True)
    for state in ("before any run", "after a run"):
        print(f"\nThe explorer on 300 homes, {state}:", flush=True)
        # A process each, for a true peak of memory.
        for name in ("FirstFrame", "EveryHousehold", "Keys", "KeysDuringARun"):
            in_explorer(name, folder)
        timed("run", folder)
    shutil.rmtree(folder / "aggregate")


if __name__ == "__main__":
    cases = {case.__name__: case for case in (floor, methods, scale, shapes, incremental, imports, features, exports, analyses, interfaces, explorer)}
    work.mkdir(parents=True, exist_ok=True)
    subprocess.run(["go", "build", "-o", etd, "./cmd/etd"], cwd=ROOT, check=True)
    print("| Input | Million rows | Seconds | Peak MiB | Output MB |\n|---|--:|--:|--:|--:|")
    for name in sys.argv[3:] or cases:
        cases[name]()
