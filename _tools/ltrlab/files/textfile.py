"""A user's file as text, and errors that point into it."""

import gzip
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from ltrlab.core.threads import run_together
from ltrlab.files.limits import MAX_LINE_LENGTH, MAX_LINES

Parsed = TypeVar("Parsed")

BLOCK_LENGTH = 1 << 19
_BLOCKS_AT_ONCE = 8
TOP_LINES = 50  # a header is looked for among these
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*["}]')
_SAVE_AS_TEXT = "save it as UTF-8 text (in a spreadsheet, as 'CSV UTF-8'), or unpack it if a zip"


def line_error(path: Path, line: int, problem: str) -> ValueError:
    """The error for a problem on one line of a file."""
    return ValueError(f"{path}, line {line}: {problem}")


def quoted(text: str) -> str:
    """Text from a file, made short and printable enough for a one-line message."""
    return repr(text if len(text) <= 60 else text[:60] + "…")


def listed(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - 12:,} more" if len(names) > 12 else ""
    return ", ".join(map(quoted, names[:12])) + more


def short_names(paths: Sequence[Path]) -> list[str]:
    """What to call each of several files: its name, or its whole path if two share a name."""
    for names in ([path.name for path in paths], list(map(str, paths))):
        if len(set(names)) == len(paths):
            return names
    raise ValueError(f"{max(paths, key=paths.count)}: this file is given twice; give it once")


def is_gzip(path: Path) -> bool:
    if path.is_fifo() or path.is_char_device():
        raise ValueError(f"{path}: a pipe cannot be read twice; save the data to a file")
    with path.open("rb") as raw:
        return raw.read(2) == b"\x1f\x8b"


def unpacked(path: Path) -> pa.NativeFile:
    return pa.input_stream(path, compression="gzip" if is_gzip(path) else None)


def form_of(path: Path) -> str:
    """ "Parquet", "JSON" or "text", from the first bytes. A folder holds Parquet files."""
    if path.is_dir():
        return "Parquet"
    with unpacked(path) as stream:
        try:
            start = stream.read(100)
        except OSError:  # `text_blocks` says what is wrong
            return "text"
    return "Parquet" if start.startswith(b"PAR1\x15") else "JSON" if _JSON.match(start) else "text"


def text_blocks(path: Path) -> Iterator[tuple[int, str]]:
    """Read a plain or gzipped UTF-8 file a block of whole lines at a time.

    Yields:
        The number of the block's first line, and its text. Every line ends in a line feed.
    """
    line = 1
    try:
        with (gzip.open if is_gzip(path) else open)(path, "rt", encoding="utf-8-sig") as file:
            while block := file.read(BLOCK_LENGTH):
                block += file.readline(MAX_LINE_LENGTH)
                if "\0" in block:
                    line += block.count("\n", 0, block.index("\0"))
                    raise line_error(path, line, f"a zero byte is not text; {_SAVE_AS_TEXT}")
                block = block if block.endswith("\n") else block + "\n"
                next_line = line + block.count("\n")
                if len(block) - block.rfind("\n", 0, -1) - 2 > MAX_LINE_LENGTH:
                    problem = f"past the limit of {MAX_LINE_LENGTH:,} characters a line"
                    raise line_error(path, next_line - 1, f"{problem}; put each row on its own")
                if next_line - 1 > MAX_LINES:
                    raise ValueError(f"{path}: past the limit of {MAX_LINES:,} lines; use fewer")
                yield line, block
                line = next_line
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 12, 0) : error.end + 12]
        raise ValueError(f"{path}: not UTF-8 text, near {near!r}; {_SAVE_AS_TEXT}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise ValueError(f"{path}: the gzip data is cut short or damaged; copy it again") from None


def parsed_blocks(path: Path, parse: Callable[[int, str], Parsed]) -> Iterator[Parsed]:
    """`parse` of each of `text_blocks`, in order, shared among threads if there are several."""
    calls = (partial(parse, *block) for block in text_blocks(path))
    while batch := list(islice(calls, _BLOCKS_AT_ONCE)):
        yield from run_together(batch) if len(batch) > 1 else [batch[0]()]


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a file, without their line ends."""
    for _, block in text_blocks(path):
        yield from block[:-1].split("\n")


def first_row(path: Path) -> str:
    """The first line that is not blank or a comment."""
    for line in map(str.strip, text_lines(path)):
        if line and not line.startswith("#"):
            return line
    raise ValueError(f"{path}: the file is empty; it needs one line for each item")


def measure(path: Path) -> tuple[int, int]:
    """A file's lines and its longest block, found before any memory is spent on its contents."""
    line, block, longest = 1, "", 0
    for line, block in text_blocks(path):  # noqa: B007
        longest = max(longest, len(block))
    return line - 1 + block.count("\n"), longest
