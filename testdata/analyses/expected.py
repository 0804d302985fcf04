"""Works the analyses out with pandas, from their definitions in docs/analyses.md.

    etd demo DIR --no-ui --households 12 && etd run DIR --method etd
    python expected.py DIR > expected.json

Each case has a request, facts, and tables as columns. Of a long table it keeps every nth row.
"""
import itertools
import json
import sys

import numpy as np
import pandas as pd

from bills import bills

DEMO, ZONE = sys.argv[1], "Europe/Amsterdam"
IMPORT, EXPORT, PUMP = "ElektriciteitsgebruikTotaalNetto", "TerugleveringTotaalNetto", "ElektriciteitsgebruikWarmtepompDiff"
HEAT, DOMESTIC, PV = "WarmteproductieWarmtepompDiff", "ElektriciteitsgebruikTotaalHuishoudelijk", "ZonopwekBruto"
rows = pd.read_parquet(f"{DEMO}/aggregate/household_calculated.parquet")
stamped = rows
rows = rows[rows.duplicated("HuisIdBSV")].assign(ReadingDate=lambda r: r.ReadingDate - pd.Timedelta(minutes=5))  # by their start
index = pd.read_parquet(f"{DEMO}/mapped/index.parquet").set_index("HuisIdBSV")
knmi = pd.read_csv(f"{DEMO}/weather/synthetic_260.txt", comment="#", names=["STN", "day", "HH", "FH", "T", "U", "Q"])
all_hours = pd.Series(knmi["T"].values / 10, pd.to_datetime(knmi.day.astype(str)) + pd.to_timedelta(knmi.HH - 1, unit="h"))
hourly = all_hours["2022-12-31 23:00":"2024-01-01 22:00"]
cases = []


def wide(column, project=2, rows=rows):
    """A column per home."""
    return rows[rows.ProjectIdBSV == project].pivot(index="ReadingDate", columns="HuisIdBSV", values=column).astype(float)


def mean(table):
    return table.mean(axis=1).where(table.count(axis=1) >= 0.6 * table.shape[1])


def by_date(series):
    """Groups by the date on the wall."""
    return series.groupby(local(series.index).tz_localize(None).normalize())


def daily(series):
    """Null unless a day has all of its 23, 24 or 25 hours."""
    sums = by_date(series).sum()
    return sums.where(by_date(series).count().eq(12 * hours_in(sums.index), axis=0))


def hours_in(dates):
    return pd.Series(((dates + pd.Timedelta(days=1)).tz_localize(ZONE) - dates.tz_localize(ZONE)) / pd.Timedelta(hours=1), dates)


def local(stamps):
    return stamps.tz_localize("UTC").tz_convert(ZONE)


def text(stamp):
    return local(stamp).isoformat(" ", "minutes")


def case(request, facts, imputed=None, **tables):
    kept = {}
    for name, table in tables.items():
        every = len(table) // 25 + 1
        kept[name] = {"Rows": len(table), "Every": every, "Columns": json.loads(table.iloc[::every].to_json(orient="split", double_precision=9))}
        kept[name]["Columns"] = dict(zip(kept[name]["Columns"]["columns"], map(list, zip(*kept[name]["Columns"]["data"]))))
    cases.append({"Request": {"Where": "ProjectIdBSV == 2", **request}, "Facts": {k: float(v) for k, v in facts.items()}, "Imputed": imputed, "Tables": kept})


def profile(request, series, week=False, keep=lambda t: t == t, imputed=None):
    t = local(series.index)
    series, t = series[keep(t)], t[keep(t)]
    d = series.groupby(([t.dayofweek] if week else []) + [t.strftime("%H:%M")]).describe()
    d = d.rename(columns={"count": "n", "25%": "q1", "50%": "median", "75%": "q3"}).drop(columns="std")
    d["time"] = [f"{'Mon Tue Wed Thu Fri Sat Sun'.split()[k[0]]} {k[1]}" if week else k for k in d.index]
    case(request, {"highest_mean": d["mean"].max(), "lowest_mean": d["mean"].min()}, imputed, profile=d)


