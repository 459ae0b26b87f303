"""The command line."""

import argparse
import sys
from pathlib import Path

from .data import data_pages
from .intervals import interval_pages
from .marginals import MARGINALS_PER_PAGE, marginal_pages
from .output import FORMATS, plan_files, write_files
from .page import Page, set_style
from .pairs import pair_pages
from .result import InputError, read_result
from .selection import select
from .stages import stage_pages

# Each figure, and what it needs.
FIGURES = {
    "marginals": "a parameter",
    "intervals": "two parameters of one block",
    "pairs": "two parameters",
    "stages": "a stage",
    "data": "a data set with observed data or predictions",
}


def parse_arguments(words: "list[str]") -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="graft-plot",
        description="Draws a result of graft sample, into RESULT-FIGURE.png beside it.",
    )
    add = parser.add_argument
    add("result", type=Path, metavar="RESULT", help="a file that graft sample wrote")
    add(
        "figures",
        nargs="*",
        default=[],
        metavar="FIGURE",
        help=f"{', '.join(FIGURES)}; by default, all that apply",
    )
    add(
        "-p",
        "--parameters",
        nargs="+",
        action="extend",
        default=[],
        metavar="NAME",
        help="blocks, or entries such as 'slip[3]', 'slip[0,5]' or 'slip[0:100:10]'",
    )
    add(
        "--all",
        action="store_true",
        help=f"every marginal, in pages; otherwise {MARGINALS_PER_PAGE}, or those of -p",
    )
    add("-o", "--output", type=Path, help="a directory, or a .png, .pdf or .svg file")
    add("--format", choices=FORMATS, help="png by default")
    add("--dpi", type=int, default=150, help="dots per inch; 150 by default")
    add("--force", action="store_true", help="replace files that exist")
    arguments = parser.parse_intermixed_args(words)
    for figure in arguments.figures:
        if figure not in FIGURES:
            parser.error(
                f'there is no figure "{figure}", expected {", ".join(FIGURES)}'
            )
    if not 20 <= arguments.dpi <= 1200:
        parser.error(f"--dpi is {arguments.dpi}, expected 20 to 1200")
    return arguments


def plot(arguments: argparse.Namespace) -> None:
    result = read_result(arguments.result)
    parameters = select(result.blocks, arguments.parameters)
    wants_all = arguments.all or bool(arguments.parameters)
    makers = {
        "marginals": lambda: marginal_pages(result, parameters, wants_all),
        "intervals": lambda: interval_pages(result, parameters),
        "pairs": lambda: pair_pages(result, parameters),
        "stages": lambda: stage_pages(result),
        "data": lambda: data_pages(result),
    }
    figures: dict[str, list[Page]] = {}
    for name in arguments.figures or FIGURES:
        figures[name] = makers[name]()
        if arguments.figures and not figures[name]:
            raise InputError(f"{result.path}: the figure {name} needs {FIGURES[name]}")
    files = plan_files(figures, result.path, arguments.output, arguments.format)
    for path in files:
        if path.exists() and path.samefile(result.path):
            raise InputError(f"{path}: is the result itself; choose another name")
    set_style()
    write_files(files, arguments.dpi, arguments.force)
    if result.warning:
        print(f"graft-plot: not converged: {result.warning}", file=sys.stderr)


def main(words: "list[str]") -> int:
    try:
        plot(parse_arguments(words))
    except InputError as error:
        print(f"graft-plot: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
