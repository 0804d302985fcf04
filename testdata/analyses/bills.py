"""Works bills out with pandas, from the formulas in docs/bill.md and the example rates.

    python bills.py > bills.json

The homes and the prices are those of bill_test.go, which has the same formulas. expected.py uses bills() for the demo.
"""
import json

import numpy as np
import pandas as pd

ZONE = "Europe/Amsterdam"
VAT, TAX, REBATE, GRID_FEE, STANDING_CHARGE = 0.21, 0.09, 520, 390, 72


def lines(steps, step, year, contract, net_metering):
    """One bill, from a year's steps with their import, export and price in euros per kWh."""
    taken, given = steps["import"].sum(), steps["export"].sum()
    netted = min(taken, given) if net_metering else 0
    share = len(steps) * step / (pd.Timestamp(f"{year + 1}", tz=ZONE) - pd.Timestamp(f"{year}", tz=ZONE))
    if contract == "fixed":
        supply, pay, fee = 0.12 * (taken - netted), 0.06 * (given - netted), 0.04 * given
    else:
        cost, worth = (steps[["import", "export"]].mul(steps.price, axis=0)).sum(skipna=False)
        part = netted / given if given else 0
        supply, pay, fee = cost + 0.02 * (taken - netted) - part * worth, (1 - part) * worth, 0.02 * given
    taxable = {"supply": supply, "feed_in_fee": fee, "standing_charge": STANDING_CHARGE * share,
               "grid_fee": GRID_FEE * share, "energy_tax": TAX * (taken - netted), "tax_rebate": -REBATE * share}
    bill = {**taxable, "vat": VAT * sum(taxable.values()), "feed_in_pay": -pay}
    return {name: round(amount, 2) for name, amount in {**bill, "total": sum(bill.values())}.items()}


def bills(homes, prices):
    """The table lines. Homes have kWh by the start of their steps in UTC, and prices EUR/MWh per five minutes."""
    rows = []
    for home, steps in homes.items():
        step = steps.index[1] - steps.index[0]
        steps = steps.assign(price=prices.resample(step).mean() / 1000).dropna(subset=["import", "export"])
        for year, own in steps.groupby(steps.index.tz_localize("UTC").tz_convert(ZONE).year):
            if len(own) * step >= pd.Timedelta(hours=23):
                rows += [{"HuisIdBSV": home, "year": year, "contract": contract, "net_metering": "yes" if net_metering else "no",
                          **lines(own, step, year, contract, net_metering)}
                         for contract in ("fixed", "dynamic") for net_metering in (True, False)]
    return pd.DataFrame(rows)


def scattered(moments, factor):
    """From 0 to 1, and other in each step."""
    minutes = (moments - pd.Timestamp("1970")) // pd.Timedelta(minutes=1)
    return np.asarray(minutes * factor % 1009 / 1009)


def home(step, first, last, solar):
    starts = pd.date_range(first, last, freq=step, inclusive="left")
    hours = pd.Timedelta(step) / pd.Timedelta(hours=1)
    is_day = (starts.hour >= 9) & (starts.hour < 15)
    return pd.DataFrame({"import": (0.1 + scattered(starts, 37)) * hours,
                         "export": solar * scattered(starts, 91) * is_day * hours}, starts)


if __name__ == "__main__":
    starts = pd.date_range("2022-12-01", "2023-09-30 22:00", freq="h", inclusive="left")
    starts = starts.append(pd.date_range("2023-09-30 22:00", "2024-02-01", freq="15min"))
    prices = pd.Series(np.floor(40000 * scattered(starts, 53)) / 100 - 50, starts).resample("5min").ffill()
    homes = {1: home("5min", "2022-12-22", "2024-01-11", 2), 2: home("15min", "2022-12-22", "2024-01-11", 8),
             3: home("1h", "2022-12-22", "2024-01-11", 3), 4: home("15min", "2023-03-02", "2023-11-07", 0)}
    table = bills(homes, prices)
    print(json.dumps({"Request": {"Name": "bill"},
                      "Tables": {"lines": {"Rows": len(table), "Every": 1, "Columns": table.to_dict("list")}}}))