outdoors = by_date(all_hours).mean().where(by_date(all_hours).count() >= 20)["2023-01-01":"2024-01-01"]
homes = wide(IMPORT)
power = 12 * mean(homes)
filled = (wide("ElektriciteitNetgebruikHoogDiff_is_imputed") == 1) | (wide("ElektriciteitNetgebruikLaagDiff_is_imputed") == 1)
profile({"Name": "day-profile"}, power, imputed=filled.values.mean())
profile({"Name": "day-profile", "Season": "winter", "DayType": "weekend", "Unit": "kWh"}, power / 12, keep=lambda t: t.month.isin([12, 1, 2]) & (t.dayofweek >= 5))
profile({"Name": "day-profile", "MeasuredOnly": True, "PerArea": True}, 12 * mean(homes.mask(filled) * 100 / index.Oppervlakte[homes.columns].astype(float)))
profile({"Name": "week-profile", "Variable": PUMP, "Where": "HuisIdBSV == 5", "Season": "summer"}, 12 * wide(PUMP)[5], True, lambda t: t.month.isin([6, 7, 8]))

curves, share = {"import": power.dropna(), "export": 12 * mean(wide(EXPORT)).dropna()}, np.linspace(0, 1, 1001)
case({"Name": "load-duration", "Threshold": 2.0005},
     {f"{name}_{fact}": v for name, c in curves.items() for fact, v in {"peak": c.max(), "median": c.median(), "share_above": (c > 2.0005).mean()}.items()},
     curve=pd.DataFrame({"hours": share * len(curves["import"]) / 12, **{name: c.quantile(1 - share).values for name, c in curves.items()}}))

top = power.nlargest(10)
at, three_days = homes.loc[top.index], pd.Timedelta(days=3)
case({"Name": "peaks"}, {"peak": top.iloc[0]},
     peaks=pd.DataFrame({"time": map(text, top.index), "mean": top.values, "largest_home": at.idxmax(axis=1).values, "its_percent": (100 * at.max(axis=1) / at.sum(axis=1)).values,
                         "imputed_percent": (100 * at.where(filled).sum(axis=1) / at.sum(axis=1)).values}),
     HoogstePiekWeek=power[top.index[0] - three_days:top.index[0] + three_days].to_frame("mean"))

rolling = power.rolling(7 * 288, min_periods=7 * 144).mean().iloc[7 * 288 - 1:]
case({"Name": "extremes", "Days": 7}, {"highest": rolling.max(), "lowest": rolling.min()},
     periods=pd.DataFrame({"to": [text(end + pd.Timedelta(minutes=5)) for end in (rolling.idxmax(), rolling.idxmin())]}))

days = daily(power) / 12 / hours_in(outdoors.index)
case({"Name": "simultaneity"}, {
    "gelijktijdigheid": homes.sum(axis=1).max() / homes.max().sum(),
    "rolling_days_over_steps": days.rolling(14, min_periods=7).mean().max() / power.rolling(14 * 288, min_periods=14 * 144).mean().max(),
    "day_over_step": days.max() / power.max()})

sizes = pd.DataFrame([{"homes": size, "factor": (g := homes[list(group)]).sum(axis=1, skipna=False).max() / g.max().sum()}
                      for size in (1, 2, 4) for group in itertools.combinations(homes, size)]).groupby("homes").factor.agg(factor="mean", lowest="min", highest="max").reset_index()
case({"Name": "coincidence"}, {"factor": sizes.factor.iloc[-1]}, sizes=sizes)



def quarters(column):
    """All twelve homes in kW. The third project has a value per quarter already."""
    fine = pd.concat([wide(column, project) for project in (1, 2)], axis=1).resample("15min").sum(min_count=3)
    return 4 * pd.concat([fine, wide(column, 3).shift(-10, freq="min")], axis=1).dropna()


def design(table):
    """Twelve homes have so few groups of these sizes that all are drawn."""
    median = lambda size: np.median([table[list(group)].mean(axis=1).max() for group in itertools.combinations(table, size)])
    return pd.DataFrame([{"homes": size, "peak_per_home": median(size)} for size in (1, 2, 11, 12)])


case({"Name": "design-peak", "Where": "", "Sizes": "1,2,11,12"}, {"sample_peak": quarters(IMPORT).mean(axis=1).max()},
     sizes=design(quarters(IMPORT)), export=design(quarters(EXPORT)))

