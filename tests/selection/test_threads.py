"""Threads in the ways that forums lay them out. The model was not trained on these pages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_htmlplain import parse

URL = "https://example.org/t/outboard"
POSTS = [
    (
        "tern",
        "My outboard starts from cold at the first pull, but after ten minutes it loses power and "
        "stops. I have changed the plug and the fuel. What should I look at next?",
    ),
    (
        "gannet",
        "Open the vent on the tank. If it is blocked, the engine starves in about that time.",
    ),
    ("skua", "Squeeze the primer bulb when it falters: if it picks up, the fault is in the fuel."),
    ("tern", "Thanks!"),
]
SIGNATURE = "Westerly Centaur, out of Oban"
BUTTONS = "<a href=/reply>Reply</a> <a href=/report>Report</a>"
LAYOUTS = {
    "boxes": (
        "<div class=posts>{}</div>",
        """<div class="post bg{n}" id=p{n}><dl class=profile><dt><a href=/members/{name}>{name}</a>
        <dd>Posts: {n}4<dd>Joined: 9 June 2011</dl><div class=postbody>
        <p class=author><a href=#p{n}>{n} May 2024, 10:0{n}</a></p><div class=content>{text}</div>
        <div class=signature>{signature}</div><div class=buttons>{buttons}</div></div></div>""",
    ),
    "rows": (
        "<table class=thread>{}</table>",
        """<tr><td class=head><a name=p{n}></a><b><a href=/user/{name}>{name}</a></b><br>Member
        <td class=head>Posted: {n} May 2024, 10:0{n}
        <tr><td colspan=2><div class=message>{text}</div><div class=sig>{signature}</div>
        <div>{buttons}</div>""",
    ),
    "bylines below": (
        "<ol class=messages>{}</ol>",
        """<li class=message id=p{n}><div class=inner><blockquote class=messageText>{text}
        <div class=signature>{signature}</div></blockquote><div class=meta>
        <a class=username href=/members/{name}>{name}</a>,
        <time datetime=2024-05-0{n}>{n} days ago</time></div><div>{buttons}</div></div></li>""",
    ),
}


def forum(content):
    return f"""<title>Outboard stops - Small Boat Forum</title>
        <nav><a href=/>Forums</a> <a href=/new>New posts</a> <a href=/login>Log in</a></nav>
        <h1>Outboard stops</h1>{content}<footer>Forum software. All rights reserved.</footer>"""


def thread(layout, posts=POSTS):
    around, post = LAYOUTS[layout]
    fields = {"signature": SIGNATURE, "buttons": BUTTONS}
    each = [
        post.format(n=n, name=name, text=text, **fields) for n, (name, text) in enumerate(posts, 1)
    ]
    return forum(around.format("".join(each)))


def posts_of(html):
    return parse(html, url=URL).posts()


def comment(n, name, text, replies=""):
    return f"""<li class="comment depth-{n}" id=comment-{n}><article class=comment-body><footer>
        <b class=fn>{name}</b>
        <a href=#comment-{n}><time>May {n}, 2024 at 9:00 am</time></a></footer>
        <div class=comment-content><p>{text}</p></div><a href=/reply>Reply</a></article>
        {replies and f"<ol class=children>{replies}</ol>"}</li>"""


ARTICLE = """<p>The harbour wall was rebuilt over two summers, and the crews could only work in
    the four hours around low water, when the old footings stood clear of the mud.
    <p>Most of the stone came from a quarry nine miles inland. It was cut to size on the spot,
    numbered with chalk, and brought down on flat lorries before dawn."""


def blog(below):
    return f"""<title>The harbour wall | Notes</title><meta property=og:type content=article>
        <nav><a href=/>Home</a> <a href=/about>About</a></nav>
        <main><article><h1>The harbour wall</h1>
        <div class=entry-content>{ARTICLE}</div></article>{below}</main>"""


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_post_has_its_author_date_text_and_link(layout):
    posts = posts_of(thread(layout))
    assert [(post["author"], post["text"]) for post in posts] == POSTS
    for n, post in enumerate(posts, 1):
        assert post["published"] == f"2024-05-0{n}"
        assert post["author_url"].endswith(f"/{post['author']}")
        assert (post["url"], post["depth"]) == (f"{URL}#p{n}", 0)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_main_content_has_each_post_under_its_author_and_date(layout):
    title, *parts = parse(thread(layout)).markdown(main=True).strip().split("\n\n")
    assert title == "# Outboard stops"
    assert parts[1::2] == [text for _, text in POSTS]
    for n, (heading, (name, _)) in enumerate(zip(parts[::2], POSTS, strict=True), 1):
        assert heading.startswith(f"## {name}, {n} ")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_explain_keeps_what_the_main_text_has(layout):
    doc = parse(thread(layout))
    kept = [block["text"] for block in doc.explain()["blocks"] if block["verdict"] == "kept"]
    assert "\n".join(kept) == doc.text(main=True)


def test_a_post_s_own_anchor_is_on_its_page_and_not_on_the_base():
    html = "<base href=https://example.org/forum/>" + thread("rows")
    assert [post["url"] for post in posts_of(html)] == [f"{URL}#p{n}" for n in (1, 2, 3, 4)]
    assert parse(html).posts()[0]["url"] == "#p1"


def test_a_chunk_is_under_its_speaker():
    chunks = parse(thread("boxes")).chunks(200)
    assert chunks[1]["headings"] == ["Outboard stops", "gannet, 2 May 2024, 10:02"]


def test_an_excluded_author_leaves_the_heading():
    text = parse(thread("boxes")).text(main=True, exclude=".profile")
    assert "gannet" not in text
    assert "2 May 2024" in text


def test_a_name_stays_text():
    html = thread("boxes", [("*a* &lt;b&gt; &amp;amp;", POSTS[0][1]), *POSTS[1:]])
    assert "*a* <b> &amp;, 1 May" in parse(html).text(main=True)


def test_one_date_of_a_thread_tells_the_order_of_day_and_month():
    html = thread("boxes").replace("4 May 2024", "25/05/24").replace(" May 2024", "/05/24")
    days = [post["published"] for post in posts_of(html)]
    assert days == ["2024-05-01", "2024-05-02", "2024-05-03", "2024-05-25"]


def test_comments_are_posts_with_depths_and_no_main_content():
    replies = comment(2, *POSTS[1], comment(3, *POSTS[2]))
    comments = comment(1, *POSTS[0], replies) + comment(4, *POSTS[3])
    html = blog(f"<div id=comments><h2>4 comments</h2><ol class=comment-list>{comments}</ol></div>")
    posts = posts_of(html)
    assert [(post["author"], post["text"]) for post in posts] == POSTS
    assert [post["depth"] for post in posts] == [0, 1, 2, 0]
    assert parse(html).text(main=True) == parse(html).text(include="main > article")


def with_posts(*said):
    return [(name, text) for (name, _), text in zip(POSTS, said, strict=False)] + POSTS[len(said) :]


@pytest.mark.parametrize("lead", ["<pre>E12 low fuel</pre>", "<div><a href=/log>log.txt</a></div>"])
def test_what_stands_before_a_first_paragraph_is_text_too(lead):
    texts = [f"<p>{text}</p>" for _, text in POSTS]
    html = thread("boxes", with_posts(texts[0], lead + texts[1], *texts[2:]))
    assert posts_of(html)[1]["text"].startswith(parse(lead).text())
    assert parse(lead).text() in parse(html).text(main=True)


def test_attachments_are_part_of_their_post():
    files = "<ul class=attachments><li><a href=/f/1>carburettor.jpg</a></ul>"
    html = thread("boxes").replace("<div class=signature>", f"{files}<div class=signature>", 1)
    assert posts_of(html)[0]["text"].endswith("carburettor.jpg")
    text = parse(html).text(main=True)
    assert "carburettor.jpg" in text
    assert SIGNATURE not in text


def test_a_notice_above_a_thread_is_dropped_and_its_question_is_not():
    notice = f"<div class=box>{ARTICLE}</div>"
    html = thread("boxes").replace("<h1>", f"{notice}<h1>")
    assert parse(html).text(main=True) == parse(thread("boxes")).text(main=True)
    asked = thread("boxes", POSTS[1:]).replace(
        "</h1>", f"</h1><div class=ask><p>{POSTS[0][1]}</div>"
    )
    assert POSTS[0][1] in parse(asked).text(main=True)


def test_a_thread_keeps_its_posts_when_its_title_follows_the_first_author():
    post = """<div class=post id=p{n}><div class=top>{n} May 2024, 10:0{n}</div>
        <dl class=left><dt><strong>{name}</strong><dd>Posts: {n}4</dl>
        <div class=right><h3>{subject}</h3><div class=message><p>{text}</div></div></div>"""
    posts = "".join(
        post.format(n=n, name=name, text=text, subject=f"{'Re: ' * (n > 1)}Outboard stops")
        for n, (name, text) in enumerate(POSTS, 1)
    )
    html = forum(posts).replace("<h1>Outboard stops</h1>", "")
    assert [(post["author"], post["text"]) for post in posts_of(html)] == POSTS


@pytest.mark.parametrize(
    "byline",
    [
        "<div class=k2>{name}</div>",
        "<div class=k2>{name} (157)</div>",
        "<div class=author>{name} says:</div>",
        "<a href=/u/{name}>{name}</a><div class=user-title><a href=/users/crew>Crew {n}</a></div>",
        "<a href=/~{name}>{name}</a> <a class=user-journal href=/~{name}/log>Journal {n}</a>",
        "<div class=k2>{name}</div><div>In reply to <a href=/members/auk{n}>auk{n}</a></div>",
    ],
)
def test_the_name_is_told_from_what_follows_it(byline):
    post = f"""<div class=post><div class=head>{byline}<div class=k3>{{n}} May 2024, 10:00</div>
        </div><div class=message>{{text}}</div><div>{BUTTONS}</div></div>"""
    posts = [post.format(n=n, name=name, text=text) for n, (name, text) in enumerate(POSTS, 1)]
    html = forum(f"<div class=posts>{''.join(posts)}</div>")
    assert [post["author"] for post in posts_of(html)] == [name for name, _ in POSTS]
    assert not any("auk" in (post["author_url"] or "") for post in posts_of(html))


def board(question, replies):
    """Its question is marked up unlike the replies, and part of each date is a link."""
    byline = """Added by <a href=/users/{0}>{0}</a> <a title="{1} May 2024">{1} days</a> ago"""
    answers = "".join(
        f"""<div class="message reply" id=m{n}><h4>{byline.format(name, n)}</h4>
        <div class=wiki><p>{text}</p></div></div>"""
        for n, (name, text) in enumerate(replies, 2)
    )
    return forum(
        f"""<div class=message><p class=by>{byline.format("tern", 1)}</p>
        <div class=opening>{question}</div></div><div id=replies>{answers}</div>"""
    )


QUESTION = "".join(f"<p>On day {n} of the trip: {POSTS[n % 3][1]}</p>" for n in range(9))


@pytest.mark.parametrize("replies", [[("skua", "Any news?"), ("auk", "Thanks!")], POSTS[1:]])
def test_a_long_question_keeps_its_replies(replies):
    html = board(QUESTION, replies)
    question, *found = posts_of(html)
    assert (question["author"], question["text"]) == ("tern", parse(QUESTION).text())
    assert [(post["author"], post["text"]) for post in found] == replies
    assert parse(html).text(main=True).endswith(replies[-1][1])


def test_a_date_is_whole_when_a_part_of_it_is_a_link():
    html = board(POSTS[0][1], POSTS[1:])
    assert posts_of(html)[1]["published"] == "2024-05-02"
    assert "\ngannet, 2 days ago\n" in parse(html).text(main=True)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_thread_without_replies_has_one_post(layout):
    [post] = posts_of(thread(layout, POSTS[:1]))
    assert (post["author"], post["text"], post["published"]) == (*POSTS[0], "2024-05-01")


def test_a_signed_article_and_a_page_of_rules_are_no_posts():
    byline = "<p class=author><a href=/members/tern>tern</a> <time>1 May 2024</time></p>"
    assert posts_of(blog("").replace("</h1>", f"</h1>{byline}")) == []
    assert posts_of(forum(f"<div class=message>{ARTICLE}</div>")) == []


@pytest.mark.parametrize("name", ["Omar Said", "Lucky Dice"])
def test_a_name_that_ends_like_a_verb_stays_whole(name):
    assert posts_of(thread("boxes", [(name, POSTS[0][1]), *POSTS[1:]]))[0]["author"] == name


def test_a_year_in_a_name_makes_it_no_date():
    html = thread("bylines below", [("tern1990", POSTS[0][1]), *POSTS[1:]])
    assert posts_of(html.replace("/members/", "/crew/"))[0]["author"] == "tern1990"


def test_an_article_with_teasers_has_no_posts():
    teasers = "".join(
        f"""<div class=card><h3><a href=/story/{n}>Ferry news, part {n}</a></h3>
        <time>{n} May 2024</time><p class=excerpt>{text[:70]}…</p></div>"""
        for n, (_, text) in enumerate(POSTS[:3], 1)
    )
    assert posts_of(blog(f"<section><h2>More stories</h2>{teasers}</section>")) == []
    assert posts_of("") == posts_of("<p>Hello") == []


def test_a_listing_of_signed_and_dated_teasers_has_no_posts():
    teasers = "".join(
        f"""<div class=card><h2><a href=/news/{n}>Ferry timetable changes, part {n}</a></h2>
        <div class=meta><a href=/author/{name}>{name}</a> <time>{n} May 2024</time></div>
        <p class=excerpt>{text}</p><a href=/news/{n}>Read more</a></div>"""
        for n, (name, text) in enumerate(POSTS[:3] * 3, 1)
    )
    html = f"""<title>Latest news</title><body class="archive category"><h1>Latest news</h1>
        <div class=grid>{teasers}</div><nav class=pagination><a href=/page/2>Next page</a></nav>"""
    assert posts_of(html) == []


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.sampled_from(list(LAYOUTS)), st.permutations(POSTS[1:]))
def test_no_reply_is_lost_wherever_it_stands(layout, replies):
    text = parse(thread(layout, [POSTS[0], *replies])).text(main=True)
    assert text.split("\n")[2::2] == [said for _, said in [POSTS[0], *replies]]
