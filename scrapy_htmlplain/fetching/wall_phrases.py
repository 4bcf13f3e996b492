"""What login forms, bot challenges and "not found" pages say, in the web's commonest languages.

The patterns read text that is case-folded, with one space for each run of punctuation.
"""

import re
from typing import Final


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


LOGIN_HEADLINE: Final = _any_of(
    r"(please |(user|members?|account|customer|staff|admin|secure) )?(log|sign) ?(in|on)"
    r"( (required|page|to( \w+){1,3}|or (register|sign up)|with( \w+){1,3}))?",
    r"authentication required|session (has )?(expired|timed out)",
    r"(bitte )?(anmelden|einloggen)|(benutzer)?anmeldung( erforderlich)?",
    r"connexion|se connecter|connectez vous|s identifier|identification",
    r"inici(ar|a|e|o de) (sesión|sessão)|acceder|entrar|fazer login|accedi|accesso",
    r"inloggen|aanmelden|logga in|logg inn|log ind|kirjaudu( sisään)?|zaloguj( się)?|logowanie",
    r"přihlášení|přihlásit se|bejelentkezés|autentificare|giriş( yap)?|oturum aç|masuk|đăng nhập",
    r"вход( в систему)?|войти|авторизация|увійти|вхід|σύνδεση|تسجيل الدخول|ورود|התחברות",
    r"ログイン|サインイン|(用户)?登[录錄入]|로그인|เข้าสู่ระบบ",
)
LOGIN_SENTENCE: Final = _any_of(
    r"(must|need to|have to|please) (be )?(log|sign)(ged|ed)? ?in (to (view|see|access|continue))",
    r"session has (expired|timed out)|is password protected",
)
LOGIN_ADDRESS: Final = _any_of(r"(log|sign) ?(in|on)\b|\b(auth|sso|sessions?|anmelden|connexion)\b")

CHALLENGE_HEADLINE: Final = _any_of(
    r"just a moment|one moment please|one more step|attention required|pardon our interruption",
    r"(checking|verifying) your (browser|connection)( before accessing.*)?|ddos guard",
    r"(security|robot|bot|browser|human) (check|checkpoint|verification)|client challenge",
    r"are you (a )?(human|robot)|(please )?verify(ing)? (that )?you (are|re) (a )?human",
    r"making sure you re not a bot|access to this page has been denied|captcha",
    r"einen (moment|augenblick)( bitte)?|nur einen moment|sicherheits(über)?prüfung",
    r"un (instant|momento|attimo)|um momento|even geduld|chwileczkę|cierpliwości",
    r"один момент|проверка браузера|вы не робот",
    r"しばらくお待ちください|请稍候|請稍候|安全验证|잠시만 기다리십시오",
)
CHALLENGE_SENTENCE: Final = _any_of(
    r"checking (your browser before accessing|if the site connection is secure)",
    r"enable javascript and cookies to continue|needs to review the security of your connection",
    r"(verify|verifying|confirm|prove) (that )?you (are|re) (a human|human|not a (ro)?bot) "
    r"(to continue|by completing|this may take)",
    r"detected unusual traffic from your",
)
CHALLENGE_WORD: Final = _any_of(
    r"\b(ro)?bots?\b|robot|human|captcha|browser|javascript|cookies|ddos|mensch|humain|umano",
    r"navigateur|navegador|робот|браузер|человек|ブラウザ|人間|浏览器|真人|机器人|브라우저|사람",
)

_THING: Final = "page|file|article|post|product|item|content|document|resource|topic|url"
_NOT_FOUND: Final = "|".join(
    (
        rf"((the|this|that) )?(requested )?(({_THING}) )?(was |is )?not found",
        rf"((the|this|that) )?({_THING}) ((can|could) ?(no|n )?t be found|does ?(no|n )t exist)",
        r"we (can|could) ?(no|n )?t find (that|this|the) page|no such page",
        r"((die )?seite )?(wurde )?nicht gefunden|(diese )?seite existiert nicht",
        r"page (introuvable|non trouvée|inexistante)|cette page n existe pas",
        r"(p[áa]gina )?(no encontrada|não encontrada|non trovata|niet gevonden)",
        r"sidan (hittades inte|kunde inte hittas)|siden (ble|blev) ikke fun[nd]et|sivua ei löy\w+",
        r"nie znaleziono strony|strona nie (istnieje|została znaleziona)|stránka nenalezena",
        r"az oldal nem található|sayfa bulunamad\w|halaman tidak ditemukan|không tìm thấy trang",
        r"страница не найдена|сторінку не знайдено|η σελίδα δεν? βρέθηκε|الصفحة غير موجودة",
        r"(お探しの)?ページ[がは]見つかりません(でした)?|[页頁]面(不存在|未找到)|[找未]不?找?到[该此]?[页頁]面",
        r"페이지를 찾을 수 없습니다",
    )
)
_ERROR: Final = r"(http |error |fehler |erreur |erro |errore |ошибка )*404( error)?"
NOT_FOUND_HEADLINE: Final = _any_of(
    rf"((oops|sorry|whoops|error) )?({_ERROR} ?)?({_NOT_FOUND})( {_ERROR})?", _ERROR
)
NOT_FOUND_SENTENCE: Final = _any_of(
    rf"({_THING}) (that )?you (are |re |were |have )?(looking for|requested|tried to \w+) "
    r"((can|could) ?(no|n )?t be found|(does|did) ?(no|n )t exist|(was|is) not found|no longer ex)",
    rf"requested ({_THING})( \w+){{0,8}} (was not found|could not be found|does not exist)",
    r"we (can|could) ?(no|n )?t (seem to )?find (that page|this page|the page you)",
    r"(angeforderte|gesuchte|gewünschte) seite (\w+ ){1,3}(nicht gefunden|existiert nicht)",
    r"page (demandée|que vous (re)?cherchez) (n existe p|est introuvable|n a pas été trouvée)",
    r"página (solicitada|que (\w+ )?(buscas?|buscando|procura\w*)) (no|não) (existe|se|foi)",
    r"pagina (richiesta|che (stai )?cerc\w+) non (esiste|è stata trovata)",
    r"(запрашиваемая|запрошенная) (вами )?страница не (найдена|существует)",
    r"お探しのページ[はが]見つかりません|您?(访问|要找|请求)的页面不存在",
)
ERROR_ADDRESS: Final = _any_of(r"\b404\b|not ?found")
