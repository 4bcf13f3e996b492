"""Shows the panels of tabs and accordions that wait for a click, each under its label.

Menus and dialogs, which scripts unfold in the same way, stay hidden.
"""

import re
from typing import Final, final

from mypy_extensions import i64

from ...parser.conventions import CONTROLS, FOLDED, PANEL, TAB, TAB_SET
from ...parser.scanning import within
from ...parser.tags import flags_of, tag_id, tag_table
from ..display import BLOCK, FURNITURE, HIDDEN, LABELLED
from .findings import MOST_LABEL_NODES, Findings

_LABEL: Final = tag_id("label")
_NAVIGATION: Final = tag_table({1: "footer header nav"})
_MOST_ANCESTORS: Final = 12
_MOST_NODES_BETWEEN: Final = 12  # an accordion's panel follows its button
_LONGEST_LABEL: Final = 80
_TARGETS: Final = (b"aria-controls", b"data-bs-target", b"data-target", b"href")
_OWN_LABELS: Final = (b"data-title", b"data-label", b"data-tab-label", b"aria-label")
_PANEL_ROLES: Final = ("", "region", "tabpanel", "group")
_PANEL_NAMES: Final = ["accordion", "answer", "collapsible", "faq", "tab"]
_PANEL_CLASS: Final = re.compile(
    rf"(?:{'|'.join(_PANEL_NAMES)})s?[-_]{{0,2}}(?:item[-_]{{0,2}})?"
    r"(?:answer|body|collapse|content|pane)|(?<!\S)answer(?!\S)"
)
_MENU_CLASS: Final = re.compile(r"menu|dropdown|modal|dialog|popup|popover|tooltip|drawer|nav")
_SLIDE_CLASS: Final = re.compile(r"slide|carousel|swiper")


