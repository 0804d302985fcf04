#!/usr/bin/env python3
"""Turn the events of go test into a report of what failed and what was skipped.

    go test -json ./... | test_report.py

It exits with 1 if a test failed, or if one was skipped although ETD_REAL_DATA is set.
"""

import json
import os
import sys
from collections import defaultdict

# go test frames the output of each test with lines that start like this.
FRAMING = ("=== ", "--- SKIP", "--- PASS")


def main() -> None:
    output = defaultdict(list)  # the lines of each package and test that has not ended yet
    passed = 0
    failed = False
    skipped = []

    for line in sys.stdin:
        if not line.startswith("{"):
            print(line, end="")
            continue
        event = json.loads(line)
        action = event["Action"]
        package = event.get("Package")
        test = event.get("Test")

        if action == "build-output":
            print(event["Output"], end="")
        elif action == "output":
            if not event["Output"].lstrip().startswith(FRAMING):
                output[package, test].append(event["Output"])
        elif action == "fail":
            failed = True
            # A panic or a timeout ends a package without ending its tests, whose output then says what happened.
            unfinished = [key for key in output if not test and key[0] == package and key[1]]
            for key in [*unfinished, (package, test)]:
                print(*output.pop(key, []), sep="", end="", flush=True)
        elif action in ("pass", "skip"):
            lines = output.pop((package, test), [])
            if not test:
                print(*lines[-1:], end="", flush=True)
            elif action == "pass":
                passed += 1
            else:
                reason = lines[-1].strip() if lines else "no reason given"
                skipped.append(f"{package} {test}: {reason}")

    print(f"{passed} tests passed, and {len(skipped)} were skipped")
    for entry in sorted(skipped):
        print("  skipped", entry)

    if failed:
        sys.exit("Tests failed.")
    if skipped and os.environ.get("ETD_REAL_DATA"):
        sys.exit("The real data is there, so no test may skip.")


if __name__ == "__main__":
    main()
