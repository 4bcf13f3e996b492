"""Model-written pages in the styles of real sites. `+` marks content, and `-` furniture.

A mark is `{+text}` or `{-text}`. Unmarked text may go either way.
"""

# ruff: noqa: E501
import re

_MARK = re.compile(r"\{([+-])([^{}]*)\}")


def html_of(page):
    return _MARK.sub(r"\2", page)


def marked(page, sign):
    return [" ".join(text.split()) for mark, text in _MARK.findall(page) if mark == sign]


def _links(names, item="<li><a href='/{n}'>{{-{name}}}</a></li>"):
    return "".join(item.format(n=n, name=name) for n, name in enumerate(names.split("|")))


def _paragraphs(texts, tag="p"):
    return "".join(f"<{tag}>{{+{text}}}</{tag}>" for text in texts)


BRIDGE = [
    "The old swing bridge at Carrow Reach will close for eleven weeks from Monday, after divers "
    "found that two of its timber piles had been eaten almost through.",
    "Engineers had hoped to patch the damage from a barge, but the county said on Thursday that "
    "the whole pier would have to be rebuilt before the winter gales.",
    "About four thousand vehicles cross every day. They will be sent round by the upper ford, "
    "which adds nine miles and floods whenever a spring tide meets heavy rain.",
    "Shopkeepers on the south bank said that they had heard nothing until the signs went up, and "
    "several fear that they will not last until Christmas without passing trade.",
    "A foot ferry will run from seven in the morning until dusk. Bicycles go free, though the "
    "operator warned that there is room for only six on each crossing.",
    "The bridge was opened in 1898 and still turns on its first bearings. It last closed in 1987, "
    "when a coaster struck the fender in fog.",
]

NEWS = f"""<!DOCTYPE html><html lang=en><head><title>Swing bridge to shut for eleven weeks - The Reach
</title><meta property=og:type content=article></head><body>
<div id=consent class=cmp-banner><p>{{-We and our partners use cookies to personalise content and
to analyse our traffic. You can withdraw your consent at any time.}}</p><button>Accept</button></div>
<header class=masthead><a href=/>The Reach</a><nav><ul>{_links("Politics|Business|Farming|Sport|Obituaries")}
</ul></nav></header><main><article class=story>
<h1>{{+Swing bridge to shut for eleven weeks}}</h1>
<div class=story-meta><a href=/staff>Newsdesk</a> <time>4 September</time></div>
<ul class=share-tools>{_links("Share on Facebook|Share by email|Copy link")}</ul>
<div class=story-body>{_paragraphs(BRIDGE[:2])}
<div class=ad-slot><span>{{-Advertisement}}</span></div>{_paragraphs(BRIDGE[2:3])}
<figure><img src=/pier.jpg alt=Pier><figcaption>{{+The north pier at low water}}</figcaption></figure>
{_paragraphs(BRIDGE[3:4])}
<p class=inline-related><b>Read more:</b> <a href=/x>{{-Ferry fares to rise again in spring}}</a></p>
<h2>{{+A ferry for walkers}}</h2>{_paragraphs(BRIDGE[4:])}</div>
<div class=newsletter-box><h3>{{-Get the morning briefing}}</h3><p>{{-Sign up and we will send the
day's most important stories to your inbox, every weekday at seven.}}</p><form><input></form></div>
<div class=author-bio><img src=/a.jpg><p>{{-Our transport desk has covered the county's roads and
railways since 2009. Follow it on Twitter.}}</p></div></article>
<section class=more-stories><h2>{{-More from the county}}</h2>
<div class=teaser><img src=/1.jpg><h3><a href=/1>{{-Harvest is the latest for a decade}}</a></h3>
<p>{{-A wet August has left barley standing in the fields, and maltsters are looking abroad.}}</p></div>
<div class=teaser><img src=/2.jpg><h3><a href=/2>{{-School wins its fight for a new hall}}</a></h3>
<p>{{-Pupils have eaten lunch at their desks since the roof fell in three winters ago.}}</p></div>
</section></main><footer><p>{{-© The Reach. All rights reserved.}}</p></footer>"""

