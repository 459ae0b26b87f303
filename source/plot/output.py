"""Names the files, and writes them."""

import warnings
from pathlib import Path

from matplotlib.backends.backend_pdf import PdfPages

from .page import Page
from .result import InputError

FORMATS = ("png", "pdf", "svg")


def plan_files(
    figures: "dict[str, list[Page]]",
    result: Path,
    output: "Path | None",
    kind: "str | None",
) -> "dict[Path, list[Page]]":
    """Only a PDF file takes several pages. In the other formats they are numbered."""
    named = output.suffix[1:].lower() if output else ""
    if output and named in FORMATS:
        pages = [page for figure in figures.values() for page in figure]
        if kind not in (None, named):
            raise InputError(f"{output} is not a name for --format {kind}")
        if len(pages) > 1 and named != "pdf":
            raise InputError(
                f"{output} holds one page, not {len(pages)}; name one figure, "
                "or give -o a directory or a PDF file"
            )
        return {output: pages}
    if output and named and not output.is_dir() and named.isalpha():
        raise InputError(f"-o is {output}, expected a directory, or .png, .pdf or .svg")

    files: dict[Path, list[Page]] = {}
    for name, pages in figures.items():
        for k, page in enumerate(pages):
            is_numbered = len(pages) > 1 and kind != "pdf"
            number = f"-{k + 1:0{len(str(len(pages)))}}" if is_numbered else ""
            file = f"{result.stem}-{name}{number}.{kind or 'png'}"
            files.setdefault((output or result.parent) / file, []).append(page)
    return files


def write_file(path: Path, pages: "list[Page]", dpi: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() != ".pdf":
        pages[0]().savefig(path, dpi=dpi)
        return
    with PdfPages(path) as book:
        for page in pages:
            book.savefig(page(), dpi=dpi)


def write_files(files: "dict[Path, list[Page]]", dpi: int, may_replace: bool) -> None:
    """Writes none if one would be replaced unasked."""
    for path in files:
        if (path.exists() or path.is_symlink()) and not may_replace:
            raise InputError(
                f"{path}: exists; replace it with --force, or choose another place with -o"
            )
    # One line for each glyph that the fonts lack, without Python's traceback.
    warnings.formatwarning = lambda message, *_, **__: f"graft-plot: {message}\n"
    for path, pages in files.items():
        try:
            write_file(path, pages, dpi)
        except OSError as error:
            raise InputError(f"{path}: cannot write: {error.strerror}") from error
        print(f"Wrote {path}", flush=True)
