"""Where a report came from, told without the folders of whoever made it."""

import argparse
import ntpath
import re
import shlex

from arm.data.baskets import Reading
from arm.runtime.messages import Spelling, spelled

_SOURCE = re.compile(r"Read (?P<folder>(?:(?!: ).)*[/\\])?(?P<name>.+?): ")


def told(reading: Reading, spelling: Spelling) -> Reading:
    """Return a reading's summary and notices, with files called by their names alone.

    >>> told(Reading("Read /home/me/sales.csv: long layout, amounts from a/b."), str).summary
    'Read sales.csv: long layout, amounts from a/b.'
    """
    source = _SOURCE.match(reading.summary)
    catalogues = reading.schema.catalogue if reading.schema else ()
    folders = [source and source["folder"], *(path.removesuffix(ntpath.basename(path)) for path in catalogues)]
    known = "|".join(map(re.escape, sorted(filter(None, folders), key=len, reverse=True)))
    texts = (spelled(text, spelling) for text in (reading.summary, *reading.notices))
    summary, *notices = (re.sub(rf"(?<!\w)(?:{known})", "", text) for text in texts)
    return Reading(summary, tuple(notice for notice in notices if notice != summary))


def other_name(ours: Reading, theirs: Reading | None) -> str:
    r"""Return what to call the other baskets: by the name of their file, where they had one.

    >>> [other_name(Reading("Read a list: "), Reading(f"Read {source}: ")) for source in (r"C:\My files\May", "a list")]
    ['May', 'the other data']
    """
    first, second = (_SOURCE.match(reading.summary) if reading else None for reading in (ours, theirs))
    if not second or not (second["folder"] or "." in second["name"]):
        return "the other data"
    return f"the other {second['name']}" if first and first["name"] == second["name"] else second["name"]


def is_arm_report(command: str | None) -> bool:
    """Tell whether the page was made on the command line, so that its advice should name flags."""
    return (command or "").startswith("arm report ")


def export(command: str | None) -> str:
    """Return the command, or else the Python, that writes every rule of a report to a file.

    >>> export("arm report 'my sales.csv' --title Sales --min-lift 2 -o page.html")
    "arm rules 'my sales.csv' --min-lift 2 -o rules.csv"
    """
    if command is None or not is_arm_report(command):
        return 'rules.write("rules.csv")'
    own = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    own.add_argument("-o", "--output", "--title")
    return shlex.join(["arm", "rules", *own.parse_known_args(shlex.split(command)[2:])[1], "-o", "rules.csv"])
