"""Commands that show stored results."""

import signal
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from lexboard import benchmark, leaderboard
from lexboard.benchmark.datasets import load_golds
from lexboard.benchmark.results.folder import DEFAULT_FOLDER
from lexboard.cli import options
from lexboard.cli.output import exit_on, say
from lexboard.systems import InputError


def render(
    out: options.Out = DEFAULT_FOLDER,
    others: options.Others = None,
    alone: Annotated[
        bool, Option("--alone", help="Stop showing the folders that --from named before.")
    ] = False,
    gold: Annotated[
        Path | None, Option(metavar="FILE", help="Score again against this corrected gold file.")
    ] = None,
    lang: options.Langs = None,
    columns: options.Columns = None,
    own_instances: Annotated[
        bool, Option("--own-instances", help="Also publish the sentences of your own gold files.")
    ] = False,
) -> None:
    """Write the site to OUT/site from the stored results."""
    if alone and others:
        raise InputError("Pass --from or --alone, not both.")
    site = leaderboard.Site(out, own_instances=own_instances, others=() if alone else others)
    for corrected in load_golds(gold, lang or (), columns=columns) if gold else ():
        site.correct(corrected)
    print(site.render())
    for warning in site.warnings:
        say(warning, style="yellow")


def ui(
    out: options.Out = DEFAULT_FOLDER,
    port: Annotated[int, Option(min=0, max=65535, help="The port to try first.")] = 5000,
    browser: Annotated[bool, Option(help="Open the address in a browser.")] = True,
) -> None:
    """Open MLflow's interface on the stored runs, on this machine only."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), benchmark.serve_ui(out, port) as address:
        print(address, flush=True)
        say("MLflow is at the address above. Stop it with Ctrl-C.")
        if browser:
            webbrowser.open(address)
        threading.Event().wait()


def sync(out: options.Out = DEFAULT_FOLDER) -> None:
    """Log each stored run that MLflow lacks."""
    exit_on(benchmark.sync(out))
    say("MLflow has every stored run.")
