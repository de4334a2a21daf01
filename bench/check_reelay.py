"""Checks enforce's first violations against Reelay's.

The `timescales` group runs this, with one claim a line on standard input.
"""

import json
import sys
from typing import TypedDict

import reelay


class Claim(TypedDict):
    """The row at which enforce first finds a formula false, if it does."""

    name: str
    pattern: str
    signals: list[str]
    rows: list[list[bool]]
    first_violation: int | None


def first_violation(claim: Claim) -> int | None:
    """Return the row at which Reelay first finds the formula false."""
    monitor = reelay.discrete_timed_monitor(claim["pattern"], condense=False)
    for number, row in enumerate(claim["rows"]):
        if not monitor.update(dict(zip(claim["signals"], row, strict=True)))["value"]:
            return number
    return None


def main() -> None:
    """Exit with a message at the first disagreement, or print a summary."""
    traces = violated = 0
    for line in sys.stdin:
        claim: Claim = json.loads(line)
        ours, theirs = claim["first_violation"], first_violation(claim)
        if ours != theirs:
            sys.exit(f"{claim['name']}: enforce says row {ours}, Reelay row {theirs}")
        traces += 1
        violated += ours is not None
    print(f"agree on {traces} traces, {violated} of them violating")


if __name__ == "__main__":
    main()