_BROT = [
    "Seit drei Wochen steht auf unserer Fensterbank ein Glas mit Sauerteig, und inzwischen riecht "
    "die ganze Küche morgens ein wenig nach Äpfeln und Essig.",
    "Das erste Brot war flach wie ein Teller. Beim zweiten habe ich den Teig über Nacht in den "
    "Keller gestellt, und siehe da, er ging tatsächlich auf.",
    "Wichtig ist vor allem ein sehr heißer Topf. Ich heize ihn eine halbe Stunde vor und nehme den "
    "Deckel erst ab, wenn die Kruste schon Farbe bekommen hat.",
]
BLOG_WITH_COMMENTS = f"""<html lang=de><head><title>Mein erstes Sauerteigbrot – Krümelkiste</title>
</head><body class="single single-post"><div id=page><div id=branding><h1 class=site-title>
<a href=/>Krümelkiste</a></h1><ul class=menu>{_links("Startseite|Rezepte|Über mich|Impressum")}</ul>
</div><div id=content><div class="post hentry"><h2 class=entry-title>{{+Mein erstes Sauerteigbrot}}</h2>
<div class=entry-content>{_paragraphs(_BROT)}<div class=sharedaddy><h3>{{-Teilen mit:}}</h3>
<ul>{_links("Twitter|Pinterest")}</ul></div></div>
<div class=entry-utility>{{-Dieser Beitrag wurde unter}} <a href=/b>Backen</a> veröffentlicht.</div></div>
<div id=comments><h3>{{-3 Antworten}}</h3><ol class=commentlist>
<li class=comment><div class=comment-author>leser1 sagt:</div><div class=comment-body><p>{{-Bei mir
hat es fast zwei Monate gedauert, bis der Ansatz kräftig genug war. Nicht aufgeben, es lohnt sich
wirklich, und mit Roggenmehl geht es deutlich schneller als mit Weizen.}}</p></div>
<a class=comment-reply-link href=#r>Antworten</a></li>
<li class=comment><div class=comment-author>leser2 sagt:</div><div class=comment-body><p>{{-Danke für
den Hinweis mit dem Topf! Ich habe bisher immer eine Schale Wasser in den Ofen gestellt, aber die
Kruste wurde nie so, wie ich sie vom Bäcker kenne.}}</p></div>
<a class=comment-reply-link href=#r>Antworten</a></li></ol>
<div id=respond><p>{{-Deine E-Mail-Adresse wird nicht veröffentlicht. Erforderliche Felder sind mit
einem Stern markiert.}}</p><textarea></textarea></div></div></div>
<div id=sidebar><div class=widget><h3>{{-Über diesen Blog}}</h3><p>{{-Hier schreibe ich über alles,
was in meiner kleinen Küche gelingt oder auch misslingt.}}</p></div></div></div>"""

_TEA = [
    "今年春天气温偏低，山区茶园的开采时间比往年推迟了将近十天，不少茶农直到清明前夕才采下第一批鲜叶。",
    "当地农业部门介绍，虽然产量有所下降，但由于生长期延长，茶叶的香气和滋味普遍好于去年，收购价格也随之上涨。",
    "为了缓解采茶工人不足的问题，几个村子联合开通了接送班车，并在茶园附近搭建了临时食堂和休息点。",
    "一位经营茶厂多年的负责人表示，今年的订单已经排到了五月，他们打算再添两台炒茶设备。",
]
CHINESE_PORTAL = f"""<html><head><title>低温推迟春茶开采 价格普遍上涨_山城新闻网</title></head><body>
<div class=top>{_links("首页|要闻|财经|文化|旅游", "<a href=/{n}>{{-{name}}}</a> ")}</div>
<div class=w1000><div class=left><div class=tit>低温推迟春茶开采 价格普遍上涨</div>
<div class=info>2024-04-02 09:15 来源：山城新闻网</div><div class=con>{_paragraphs(_TEA)}</div>
<div class=xg><h3>{{-相关阅读}}</h3><ul>{_links("油菜花节下周开幕 市民可乘专线前往|老城区三条道路将封闭施工两个月")}</ul>
</div></div><div class=right><h3>{{-热门排行}}</h3>
<ul>{_links("全市中小学春假安排公布|新机场航站楼主体结构封顶|今起三天有大范围降雨")}</ul></div></div>
<div class=bottom>{{-山城新闻网版权所有，未经书面授权禁止转载或建立镜像。}}</div>"""

TABLE_LAYOUT = f"""<html><head><title>Carrow Reach History Society</title></head><body>
<table width=100%><tr><td colspan=2><img src=banner.gif></td></tr><tr><td width=150 valign=top>
{_links("Home page|Meetings|Old photographs|Guestbook", "<a href={n}.htm>{{-{name}}}</a><br>")}</td>
<td valign=top><font face=Arial><h2>{{+The swing bridge}}</h2>
{"<br><br>".join(f"{{+{text}}}" for text in BRIDGE)}</font></td></tr></table>
<center><font size=1><a href=mailto:x>{{-Write to the webmaster}}</a></font></center>"""


