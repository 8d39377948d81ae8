"""`arm strategies` and `arm check`."""

from collections.abc import Sequence

from arm.cli import flags, terminal
from arm.display.names import visible
from arm.mining import registry
from arm.runtime.dependencies import install_command
from arm.runtime.errors import StrategyError
from arm.strategies import METHODS


def strategies(argv: Sequence[str]) -> int:
    """List the strategies, by kind."""
    parser = flags.Parser(prog="arm strategies", description="List every strategy, built in or from another package.")
    parser.add_argument("kind", nargs="?", choices=METHODS, metavar="KIND", help=f"only one of: {', '.join(METHODS)}")
    wanted = parser.parse_args(argv).kind
    loaded = []
    for name in registry.names():
        try:
            loaded.append(registry.load(name))
        except StrategyError as error:  # one broken package should not hide the rest
            terminal.say(error.message)
    width = max(len(strategy.name) for strategy in loaded)
    for kind in [wanted] if wanted else METHODS:
        print(f"{kind}s (--{kind} NAME)")
        for strategy in (strategy for strategy in loaded if strategy.kind == kind):
            needs = "".join(f". Needs {module}: {install_command(module)}" for module in registry.missing(strategy)[:1])
            print(terminal.hanging(f"  {visible(strategy.name):<{width}}  ", visible(strategy.summary + needs)))
    return 0


def check(argv: Sequence[str]) -> int:
    """Run the public checks on strategies. The status is 1 if any fails."""
    parser = flags.Parser(
        prog="arm check",
        description="Test strategies on small and large generated baskets.\n"
        "A failure shows the smallest case found, as Python that runs it again.",
        epilog="examples:\n  arm check hash-tree\n  arm check my_counter.py:MyCounter --examples 500",
    )
    add = parser.add_argument
    add("names", nargs="+", metavar="NAME", help="a strategy's name, or file.py:Class")
    add("--examples", type=flags.positive, metavar="N", help="small inputs to try for each check (default: 100)")
    add("--seed", type=flags.whole, metavar="N", help="another seed tries other inputs")
    add("--timeout", type=flags.positive, metavar="SECONDS", help="stop a case that takes longer (default: 60)")
    arguments = parser.parse_args(argv)
    chosen = [registry.get(name) for name in arguments.names]
    from arm.testing import CheckError, check_strategy

    status = 0
    for name, strategy in zip(arguments.names, chosen, strict=True):
        try:
            passed = check_strategy(name, **flags.given(arguments, ("examples", "seed", "timeout")))
        except CheckError as error:
            terminal.say(error.message)
            status = 1
        else:
            print(visible(f"The {strategy.kind} {strategy.name!r} passed every check:"))
            print("\n".join(terminal.hanging("  ok  ", line) for line in passed), flush=True)
    return status
