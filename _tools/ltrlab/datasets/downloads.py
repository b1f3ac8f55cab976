"""Data sets that are downloaded once into the user's cache, or read from a folder of theirs."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

from ltrlab.core.progress import progress

with warnings.catch_warnings(action="ignore"):  # in a notebook, its progress bar asks for widgets
    import pooch

Folder = str | os.PathLike[str] | None
LISTS = Path(__file__).parent


@dataclass(frozen=True)
class Download:
    """The files that `NAME.txt` lists, each on a line with its SHA-256 hash and its address."""

    name: str

    @property
    def variable(self) -> str:
        """The environment variable that may name a folder of the files."""
        return f"LTR_{self.name.upper()}"

    def paths(self, folder: Folder = None) -> dict[str, Path]:
        """Each file's path, by its name. With no folder of the user's, they are downloaded."""
        if not (given := folder or os.environ.get(self.variable)):
            return {line[0]: self._fetch(*line) for line in progress(self._lines(), "files")}
        paths = {name: Path(given, name).expanduser() for name, *_ in self._lines()}
        if missing := [name for name, path in paths.items() if not path.is_file()]:
            raise FileNotFoundError(f"{given} lacks {missing[0]}; {self._list()} names every file")
        return paths

    def is_at_hand(self) -> bool:
        """Whether loading needs no download: the variable names a folder, or all is cached."""
        cached = ((self._cache() / name).is_file() for name, *_ in self._lines())
        return bool(os.environ.get(self.variable)) or all(cached)

    def _list(self) -> Path:
        return LISTS / f"{self.name}.txt"

    def _lines(self) -> list[list[str]]:
        return [line.split() for line in self._list().read_text("utf-8").splitlines()]

    def _cache(self) -> Path:
        return Path(pooch.os_cache("ltr-demo"), self.name)

    def _fetch(self, name: str, sha256: str, url: str) -> Path:
        path, logger = self._cache() / name, pooch.get_logger()
        was_disabled, logger.disabled = logger.disabled, True  # or its lines would bury the advice
        try:
            return Path(pooch.retrieve(url, sha256, path.name, path.parent))
        except (OSError, ValueError) as error:  # pooch raises the second for a wrong hash
            problem = "arrived damaged" if isinstance(error, ValueError) else "could not be fetched"
            raise OSError(
                f"Set {self.variable} to a folder that holds this data set, or try again with the "
                f"network on: {name} {problem}. {self._list()} lists the files and their addresses."
            ) from None
        finally:
            logger.disabled = was_disabled