def _post(number, text):
    return f"""<article class="message message--post" id=post-{number}><div class=message-user>
<a href=/u/{number}>member{number}</a><dl><dt>{{-Joined}}</dt><dd>2019</dd></dl></div>
<div class=message-main><div class=message-content><div class=bbWrapper>{{+{text}}}</div></div>
<footer class=message-actions><a href=/q>{{-Quote this}}</a> <a href=/r>{{-Report}}</a></footer>
</div></article>"""


_POSTS = [
    "My outboard starts on the first pull and then dies as soon as I open the throttle. The plug "
    "is new and the fuel is fresh. What should I look at next?",
    "That sounds like the main jet. Take the bowl off the carburettor and blow it through, but do "
    "not poke wire into it or you will never get the mixture right again.",
    "Check the vent on the tank cap first. Mine did exactly the same for a whole season.",
    "It was the jet, which had a flake of red paint in it. Running sweetly now, thanks to you both.",
]
FORUM = f"""<html><head><title>Outboard dies under throttle | Dinghy Forum</title></head><body>
<nav class=p-nav><ul>{_links("Forums|New posts|Members|Log in")}</ul></nav><div class=p-body>
<ul class=p-breadcrumbs>{_links("Workshop|Engines")}</ul><h1>{{+Outboard dies under throttle}}</h1>
<div class=block--messages>{"".join(_post(n, text) for n, text in enumerate(_POSTS))}</div>
<div class=similar-threads><h3>{{-Similar threads}}</h3>
<ul>{_links("Which oil for an old two-stroke?|Impeller worn after one summer")}</ul></div></div>
<footer>{{-Forum software by nobody in particular. Terms and rules.}}</footer>"""

PRODUCT = f"""<html><head><title>Oilskin smock – Slipway Stores</title>
<meta property=og:type content=product></head><body>
<div class=announcement-bar>{{-Free delivery on orders over $75}}</div>
<header><nav><ul>{_links("Jackets|Boots|Rope|Your basket")}</ul></nav></header><main>
<div class=product><h1 class=product__title>{{+Oilskin smock}}</h1><span class=price>$129.00</span>
<form><select><option>Small<option>Large</select><button>{{-Add to cart}}</button></form>
<div class="product__description rte"><p>{{+Cut long in the back and wide in the shoulder, this
smock keeps out spray without getting in the way of hauling. The cotton is waxed by hand and softens
with every season.}}</p><ul><li>{{+Twelve-ounce waxed cotton with taped seams}}</li>
<li>{{+A chest pocket that takes a folded chart}}</li></ul></div></div>
<section class=product-recommendations><h2>{{-You may also like}}</h2><ul class=grid>
{_links("Deck boots|Wool watch cap|Canvas kit bag", "<li class=card><img src=/{n}.jpg><a href=/p/{n}>{{-{name}}}</a><span class=price>$40.00</span></li>")}
</ul></section></main><footer><p>{{-Subscribe to hear of new stock and offers.}}</p></footer>"""


def _entry(name, text):
    return f"""<section id={name.lower()}><h3>{{+{name}}}<a class=headerlink href=#{name}>¶</a></h3>
<p>Default: <code>None</code></p><p>{{+{text}}}</p></section>"""


REFERENCE = f"""<html><head><title>Settings — tidetable 2.1 documentation</title></head><body>
<div class=related role=navigation><ul>{_links("General index|Module index")}</ul></div>
<div class=document><div class=body role=main><section id=settings><h1>{{+Settings}}</h1>
<p>{{+Every setting can be given in the environment or in a file.}}</p>
<div class="admonition warning"><p class=admonition-title>{{+Warning}}</p><p>{{+Never navigate by
these predictions.}}</p></div><div class=highlight><pre>{{+export TIDE_PORT=carrow}}</pre></div>
{_entry("TIDE_PORT", "The port whose constants are loaded.")}
{_entry("COOKIE_DOMAIN", "The domain of the cookie that remembers a visitor's port.")}
{_entry("LOGIN_URL", "Where to log in. See the privacy policy.")}
{_entry("COMMENTS", "Whether to print comments.")}
<section id=related-pages><h2>{{+See also}}</h2><ul><li><a href=a.html>{{+Harmonic constants}}</a></li>
<li><a href=b.html>{{+Time zones}}</a></li></ul></section></section></div>
<div class=sphinxsidebar role=navigation><h4>{{-Previous topic}}</h4><p><a href=i.html>{{-Installing}}
</a></p></div></div><div class=footer>{{-© Copyright the tidetable authors. Created using Sphinx.}}</div>"""

