"""The features of each group of boxes that could be a page's posts."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, u8

from ...parser.tags import TEXT, flags_of, tag_table
from .arrays import running_totals, span
from .block_features import BlockFeatures
from .feature_table import TOP, FeatureTable, quotient
from .forest import CERTAIN
from .genre import FORUM
from .landmarks import NONE
from .post_groups import PostGroup, post_groups
from .post_signs import BUTTONS, DATE, NAME, PERSON, PROFILE, QUOTE, SIGNATURE, PostSigns
from .vocabulary import FURNITURE, cue_bits, kind_bits
from .wording import TRAILS_OFF

_OWN_KINDS: Final = ["bodies texts", "bylines", "comments", "posts", "titles"]
_OWN_KIND_BITS: Final = vec[i64]([kind_bits(kinds) for kinds in _OWN_KINDS])
_KINDS: Final = [
    "article", "aside sidebars", "cards", "comments", "form", "panels", "posts", "products",
    "related", "reviews",
]  # fmt: skip
_KIND_BITS: Final = vec[i64]([kind_bits(kinds) for kinds in _KINDS])
_TAGS: Final = tag_table({1: "p", 2: "a span", 3: "dl li ol table tbody tr ul", 4: "article"})
_REPLY_CUES: Final[i64] = cue_bits("comment")
_COMMENTS: Final[i64] = kind_bits("comments")
_MAY_BE_FORUM: Final = 250  # a chance
_SHORTEST_ARTICLE: Final = 100
_ALONE_PERCENT: Final = 90
_SAMPLED_POSTS: Final = 4  # whose markup is read
_MOST_SIGNED_TEXTS: Final = 4  # in one block
_LONGEST_LABEL: Final = 120
_SIGNED: Final = 1
_LINKS_TO_PROFILE: Final = 2
_DATED: Final = 4
_HAS_BUTTONS: Final = 8
_READ: Final = 16


@final
class PostFeatures:
    def __init__(self, by_block: BlockFeatures, first_chances: vec[i64]) -> None:
        page = by_block.page
        self.by_block: Final = by_block
        self.page: Final = page
        self.first_chances: Final = first_chances
        # Running totals of the size that is expected to be content, times `CERTAIN`.
        self.expected: Final = running_totals(
            vec[i64]([(first_chances[n] + 1) * page.size[n] for n in range(page.blocks)])
        )
        self.signs: Final = PostSigns(page.parts.layout)
        self.groups: Final = post_groups(page)
        blocks = page.blocks if self.groups else i64(0)
        self._marks: Final = vec[u8]([0] * blocks)
        # Running totals: of the size of texts that stand only once, and of replies' cues.
        self._fresh: Final = running_totals(vec[i64]([self._fresh_size(n) for n in range(blocks)]))
        self._cued: Final = running_totals(vec[i64]([self._is_cued(n) for n in range(blocks)]))

    def fill(self, table: FeatureTable) -> FeatureTable:
        most_posts = most_prose = i64(0)
        for group in self.groups:
            prose = group.text_sum(self.page.prose)
            if prose > most_prose:
                most_posts, most_prose = group.count, prose
        for group in self.groups:
            self._add_texts(table, group)
            table.percent("of_most_prose", group.text_sum(self.page.prose), most_prose)
            table.percent("of_its_posts", group.count, most_posts)
            self._add_names(table, group)
            self._add_edges(table, group)
            self._add_frames(table, group)
            self._add_markup(table, group)
            self._add_place(table, group)
            self.by_block.add_page(table)
            self.by_block.words.genre.add_to(table)
            table.end_row()
        return table

    def follows_article(self, group: PostGroup) -> bool:
        """Whether posts are named as comments and follow a text, on a page unlike a forum's."""
        page, headline = self.page, self.page.landmarks.headline
        is_forum = self.by_block.words.genre.chances[FORUM] >= _MAY_BE_FORUM
        if is_forum or not page.kinds[group.boxes[0]] & _COMMENTS:
            return False
        return span(page.prose, headline + 1, group.first[0]) >= _SHORTEST_ARTICLE

    def stands_alone(self, group: PostGroup) -> bool:
        """Whether there is hardly anything but the posts, so nothing for them to comment on."""
        in_posts = span(self.expected, group.first[0], group.end[group.count - 1])
        return in_posts * 100 >= self.expected[self.page.blocks] * _ALONE_PERCENT

    def _fresh_size(self, block: i64) -> i64:
        page = self.page
        return page.size[block] if page.copies[page.wording.first_copy[block]] == 1 else 0

    def _is_cued(self, block: i64) -> i64:
        is_short = self.page.size[block] < _LONGEST_LABEL
        return 1 if is_short and self.page.wording.cues[block] & _REPLY_CUES else 0

    def _add_texts(self, table: FeatureTable, group: PostGroup) -> None:
        page, size = self.page, group.text_sum(self.page.sizes)
        smallest, largest, blocks = size, i64(0), i64(0)
        for post in range(group.count):
            own = span(page.sizes, group.text_first[post], group.text_end[post])
            smallest, largest = min(smallest, own), max(largest, own)
            blocks += group.text_end[post] - group.text_first[post]
        table.about("texts")
        table.amount("count", group.count)
        table.amount("size", quotient(size, group.count))
        table.amount("block_size", quotient(size, blocks))
        table.percent("evenness", smallest, largest)
        table.percent("linked", group.text_sum(page.parts.linked), size)
        table.percent("prose", group.text_sum(page.prose), size)
        table.percent("fresh", group.text_sum(self._fresh), size)
        table.percent("prose_share", group.text_sum(page.prose), page.total_prose)
        table.percent("chance", group.text_sum(self.expected), size * CERTAIN)
        table.percent("expected_share", group.text_sum(self.expected), self.expected[page.blocks])
        table.score("words", quotient(group.text_sum(self.by_block.words.texts) * 2, size))
        table.percent("dates", group.text_sum(page.wording.datelines), group.count)
        table.percent("cues", group.text_sum(self._cued), group.count)

    def _add_names(self, table: FeatureTable, group: PostGroup) -> None:
        page, box = self.page, group.boxes[group.count - 1]
        path, element = self.by_block.words.path, page.parts.box_node[box]
        table.about("named")
        table.score("words", path[box])
        table.score("own_words", (path[box] - path[page.outer[box]]) * 2)
        table.number("tag", flags_of(_TAGS, page.parts.layout.tree.kind(element)))
        table.flag("signature", self.signs.of(element) & SIGNATURE)
        table.flag("quote", (self.signs.of(element) | self.signs.around(element, 2)) & QUOTE)
        for index in range(i64(len(_OWN_KINDS))):
            table.flag(_OWN_KINDS[index], page.names.kinds[box] & _OWN_KIND_BITS[index])
        table.about("in")
        table.flag("furniture", page.kinds[box] & FURNITURE)
        for index in range(i64(len(_KINDS))):
            table.flag(_KINDS[index], page.kinds[box] & _KIND_BITS[index])

    def _add_edges(self, table: FeatureTable, group: PostGroup) -> None:
        """A box that is too large starts or ends with what every post has."""
        page = self.page
        opening = closing = headed = trailing = i64(0)
        for post in range(group.count):
            first, last = group.text_first[post], group.text_end[post] - 1
            opening += 0 if span(self._fresh, first, first + 1) else 1
            closing += 0 if span(self._fresh, last, last + 1) else 1
            headed += 1 if page.level[first] else 0
            trailing += 1 if page.wording.ending[last] == TRAILS_OFF else 0
        table.about("edges")
        table.percent("same_opening", opening, group.count)
        table.percent("same_closing", closing, group.count)
        table.percent("heading", headed, group.count)
        table.percent("trails_off", trailing, group.count)

    def _add_frames(self, table: FeatureTable, group: PostGroup) -> None:
        page, count, datelines = self.page, group.count, self.page.wording.datelines
        head = tail = dated = titled = i64(0)
        for post in range(count):
            first, text_first = group.first[post], group.text_first[post]
            text_end, end = group.text_end[post], group.end[post]
            head, tail = head + text_first - first, tail + end - text_end
            dated += 1 if span(datelines, first, text_first) + span(datelines, text_end, end) else 0
            for block in range(first, text_first):
                titled += span(self._fresh, block, block + 1) if page.level[block] else 0
        first, end = group.first[0], group.end[count - 1]
        table.about("frames")
        table.amount("head", quotient(head * 2, count))
        table.amount("tail", quotient(tail * 2, count))
        table.percent("dated", dated, count)
        table.amount("titles", quotient(titled, count))
        table.percent("cues", group.post_sum(self._cued) - group.text_sum(self._cued), count)
        table.percent("images", group.post_sum(page.parts.images), count * 2)
        table.percent("text", group.text_sum(page.sizes), group.post_sum(page.sizes))
        table.percent("fresh_text", group.text_sum(self._fresh), group.post_sum(self._fresh))
        table.percent("prose_text", group.text_sum(page.prose), group.post_sum(page.prose))
        table.percent("expected_text", group.text_sum(self.expected), group.post_sum(self.expected))
        table.percent("cover", group.post_sum(page.sizes), span(page.sizes, first, end))
        table.percent("date_cover", group.post_sum(datelines), span(datelines, first, end))
        table.percent("date_share", group.post_sum(datelines), datelines[page.blocks])

    def _add_markup(self, table: FeatureTable, group: PostGroup) -> None:
        sampled = min(group.count, i64(_SAMPLED_POSTS))
        framing, inside = vec[i64]([0] * _READ), vec[i64]([0] * _READ)  # by mark
        for post in range(sampled):
            first, last = group.text_first[post], group.text_end[post] - 1
            around = self._marks_in(group.first[post], first)
            around |= self._marks_in(last + 1, group.end[post])
            within = self._marks_in(first, min(first + 2, last + 1))
            within |= self._marks_in(max(first, last - 1), last + 1)
            mark: i64 = 1
            while mark < _READ:
                framing[mark] += 1 if around & mark else 0
                inside[mark] += 1 if within & mark else 0
                mark *= 2
        self._add_marks(table, "framed_by", framing, sampled)
        self._add_marks(table, "holds", inside, sampled)

    def _add_marks(self, table: FeatureTable, subject: str, counts: vec[i64], posts: i64) -> None:
        table.about(subject)
        table.percent("person", counts[_SIGNED], posts)
        table.percent("profile", counts[_LINKS_TO_PROFILE], posts)
        table.percent("date", counts[_DATED], posts)
        table.percent("buttons", counts[_HAS_BUTTONS], posts)

    def _marks_in(self, first: i64, end: i64) -> i64:
        marks: i64 = 0
        for block in range(first, end):
            if not self._marks[block]:
                self._marks[block] = u8(self._read_marks(block) | _READ)
            marks |= i64(self._marks[block])
        return marks

    def _read_marks(self, block: i64) -> i64:
        parts = self.page.parts
        if self.page.size[block] > _LONGEST_LABEL:
            return 0
        signs = texts = i64(0)
        for node in range(parts.first_node[block], parts.end_node[block]):
            if parts.layout.tree.kind(node) == TEXT and texts < _MOST_SIGNED_TEXTS:
                signs, texts = signs | self.signs.around(node, 2), texts + 1
        marks: i64 = _SIGNED if signs & (PERSON | NAME) else 0
        marks |= _LINKS_TO_PROFILE if signs & PROFILE else 0
        marks |= _DATED if signs & DATE else 0
        return marks | (_HAS_BUTTONS if signs & BUTTONS else 0)

    def _add_place(self, table: FeatureTable, group: PostGroup) -> None:
        page, headline = self.page, self.page.landmarks.headline
        first, end = group.first[0], group.end[group.count - 1]
        table.about("before")
        table.amount("expected", quotient(self.expected[first], CERTAIN))
        table.percent("expected_share", self.expected[first], self.expected[page.blocks])
        table.amount("cues", span(self._cued, first - 3, first))
        if headline == NONE:
            table.number("headline", TOP)
            table.number("prose", TOP)
        else:
            table.distance("headline", first - headline)
            table.distance("prose", page.prose[first] - page.prose[headline])
        story = i64(0) if headline == NONE else page.article[page.parts.box[headline]]
        has_ended = story != 0 and page.parts.box_end[story] <= first
        table.amount("article", page.parts.sum_in(page.prose, story) if has_ended else 0)
        described = page.landmarks.described
        table.number("described", 0 if described == NONE else 1 if described < first else 2)
        table.about("after")
        table.percent("expected", span(self.expected, end, page.blocks), self.expected[page.blocks])
