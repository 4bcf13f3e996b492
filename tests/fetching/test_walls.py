"""Login forms, challenges and "not found" pages with status 200, and the pages that look alike."""

import pytest
from scrapy import Request
from scrapy.http import HtmlResponse

from scrapy_htmlplain import parse
from scrapy_htmlplain.fetching.walls import Wall, wall_of

FORM = "<form method=post><label>Name <input name=u></label><input type=password name=p></form>"
BOX = f"<aside><h2>Log in</h2>{FORM}</aside>"
SCRIPT = "<script src=/a.js></script>"
ARTICLE = "<p>" + "The server answers with a status, which tells the browser what it got. " * 20


def page(title, text="", beside=""):
    menu = '<nav><a href="/">Home</a> <a href="/fares">Fares</a></nav>'
    return f"<title>{title} | Harbour</title>{menu}<main><h1>{title}</h1><p>{text}</main>{beside}"


def wall(html, path="/timetable", redirected=False, headers=None):
    url = f"https://example.com{path}"
    request = Request(url, meta={"redirect_urls": ["https://example.com/a"] * redirected})
    response = HtmlResponse(url, body=html, encoding="utf-8", request=request, headers=headers)
    return wall_of(response, parse(response))


@pytest.mark.parametrize(
    "title", ["Sign in", "Log In", "Anmelden", "Se connecter", "Iniciar sesión", "Вход", "ログイン"]
)
def test_login_form_under_its_headline(title):
    text = "Members can see the timetable and book a berth for the night here."
    assert wall(page(title, text + FORM), "/login") is Wall.LOGIN


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Harbour</title>{FORM}",
        page("Protected: Minutes", FORM),
        page("Minutes", f"You must be logged in to view this page, which is for members. {FORM}"),
        page("Sign in to Harbour", "<form><input type=email><button>Next</button></form>"),
    ],
)
def test_other_login_forms(html):
    assert wall(html) is Wall.LOGIN


def test_redirect_to_a_login_in_any_language():
    html = page("Innskráning", f"Vinsamlegast sláðu inn notandanafn og lykilorð hér. {FORM}")
    assert wall(html, "/accounts/login/?next=/a", redirected=True) is Wall.LOGIN


@pytest.mark.parametrize(
    "html",
    [
        page("Page not found", "It may have moved."),
        page("404"),
        page("Error 404: Not Found"),
        page("Oops! That page can\u2019t be found.", "Maybe try a search?"),
        page("Harbour", "Sorry, the page you are looking for doesn't exist."),
        page("Seite nicht gefunden", "Bitte prüfen Sie die Adresse."),
        page("Page introuvable"),
        page("Página no encontrada"),
        page("Страница не найдена", beside=BOX),
        page("ページが見つかりません"),
        page("页面不存在"),
    ],
)
def test_not_found(html):
    assert wall(html) is Wall.NOT_FOUND
    assert wall(html, "/errors/404", redirected=True) is Wall.NOT_FOUND


@pytest.mark.parametrize(
    "html",
    [
        f"<title>Just a moment...</title><p>Enable JavaScript and cookies to continue{SCRIPT}",
        f"<title>Just a moment...</title>{SCRIPT}",
        page("Making sure you're not a bot!", "Wait", "<script id=anubis_challenge></script>"),
        page("Einen Moment bitte", "Wir prüfen, ob Sie ein Mensch sind.", SCRIPT),
        page("example.com", "Checking your browser before accessing example.com.", SCRIPT),
        '<iframe src="/_Incapsula_Resource?a=1"></iframe>',
    ],
)
def test_challenge(html):
    assert wall(html) is Wall.CHALLENGE


def test_challenge_by_its_header():
    assert wall("<p>Wait", headers={"cf-mitigated": "challenge"}) is Wall.CHALLENGE


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/help/1", page("Logging out", "Choose Log out from the menu.", BOX)),
        (
            "/help/login",
            page("Log in", "Open the menu, and type your name and password.", BOX),
        ),
        ("/help/2", page("Log in", ARTICLE + FORM)),
        ("/forms", page("Sign in", f"{FORM}<pre>&lt;input type=password></pre>")),
        ("/contact", page("Contact", "Call 555 0100.", BOX)),
        ("/gallery", page("Gallery", "<img src=a.jpg>", f"<div>{FORM}</div>")),
        ("/hours", page("Hours", "The office opens at nine and closes at five, daily.", FORM)),
        ("/p/7", page("404 Not Found", ARTICLE)),
        ("/status/404", page("404 Not Found", "The server has nothing at this address.")),
        ("/faq/file-not-found", page("File not found", "Check the name's letter case.")),
        ("/p/8", page("Command not found", "Add the folder to your PATH.")),
        ("/p/9", page("Wording", "Write <q>The page you requested could not be found</q>.")),
        ("/rooms/404", page("404", "A double room on the fourth floor.")),
        ("/p/10", page("Wreck not found", "Divers gave up on Monday.")),
        ("/poems/1", page("Just a moment", "The tide stood still, and then it turned.", SCRIPT)),
        ("/captcha", page("CAPTCHA", "A test that tells a human from a bot.", SCRIPT)),
        (
            "/write",
            page("Write", "<form><textarea></textarea>I'm not a robot</form>", SCRIPT),
        ),
        ("/app", f"<title>Harbour</title><div id=root></div>{SCRIPT}"),
        ("/t/7", f'<title>A thread</title><div style="display: none;">{FORM}</div>'),
        ("/empty", ""),
    ],
)
def test_real_pages_are_left_alone(path, html):
    assert wall(html, path) is None