@final
class PanelReader:
    """Takes the page's tabs, controls and panels in order."""

    def __init__(self, page: Findings) -> None:
        self._page: Final = page
        self._tabs: Final[list[int]] = []
        self._controls: Final[list[int]] = []
        self._panels: Final[list[int]] = []
        self._folded: Final[set[int]] = set()

    def add(self, element: i64, kinds: i64) -> None:
        if kinds & TAB:
            self._tabs.append(element)
        elif kinds & CONTROLS:
            self._controls.append(element)
        if kinds & TAB_SET:
            self._read_tab_set(element)
        elif kinds & PANEL:
            self._panels.append(element)
            if kinds & FOLDED:
                self._folded.add(element)
        elif kinds & FOLDED and self._is_accordion_panel(element):
            self._show(element)

    def finish(self) -> None:
        if not self._panels:
            return
        page, tree = self._page, self._page.tree
        for panel in self._folded:
            self._show(panel)
        by_name: dict[str, int] = {}
        for tab in reversed(self._tabs + self._controls):
            by_name[page.attribute(tab, b"id")] = tab
            for name in _TARGETS:
                by_name["#" + page.attribute(tab, name).removeprefix("#")] = tab
        by_name.pop("", 0)
        by_name.pop("#", 0)
        groups: dict[int, list[int]] = {}
        for panel in self._panels:
            groups.setdefault(tree.parent(panel), []).append(panel)
        tabs_before = 0
        for panels in groups.values():
            while tabs_before < len(self._tabs) and self._tabs[tabs_before] < panels[0]:
                tabs_before += 1
            strip = self._strip(tabs_before, len(panels))
            for index, panel in enumerate(panels):
                tab = by_name.get(page.attribute(panel, b"aria-labelledby"), 0)
                tab = tab or by_name.get("#" + page.attribute(panel, b"id"), 0)
                self._label(panel, tab or (strip[index] if strip else 0))

    def _strip(self, tabs_before: int, count: int) -> list[int]:
        """The tabs just before some panels, if they are siblings and as many."""
        tree = self._page.tree
        tabs = self._tabs[max(tabs_before - count - 1, 0) : tabs_before]
        depth = 1 if len({tree.parent(tab) for tab in tabs[-count:]}) == 1 else 2
        holders = [tree.parent(tab if depth == 1 else tree.parent(tab)) for tab in tabs]
        tabs = [tab for tab, holder in zip(tabs, holders, strict=True) if holder == holders[-1]]
        return tabs if len(tabs) == count else []

    def _read_tab_set(self, tab_set: i64) -> None:
        """MkDocs and VitePress: a box of `label`s, then a box of panels."""
        page = self._page
        boxes = [part for part in page.children(tab_set) if page.display(part) & BLOCK]
        if len(boxes) == 2:
            labels = [part for part in page.children(boxes[0]) if page.tree.kind(part) == _LABEL]
            for label, panel in zip(labels, page.children(boxes[1]), strict=False):
                self._show(panel)
                self._label(panel, label)

    def _role(self, element: i64) -> str:
        return self._page.attribute(element, b"role")

    def _show(self, panel: i64) -> None:
        self._page.set_display(panel, self._page.display(panel) & ~HIDDEN)

    def _label(self, panel: i64, tab: i64) -> None:
        page, tree = self._page, self._page.tree
        if _SLIDE_CLASS.search(page.attribute(panel, b"class").lower()) or not _has_text(
            page, panel
        ):
            return
        words = page.label_in(tab) if tab else ""
        if tab:
            page.ties.append((panel, tab))
            if tab < panel and not _has_text_between(page, tree.after(tab), panel):
                return  # it stands above its panel already
        for name in _OWN_LABELS:
            words = words or " ".join(page.attribute(panel, name).split())
        if words and len(words) <= _LONGEST_LABEL and page.display(panel) & BLOCK:
            page.labels[panel] = words
            page.flag(panel, LABELLED)
            if tab and (tab < panel or tab >= tree.after(panel)) and page.label_in(tab):
                page.flag(tab, FURNITURE)

    def _is_accordion_panel(self, element: i64) -> bool:
        page, tree = self._page, self._page.tree
        if not page.display(element) & BLOCK or tree.after(element) == element + 1:
            return False
        role, control = self._role(element), self._control_of(element)
        is_declared = control != 0 or (
            role == "region" and page.attributes.seek(element, b"aria-labelledby")
        )
        if role not in _PANEL_ROLES:
            return False
        names = page.attribute(element, b"class").lower()
        if not (is_declared or _is_named_as_panel(names)) or _MENU_CLASS.search(names):
            return False
        ancestor = element
        for _ in range(_MOST_ANCESTORS):
            if flags_of(_NAVIGATION, tree.kind(ancestor)):
                return False
            ancestor = tree.parent(ancestor)
        if control:
            page.ties.append((element, control))
        return True

    def _control_of(self, element: i64) -> i64:
        """The button with a label that stands just before it and unfolds it; else 0."""
        page = self._page
        control: i64 = self._controls[-1] if self._controls else 0
        if not control or not within(element - page.tree.after(control), 0, _MOST_NODES_BETWEEN):
            return 0
        if page.attribute(element, b"id") not in page.attribute(control, b"aria-controls").split():
            return 0
        opens_popup = page.attribute(control, b"aria-haspopup") not in ("", "false")
        is_menu = (
            opens_popup or _MENU_CLASS.search(page.attribute(control, b"class").lower()) is not None
        )
        return control if page.label_in(control) and not is_menu else i64(0)


def _is_named_as_panel(classes: str) -> bool:
    return any(name in classes for name in _PANEL_NAMES) and bool(_PANEL_CLASS.search(classes))


def _has_text(page: Findings, panel: i64) -> bool:
    return _has_text_between(page, panel, page.tree.after(panel))


def _has_text_between(page: Findings, node: i64, end: i64) -> bool:
    """A long stretch is taken to have some."""
    is_long = end - node > MOST_LABEL_NODES
    return is_long or any(page.is_words(inner) for inner in range(node, end))
