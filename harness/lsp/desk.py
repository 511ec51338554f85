"""The open files, and the thread that reviews them so that no request waits for a build."""

import logging
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from harness.diagnostics import Diagnostic, Place
from harness.lsp.cursor import Cursor
from harness.lsp.programs import Survey
from harness.lsp.review import GoodBuild, Review, Reviewer
from harness.sources import DISK, SourceStore
from harness.toolchain import cache

_BUILDS_KEPT = 2  # in the cache, for each source


class OpenFile(NamedTuple):
    text: str
    version: int | None


class Desk:
    """`publish` gets each file's diagnostics, and is called only while they are up to date."""

    def __init__(self, scratch: Path, publish: Callable[[str, list[Diagnostic]], None]) -> None:
        self.files: Mapping[str, OpenFile] = {}  # replaced whole, so any thread may read it
        self.building = threading.Lock()
        self._scratch, self._publish = scratch, publish
        self._reviews: dict[str, Review] = {}
        self._builds: dict[str, GoodBuild] = {}
        self._marked: set[str] = set()  # the files that have diagnostics, and are not open
        self._waiting: list[str] = []
        self._changed, self._changes, self._is_over = threading.Condition(), 0, False
        self._thread = threading.Thread(target=self._work, name="reviews")

    def __enter__(self) -> "Desk":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Wait for the build in hand, so that no tool is left running."""
        with self._changed:
            self._is_over = True
            self._changed.notify()
        self._thread.join()

    def put(self, path: str, file: OpenFile) -> None:
        with self._changed:
            self.files = {**self.files, path: file}
            self._marked.discard(path)
            self._queue([path, *self._affected_by(path)])

    def close(self, path: str) -> None:
        with self._changed:
            self.files = {each: file for each, file in self.files.items() if each != path}
            self._reviews.pop(path, None)
            self._builds.pop(path, None)
            self._marked.add(path)
            self._publish_unopened()
            self._queue(self._affected_by(path))

    def review_all(self) -> None:
        """For a change on the disk, which could matter to any of them."""
        with self._changed:
            self._queue(list(self.files))

    def diagnostics(self, path: str) -> list[Diagnostic]:
        """Those of an open file's present text, or none while it awaits its review."""
        with self._changed:
            return [] if path in self._waiting else self._own(path)

    def survey(self, edited: Mapping[str, str] | None = None) -> Survey:
        """Of the files as they are in the editor, or would be with some `edited`."""
        files = self.files
        texts = {path: file.text for path, file in files.items()} | dict(edited or {})
        unsaved = {
            path: text for path, text in texts.items() if DISK.lines(path) != text.split("\n")
        }
        return Survey(SourceStore(unsaved, allows_commands=False, cache=self._scratch), files)

    def cursor(self, place: Place, column: int) -> Cursor:
        return Cursor(place, column, self.survey(), self._builds.get(place.file))

    def _affected_by(self, path: str) -> list[str]:
        reviews = self._reviews.items()
        return [each for each, (_, build) in reviews if build is None or path in build.lines]

    def _queue(self, paths: list[str]) -> None:
        self._waiting = [it for it in dict.fromkeys([*paths, *self._waiting]) if it in self.files]
        self._changes += 1
        self._changed.notify()

    def _work(self) -> None:
        reviewer, seen = None, 0
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._is_over)
                if self._is_over:
                    return
                path, changes = self._waiting[0], self._changes
            if reviewer is None or changes != seen:
                reviewer, seen = Reviewer(self.survey()), changes
            with self.building:
                self._finish(path, self._review(path, reviewer), changes)
                cache.keep_newest(self._scratch, _BUILDS_KEPT)

    def _review(self, path: str, reviewer: Reviewer) -> Review:
        try:
            return reviewer.review(path)
        except Exception as error:  # whatever one file does, the others are still served
            logging.exception("cannot check %s", path)
            message = f"asmlab could not check this file: {error}"
            return Review((Diagnostic("unchecked", message, severity="note"),))

    def _finish(self, path: str, review: Review, changes: int) -> None:
        with self._changed:
            if review.build and path in self.files:
                self._builds[path] = review.build
            if changes == self._changes and not self._is_over:
                self._waiting.remove(path)
                self._reviews[path] = review
                self._publish_unopened()
                self._publish(path, self._own(path))

    def _own(self, path: str) -> list[Diagnostic]:
        found = self._reviews.get(path, Review()).diagnostics
        return [each for each in found if each.place is None or each.place.file == path]

    def _publish_unopened(self) -> None:
        by_file: dict[str, dict[Diagnostic, None]] = {path: {} for path in self._marked}
        for each in (it for review in self._reviews.values() for it in review.diagnostics):
            if each.place and each.place.file not in self.files:
                by_file.setdefault(each.place.file, {})[each] = None
        for path, found in by_file.items():
            self._publish(path, list(found))
        self._marked = {path for path, found in by_file.items() if found}