fortnight, use = hourly.rolling(336).mean(), daily(mean(homes))
coldest = by_date(pd.Series(1, pd.date_range(end=fortnight.idxmin(), periods=336, freq="h"))).sum().reindex(use.index) > 12
case({"Name": "temperature"}, {"coldest_mean_temperature": fortnight.min(), "use_in_coldest": use[coldest].mean(), "use": use.mean()},
     days=pd.DataFrame({"value": use, "Temperatuur": outdoors, "Koudste2WkTemperatuur": coldest}))

points = pd.DataFrame({"value": daily(mean(wide("ElektriciteitsgebruikTotaalWarmtepomp"))), "Temperatuur": outdoors}).dropna()
# A day does not count if most of its use is a fill, and most of it lies in a gap of over 25 hours in most homes.
heating = wide("ElektriciteitsgebruikTotaalWarmtepomp")
filled_share = by_date(heating.where(wide(PUMP + "_is_imputed") == 1).sum(axis=1)).sum() / by_date(heating.sum(axis=1)).sum()
in_long_gap = (wide(PUMP + "_is_imputed") == 1).apply(lambda gap: gap & (gap.groupby((~gap).cumsum()).transform("sum") > 25 * 12))
unread = ((by_date(in_long_gap).mean() > 0.5).mean(axis=1) > 0.5) & (filled_share > 0.5)
points = points[~unread[points.index]]
fits = {limit: np.polyfit((limit - points.Temperatuur).clip(lower=0), points.value, 1, full=True) for limit in np.arange(50, 221) / 10}
limit = min(fits, key=lambda k: fits[k][1][0])
(slope, base), residual = fits[limit][0], fits[limit][1][0]
case({"Name": "signature"}, {"stookgrens": limit, "slope": slope, "base": base, "r_squared": 1 - residual / (points.value.var(ddof=0) * len(points))}, days=points)


def in_service(column, meter):
    """Without what was filled in before the first reading and after the last."""
    read = wide(meter + "Original", rows=stamped).notna()
    within = read.cummax().shift(fill_value=False) & read[::-1].cummax()[::-1]
    return wide(column).where(within.iloc[1:].values)


heat, pump = in_service(HEAT, HEAT[:-4]) * 277.778, in_service(PUMP, PUMP[:-4])
heat, pump = heat.where(pump.notna()), pump.where(heat.notna())
both = by_date(pd.DataFrame({"heat_kwh": heat.sum(axis=1), "electricity_kwh": pump.sum(axis=1)})).sum()
cop = lambda key: both.groupby(key).sum().assign(cop=lambda d: d.heat_kwh / d.electricity_kwh)
case({"Name": "cop"}, {"cop": both.heat_kwh.sum() / both.electricity_kwh.sum()}, months=cop(both.index.strftime("%Y-%m")), temperatures=cop(np.floor(outdoors.round(6) / 2 + 0.5)))

METERS = ["ElektriciteitNetgebruikHoog", "ElektriciteitNetgebruikLaag", "ElektriciteitTerugleveringHoog", "ElektriciteitTerugleveringLaag", "Zon-opwekTotaal",
          *("Elektriciteitsgebruik" + device for device in ("WTW", "Warmtepomp", "Booster", "Boilervat", "Radiator"))]


def counted(meter):
    """The rises between readings, less leaps of over 3 times the highest limit."""
    def of_home(readings):
        rises = readings.dropna().diff()
        steps = rises.index.to_series().diff() / pd.Timedelta(minutes=5)
        return rises[rises <= 4.5 * steps].sum(min_count=1)
    return wide(meter + "Original", rows=stamped).apply(of_home)


deviation = sum((wide(PV if m.startswith("Zon") else m + "Diff").sum() - counted(m)).abs().fillna(0) for m in METERS)
own = wide("Zelfgebruik")
solar, negative = wide(PV).where(own.notna()).sum(), (wide(DOMESTIC) < -0.005).sum()
case({"Name": "balance"}, {"self_consumption": own.sum().sum() / solar.sum(), "negative_steps": negative.sum()},
     homes=pd.DataFrame({"deviation_kwh": deviation, "pv_kwh": wide(PV).sum(), "self_consumption_percent": 100 * own.sum() / solar, "negative_steps": negative}))

