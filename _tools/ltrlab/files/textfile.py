"""A user's file as text, and errors that point into it."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

from ltrlab.files.limits import MAX_LINE_LENGTH

BLOCK_LENGTH = 1 << 19
_GZIP_MAGIC = b"\x1f\x8b"
_SAVE_AS_TEXT = "save it as UTF-8 text (in a spreadsheet, as 'CSV UTF-8')"


def line_error(path: Path, line: int, problem: str) -> ValueError:
    """The error for a problem on one line of a file."""
    return ValueError(f"{path}, line {line}: {problem}")


def quoted(text: str) -> str:
    """Text from a file, made short and printable enough for a one-line message."""
    return repr(text if len(text) <= 60 else text[:60] + "…")


def listed(names: list[str]) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - 12:,} more" if len(names) > 12 else ""
    return ", ".join(map(quoted, names[:12])) + more


def text_blocks(path: Path) -> Iterator[tuple[int, str]]:
    """Read a plain or gzipped UTF-8 file a block of whole lines at a time.

    Yields:
        The number of the block's first line, and its text. Every line ends in a line feed.
    """
    if path.is_fifo() or path.is_char_device():
        raise ValueError(f"{path}: a pipe cannot be read twice; save the data to a file")
    with path.open("rb") as raw:
        opener = gzip.open if raw.read(2) == _GZIP_MAGIC else open
    line = 1
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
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
                yield line, block
                line = next_line
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 12, 0) : error.end + 12]
        raise ValueError(f"{path}: not UTF-8 text, near {near!r}; {_SAVE_AS_TEXT}") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise ValueError(f"{path}: the gzip data is cut short or damaged; copy it again") from None


def text_lines(path: Path) -> Iterator[str]:
    """The lines of a file, without their line ends."""
    for _, block in text_blocks(path):
        yield from block[:-1].split("\n")
