"""Knows the command's inputs under any name, such as a link's, so that none is written over."""

import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from scrapy_htmlplain.saved.files import STANDARD_INPUT, Identity, InputFile, find_files, identity


class Inputs:
    def __init__(self, names: Sequence[str], documents: bool) -> None:
        self.names, self.documents = names, documents

    def include(self, file: Path) -> bool:
        """A folder's other files, such as the last run's output, are no inputs."""
        key = identity(file)
        return key is not None and any(each.holds_pages() for each in self._files.get(key, ()))

    @cached_property
    def _files(self) -> dict[Identity | None, list[InputFile]]:
        files: dict[Identity | None, list[InputFile]] = {}
        for file in find_files(self.names, None, documents=self.documents):
            if isinstance(file, InputFile):
                key = identity(sys.stdin if file.name == STANDARD_INPUT else file.name)
                files.setdefault(key, []).append(file)
        return files
