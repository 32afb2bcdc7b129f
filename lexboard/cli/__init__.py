"""The `lexboard` command: thin commands over the other three packages."""

import gc


def main() -> None:
    # Imports and large files make millions of objects that all stay, so collecting often is waste.
    gc.set_threshold(100_000)
    from lexboard.cli.app import invoke

    try:
        invoke()
    finally:
        gc.freeze()  # Spares a last collection of all that the libraries hold.