MAN_PAGE = """<html><head><title>tide-predict(1)</title></head><body class=manpage><div id=header>
<h1>{+tide-predict(1) Manual Page}</h1><h2>{+NAME}</h2><div class=sectionbody>
<p>{+tide-predict - Print the times of high and low water}</p></div></div><div id=content>
<div class=sect1><h2 id=_synopsis>{+SYNOPSIS}</h2><div class=sectionbody><div class=verseblock>
<pre class=content>{+tide predict [--days N] PORT}</pre></div></div></div>
<div class=sect1><h2 id=_description>{+DESCRIPTION}</h2><div class=sectionbody><div class=paragraph>
<p>{+Sums the harmonic constituents of the port, and prints each turning point of the curve with its
height above chart datum. Weather is not taken into account.}</p></div></div></div>
<div class=sect1><h2 id=_options>{+OPTIONS}</h2><div class=sectionbody><dl><dt>{+--days COUNT}</dt>
<dd><p>{+How far ahead to look.}</p></dd><dt>{+--utc}</dt><dd><p>{+Ignore summer time.}</p></dd></dl>
</div></div><div class=sect1><h2 id=_see>{+SEE ALSO}</h2><div class=sectionbody><p>
<a href=ports.html>{+tide-ports(1)}</a></p></div></div></div><div id=footer>Last updated 2024</div>"""

_HIDDEN_ANSWER = """<div class=faq-item><h3 class=faq-question>{{+{}}}</h3>
<div class=faq-answer style="display:none"><p>{{+{}}}</p></div></div>"""
QUESTIONS = f"""<html><head><title>Ferry questions | Carrow Ferry</title></head><body>
<header><nav><ul>{_links("Timetable|Fares|Contact us")}</ul></nav></header><main>
<h1>{{+Ferry questions}}</h1><p>{{+These are the things that passengers ask the crew most often.}}</p>
{_HIDDEN_ANSWER.format("Can I bring a dog?", "Yes, on a lead, and on the open deck only.")}
{_HIDDEN_ANSWER.format("Do you take cards?", "We do, but the signal fails in midstream, so pay first.")}
{_HIDDEN_ANSWER.format("What happens in fog?", "We stop when the far bank cannot be seen from the slip.")}
<div class=modal hidden><p>{{-Your session is about to end. Do you want to stay signed in?}}</p></div>
</main><footer>{{-Carrow Ferry is run for the county. All rights reserved.}}</footer>"""

ESSAY = f"""<html><head><title>Notes on a swing bridge</title></head><body>
<nav>{_links("Essays|Talks|Colophon", "<a href=/{n}>{{-{name}}}</a> ")}</nav><article>
<h1>{{+Notes on a swing bridge}}</h1>{_paragraphs(BRIDGE[:2])}
<aside class="callout callout--tip"><p class=callout__title>{{+Good to know}}</p>
<p>{{+Boats have right of way.}}</p></aside>{_paragraphs(BRIDGE[2:4])}
<p>{{+The survey drew on three records:}}</p><ul><li><a href=//a.test>{{+Pier drawings}}</a></li>
<li><a href=//b.test>{{+Keeper's log}}</a></li><li><a href=//c.test>{{+Dredging returns}}</a></li></ul>
<table><tr><th>{{+Year}}<th>{{+Openings}}<tr><td>1950<td>{{+2,140}}<tr><td>2020<td>{{+310}}</table>
{_paragraphs(BRIDGE[4:])}<section class=footnotes><ol><li id=fn1><p>{{+The log for 1941 is lost.}}
<a href=#ref1>↩</a></p></li></ol></section></article><footer>{{-Set in a serif. No tracking.}}</footer>"""


def without_names(page):
    page = re.sub(r""" (?:class|id|role)=(?:[\w-]+|"[^"]*")""", "", page)
    return re.sub(r"(</?)(?:article|aside|header|main|nav|section|footer)\b", r"\1div", page)


PAGES = {name: page for name, page in globals().items() if name.isupper() and "<html" in str(page)}
