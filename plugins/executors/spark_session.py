"""Finding or starting a Spark session, and explaining its failures."""

import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import arm
from arm.errors import Error, OptionError, StrategyError

_QUIET = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
_LOOPBACK = {"spark.driver.bindAddress": "127.0.0.1", "spark.driver.host": "127.0.0.1"}


def session(master: str | None, workers: int) -> Any:
    """Return the caller's session. Where there is none, start one, which stays for later jobs."""
    from pyspark.sql import SparkSession

    active = SparkSession.getActiveSession() or SparkSession._instantiatedSession
    if active is None:
        submitted = "PYSPARK_GATEWAY_PORT" in os.environ  # then spark-submit has chosen the master
        return _started(master or (None if submitted else f"local[{workers},2]"))
    if master not in (None, running := active.conf.get("spark.master", None)):
        raise OptionError(f"A Spark session on {running} is running already. Stop it first, or leave out --master.")
    return active


def _started(master: str | None) -> Any:
    import pyspark

    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=home and os.path.join(home, "bin")):
        place = f"is not in JAVA_HOME ({home})" if home else "is not installed"
        raise Error(
            f"Spark needs Java 17 or later, which {place}. On Debian or Ubuntu: apt install default-jre-headless"
        )
    settings = _QUIET | ({"spark.master": master} if master else {})
    if master and master.startswith("local"):
        settings |= _LOOPBACK | {"spark.executorEnv.PYTHONPATH": os.path.dirname(os.path.dirname(arm.__file__))}
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("SPARK_HOME", os.path.dirname(pyspark.__file__))  # these two are for local-cluster
        os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
    with explained(f"Spark did not start on {master}", "Check --master, and that Java is version 17 or later."):
        return pyspark.sql.SparkSession.builder.appName("arm").config(map=settings).getOrCreate()


@contextmanager
def this_python(context: Any) -> Iterator[None]:
    """Have functions that are defined in the block run on this interpreter, if the workers are on this machine.

    PySpark's own default is the first `python3` on the path, which in a notebook often lacks this package.
    """
    before = context.pythonExec
    if context.master.startswith("local") and "PYSPARK_PYTHON" not in os.environ:
        context.pythonExec = sys.executable
    try:
        yield
    finally:
        context.pythonExec = before


@contextmanager
def explained(what: str, remedy: str) -> Iterator[None]:
    """Turn an exception from Spark, with its pages of stack trace, into one line."""
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    try:
        with warnings.catch_warnings():
            # That warning is about conversions to and from pandas. Here data crosses only as Arrow.
            warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
            yield
    except (Py4JError, PySparkException) as error:
        causes = re.findall(r"^[\w.: ]*?(\w*(?:Error|Exception): .+)", str(error), re.MULTILINE)
        cause = (causes[-1] if causes else str(error).strip().partition("\n")[0]).rstrip(".")
        if cause.startswith("ModuleNotFoundError"):
            remedy = "Install this package on every worker, and set PYSPARK_PYTHON to the Python that has it."
        raise StrategyError(f"{what}: {cause}. {remedy}") from error
