"""Words that mean the same, so that what is learned about one holds for the others.

A *kind* is what a box's markup says that it is. A *cue* is what a block's text speaks of, in any of
several languages. Neither decides anything: the model learns what each is worth.
"""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i64, u64

from ...parser.tags import tag_table
from .word_keys import NAME_BYTES, WordTable, word_key

_KINDS_BY_NAME: Final = {
    "comments": "comment kommentar reply replies disqus discussion cmt pinglun",
    "posts": "message topic thread answer answers question postbody forum bbwrapper",
    "reviews": "review rating testimonial",
    "products": "product sku cart collection",
    "cards": "card cards teaser tile grid listing results excerpt",
    "related": "related recommended popular trending recent similar latest upsell more readmore "
    "outbrain taboola yarpp crp recirculation",
    "menus": "nav navbar navigation navheader navfooter navlinks navpath topnav subnav mainnav "
    "sidenav menu breadcrumb crumbs pagination pager megamenu toolbar prev previous next skip",
    "footers": "footer foot copyright colophon",
    "sidebars": "sidebar widget rail sphinxsidebar",
    "popups": "modal popup dialog drawer overlay cookie consent gdpr dropdown tooltip",
    "sharing": "share shares sharing shared sharedaddy shariff social addthis addtoany follow",
    "adverts": "ad ads advert adsense sponsor promo werbung anzeige",
    "signups": "newsletter subscribe signup cta paywall donate login feedback",
    "bylines": "author autor byline bio meta date published timestamp posted",
    "labels": "tag tags category keywords",
    "captions": "caption credit credits",
    "callouts": "note notes callout admonition warning caution tip infobox factbox ingredients",
    "footnotes": "footnote endnote",
    "titles": "title headline heading",
    "panels": "faq faqs accordion tab tabs tabpanel specs description",
    "unseen": "hidden hide sr visually invisible mobile",
    "bodies": "entry prose markdown rte richtext wysiwyg",
    "texts": "content body text txt",
    "prices": "price preis prix precio prezzo",
}
_KINDS_BY_TAG: Final = {
    "article": "article",
    "main": "main",
    "nav": "nav",
    "aside": "aside",
    "header": "header",
    "footer": "footer",
    "form": "form",
    "figure": "figure",
    "quote": "blockquote",
    "list": "li",
    "definitions": "dl",
    "table": "table",
    "paragraph": "p",
    "dialog": "dialog",
}
KINDS: Final = [*_KINDS_BY_NAME, *_KINDS_BY_TAG, "anchor"]  # which is any element with an id
NAMED_KINDS: Final = (1 << len(_KINDS_BY_NAME)) - 1

_CUES: Final = {
    "share": "share teilen partager compartir comparte compartilhe condividi delen udostępnij "
    "paylaş bagikan поделиться 分享 シェ 공유 facebook twitter whatsapp linkedin pinterest "
    "instagram telegram tweet follow folgen suivez síguenos 微信 微博",
    "related": "related recommended popular trending ähnliche verwandte weitere empfohlen "
    "similaires relacionados relacionadas correlati gerelateerd podobne terkait похожие "
    "相关 相關 推荐 推薦 热门 関連 관련 人気",
    "read": "read lesen weiterlesen lire lisez leer lea lee leia leggi lees czytaj zobacz baca "
    "läs читайте 阅读 閱讀 更多 click klicken cliquez clic 点击",
    "subscribe": "subscribe subscription newsletter inbox abonnieren abonnez abonnement abo "
    "suscríbete suscribirse assine iscriviti abbonati подписывайтесь 订阅 訂閱 关注 登録 구독 "
    "donate spenden",
    "advert": "advertisement sponsored anzeige werbung publicité publicidad publicidade "
    "pubblicità advertentie reklama reklam annons iklan реклама 广告 廣告 広告 광고 affiliate",
    "comment": "comment comments kommentar commentaire comentario comentários commenti reacties "
    "komentarz yorum комментарии 评论 評論 留言 コメ 댓글 reply antworten répondre responder 回复",
    "credit": "photo foto fotos bild image images imagen getty reuters dpa afp credit source "
    "quelle fuente fonte фото 来源 图片 写真 사진",
    "legal": "copyright reserved cookie cookies privacy datenschutz impressum vorbehalten "
    "confidentialité réservés privacidad reservados riservata disclaimer consent javascript "
    "browser 版权 声明 转载 無断 무단",
    "byline": "author autor autorin auteur autore posted published updated veröffentlicht "
    "aktualisiert publié publicado actualizado pubblicato автор 作者 编辑 責任 责任 发布 发表 기자",
    "account": "login register password anmelden einloggen passwort connexion connectez "
    "contraseña accedi войти 登录 注册 email",
    "label": "tags tagged category categories kategorie schlagwörter schlagworte themen "
    "catégorie etiquetas теги 标签 タグ",
    "turn": "previous next vorheriger nächster zurück précédent suivant anterior siguiente "
    "precedente successivo назад 上一 下一 前の 次の 返回",
    "buy": "cart basket bag buy warenkorb kaufen panier acheter carrito cesta comprar carrinho "
    "carrello acquista koszyka winkelwagen varukorg sepete корзину купить 购物 購入 구매",
    "time": "ago yesterday today jan feb mar apr may jun jul aug sep sept oct nov dec january "
    "february march april june july august september october november december gestern heute "
    "minuten stunden tagen wochen monaten jahren hier heures jours mois ayer hace horas días "
    "meses años atrás giorni geleden temu назад вчера сегодня 昨天 前天 天前 周前 时前 钟前 "
    "月前 年前 日前 間前",
}


def kind_bits(kinds: str) -> int:
    return sum(1 << KINDS.index(kind) for kind in kinds.split())


def cue_bits(cues: str) -> int:
    return sum(1 << list(_CUES).index(cue) for cue in cues.split())


def _numbered(groups: dict[str, str]) -> dict[str, int]:
    """Each word with the number of its group, from 1. A key knows only ASCII's letter case."""
    return {
        form: number
        for number, words in enumerate(groups.values(), 1)
        for word in words.split()
        for form in (word, word.capitalize(), word.upper())
    }


def _group_keys(groups: dict[str, str]) -> vec[u64]:
    """Each group also counts as a word, which has a weight in the lexicon."""
    return vec[u64]([word_key(f"={group}") for group in groups])


# The one definition of furniture: what a site puts around any content. It is only ever a hint.
FURNITURE: Final[i64] = kind_bits("adverts footer footers menus nav popups related sharing signups")
# What stands beside the content: furniture, and a sidebar, which may also hold a callout.
SURROUNDINGS: Final[i64] = FURNITURE | kind_bits("aside sidebars")
TIME_CUE: Final[i64] = list(_CUES).index("time")

KIND_OF_NAME: Final = WordTable(_numbered(_KINDS_BY_NAME), NAME_BYTES)
KIND_KEYS: Final = _group_keys(_KINDS_BY_NAME)
CUE_OF_WORD: Final = WordTable(_numbered(_CUES))
CUE_KEYS: Final = _group_keys(_CUES)
KINDS_OF_TAG: Final = tag_table({kind_bits(kind): tags for kind, tags in _KINDS_BY_TAG.items()})
KINDS_OF_ROLE: Final = {
    b"dialog": kind_bits("dialog"),
    b"alertdialog": kind_bits("dialog"),
    b"main": kind_bits("main"),
    b"article": kind_bits("article"),
    b"navigation": kind_bits("nav"),
    b"complementary": kind_bits("aside"),
    b"banner": kind_bits("header"),
    b"contentinfo": kind_bits("footer"),
}