any_filled = sum(wide(m + "Diff_is_imputed") == 1 for m in METERS) > 0
warm = outdoors > 18


def over_season(days, of_home):
    """Each home's measure from its own days, and from the mean of the others on all of the project's days and on its own."""
    spans = days.notna().cummax() & days.notna()[::-1].cummax()[::-1]
    days = days[days.count(axis=1) >= np.maximum(0.6 * spans.sum(axis=1), FEWEST)]
    others = {home: days.drop(columns=home).mean(axis=1) for home in days}
    return pd.Series({home: of_home(home, days[home], others[home], others[home].where(days[home].notna())) for home in days})


def completed(days):
    """A date that two years have counts half in each."""
    total = lambda own: (own / own.groupby(own.index.strftime("%m-%d")).transform("size")).sum()
    return over_season(days, lambda home, own, on_all, on_own: total(own) * total(on_all) / total(on_own))


FEWEST = 3  # of the project's four homes
hours = 1000 * wide(DOMESTIC).mask(any_filled).resample("h").sum(min_count=12)
lowest = by_date(hours).min().where(by_date(hours).count() >= 20)
of_device = lambda device: daily(in_service(f"Elektriciteitsgebruik{device}Diff", f"Elektriciteitsgebruik{device}"))
elements = [of_device(device) for device in ("Booster", "Boilervat")]
measures = {
    "standby": over_season(lowest, lambda home, own, on_all, on_own: hours[home].quantile(0.05) + on_all.quantile(0.05) - on_own.quantile(0.05)),
    "elements": completed(sum(days.apply(lambda own: own if own.count() else own.fillna(0)) for days in elements)),
    "low COP": completed(by_date(heat).sum(min_count=1)) / completed(by_date(pump).sum(min_count=1)),
    "warm-weather heating": completed(of_device("Warmtepomp").mul(warm, axis=0)),
    "weak PV": completed(daily(in_service(PV, "Zon-opwekTotaal")) / (index.PVAantalPanelen * index.PVWattpiekPerPaneel / 1000).astype(float)[homes.columns]),
}
table = pd.concat([pd.DataFrame({"HuisIdBSV": v.index, "check": name, "value": v.values, "project_median": v.median(), "project_spread": 1.4826 * (v - v.median()).abs().median()})
                   for name, v in measures.items()])
case({"Name": "waste"}, {"findings": 1, "kwh_per_year": (v := measures["warm-weather heating"])[5] - v.median()}, measures=table)

market = pd.read_csv(f"{DEMO}/synthetic_prices.csv", index_col=0, parse_dates=True).price.reindex(homes.index, method="ffill")
case({"Name": "bill"}, {}, lines=bills({home: pd.DataFrame({"import": homes[home], "export": wide(EXPORT)[home]}) for home in homes}, market))

# Home 5 has readings at both ends of the year, which on the wall lacks only its first hour. No reading vouches for the step in which its import leapt.
sound = rows[(rows.HuisIdBSV == 5) & (rows.ReadingDate < "2023-12-31 23:00")].copy()
sound.loc[sound.ElektriciteitNetgebruikLaagDiff_impute_type == 128, [IMPORT, "Netuitwisseling", DOMESTIC]] = np.nan
totals = {"import": IMPORT, "export": EXPORT, "net": "Netuitwisseling", "pv": PV, "heat_pump": PUMP,
          "building": "ElektriciteitsgebruikTotaalGebouwgebonden", "household": DOMESTIC}
case({"Name": "statement", "Where": "HuisIdBSV == 5"}, {}, quantities=pd.DataFrame({"quantity": list(totals), "counted": [sound[c].sum() for c in totals.values()]}))

# The demo's compressors draw over 0.4 kW and rest at 20 W. A stop within a step does not occur.
kW = 12 * wide(PUMP, 1).mask(wide(PUMP + "_is_imputed", 1) == 1)
starts = ((kW > 0.25) & (kW.shift() <= 0.25)).sum()
case({"Name": "heat-pump", "Where": "ProjectIdBSV == 1"}, {"starts": starts.sum()}, homes=pd.DataFrame({"starts": starts, "days": kW.count() / 288}))

print("[\n" + ",\n".join(json.dumps(c) for c in cases) + "\n]")
