"""`arm report`."""

import os
import re
import shlex
from collections.abc import Sequence

from arm.api.emptiness import why_none
from arm.cli.finding import Finding, add_means, rule_parser
from arm.cli.running import check_output
from arm.cli.terminal import say
from arm.display.preview import counted
from arm.runtime.errors import OptionError
from arm.writing.listing import FORMATS


def report(argv: Sequence[str]) -> None:
    """Write the findings and the rules as a web page."""
    parser = rule_parser(
        "arm report",
        "Write one web page that works offline: what goes together, what avoids what,\n"
        "what differs between groups, and the rules, to filter and to download.",
        "arm report sales.csv -o report.html",
        'arm report sales.csv --amount "Quantity * Price" --group Store',
        'arm report january.csv --evaluate february.csv --title "Winter sales"',
    )
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", default="report.html", metavar="FILE", help="where to write (default: report.html)")
    add("--title", metavar="TEXT", help="the heading (default: the input's name)")
    add_means(parser, rules=True)
    arguments = parser.parse_args(argv)
    with Finding(arguments).running() as job:
        check_output(job.path, job.inputs)
        if job.path.lower().endswith(tuple(f".{ending}" for ending in (*FORMATS, "pdf"))):
            raise OptionError(f"A report is a web page, so end {job.path} in .html. For a table, use: arm rules -o")
        from arm.report import write

        _, found = job.rules()
        job.progress("Writing the report", 0, 0)
        title = arguments.title or ", ".join(map(_name, arguments.files))
        command = shlex.join(["arm", "report", *_without_folders(argv, job)])
        write(found, job.path, baskets=job.baskets, title=title, command=command)
        job.confirm(f"a report on {counted(len(found), 'rule')}")
        if not found:
            say(why_none(found, job.baskets))


def _name(path: str) -> str:
    return os.path.basename(os.path.normpath(path))


def _without_folders(argv: Sequence[str], job: Finding) -> list[str]:
    """Call each file by its name alone, since the page will be sent to others."""
    given = job.given("files", "evaluate", "catalogue", "output", "plot", "schema").values()
    paths = [path for each in given for path in ([each] if isinstance(each, str) else each)]
    either = "|".join(map(re.escape, paths))
    return [re.sub(rf"(?s)^(--[\w-]+=|-o)?({either})$", lambda m: (m[1] or "") + _name(m[2]), word) for word in argv]
