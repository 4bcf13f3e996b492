"""The words that hold a question together and say nothing of its subject, without accents."""

import re
from typing import Final

_LISTS: Final = {
    "english": """a about am an and any anyone anything are as at be been being but by can cannot
        could did do does doing done for from had has have having he her here him his how i if in
        into is it its me might must my no not of on onto or our please shall she should so some
        someone something such than that the their them then there these they this those to us was
        we were what when where whether which who whom whose why will with would you your""",
    "german": """aber als am an auf aus bei beim bin bis da darf das dass dem den der des die dies
        diese diesem diesen dieser dieses du durch ein eine einem einen einer eines er es fur gibt
        habe haben hat ich ihr im in ist kann kannst konnen man mein meine meinem meinen meiner mich
        mir mit muss nach nicht ob oder sein sich sie sind soll sollte uber um und uns vom von wann
        war warum was welche welchem welchen welcher welches wenn wer werden weshalb wie wieso wir
        wird wo woher zu zum zur""",
    "french": """a ai au aux avec ce ces cet cette combien comment dans de des doit dois du elle en
        est et etre faire faut il ils je la le les leur ma me mes mon ne nous on ont ou par pas peut
        peux pour pourquoi puis quand que quel quelle quelles quels qui quoi sa se ses son sont sur
        tu un une vos votre vous y""",
    "spanish": """a al como con cual cuales cuando cuanto de debo del donde el en es esta estan este
        esto hacer hago hay la las le lo los me mi mis no o para por porque puede puedo que quien se
        si son su sus un una unas unos y yo""",
    "italian": """a ai al alla alle che chi ci come con cosa da dal dalla degli dei del della delle
        devo di dove e faccio fare gli ho i il in io la le lo mi mia mio nel nella non o per perche
        posso puo qual quale quali quando quanto se si sono su sul sulla un una uno""",
    "portuguese": """a ao aos as com como da das de devo do dos e em esta este eu faco fazer ha isso
        me meu minha na nao nas no nos o onde os ou para pela pelo pode por porque posso quais qual
        quando quanto que quem sao se ser seu sua um uma""",
    "dutch": """aan als bij dan dat de deze die dit door een en er heb heeft het hoe ik in is je kan
        kun kunnen met mijn moet naar niet of om op over te u uit van voor waar waarom wanneer wat
        we welk welke wie wordt zijn""",
    "swedish": """ar att av de den det du en ett for fran gor har hur i inte jag kan man med min
        mitt nar och om pa ska som till vad var varfor vem vi vilka vilken vilket""",
    "danish": """af at de den der det du en er et for fra har hvad hvem hvilke hvilken hvor hvordan
        hvorfor hvornar i ikke jeg kan man med min mit og om pa skal som til vi""",
    "norwegian": """a at av de den det du en er et for fra har hva hvem hvilke hvilken hvor hvordan
        hvorfor i ikke jeg kan man med min mitt nar og om pa skal som til vi""",
    "polish": """a co czy czym dla dlaczego do gdzie i ile jak jaka jaki jakie jest kiedy kto ktory
        moge moj mozna na nie o od po sa sie to w we z za ze""",
    "czech": """a co do jak jaka jake jaky je jsou k kde kdo kdy ktery lze mohu muj na o od po pro
        proc s se si to v ve z za ze""",
    "russian": """а в во где для до за зачем и из или к как какая какие какое какои когда кто ли
        мне могу можно мои моя на не нужно о об от по почему при с сколько со такое у чем что это
        я""",  # noqa: RUF001
    "turkish": """ben bir bu da de hangi icin ile kim mi mu nasil ne neden nedir nerede ve veya""",
    "indonesian": """adalah apa apakah atau bagaimana bisa cara dan dapat dari dengan di ini itu
        kapan ke mana mengapa pada saya siapa untuk yang""",
    "arabic": """الى او اين على عن في كيف لماذا ما ماذا متى مع من هل هو هي يمكن يمكنني""",
    "hindi": """और कब कहाँ का कि की के कैसे को कौन क्या क्यों पर में मैं से है हैं""",
}
SMALL_WORDS: Final = {stemmer: frozenset(words.split()) for stemmer, words in _LISTS.items()}

# In a query of two words, these are the subject: "for loop", "not null", "group by".
KEYWORDS: Final = frozenset(
    ("and", "any", "as", "by", "for", "from", "having", "if", "in", "not", "on", "or", "with")
)

# The "s" of "what's" and "Django's", the "l" of "l'index", and all of "doesn't".
CLITIC: Final = re.compile(
    r"(?<=\w)['’](?:s|re|ve|ll|d|m)\b|\b(?:[cdjlmnst]|qu|un|(?:a|da|de|ne|su)ll)['’]|\b\w+n['’]t\b",
    re.IGNORECASE,
)

# Scripts without spaces. These are cut out wherever they stand, the longest first.
_ASKING: Final = """
    如何 怎么样 怎么办 怎么 怎样 为什么 是什么 什么是 什么 哪些 哪里 哪儿 哪个 请问 是否 能否 可以
    应该 一个 我们 怎麼樣 怎麼 怎樣 為什麼 是什麼 什麼是 什麼 哪裡 哪個 請問 應該 一個 我們
    どうすれば どうしたら どうやって どのように どうして について するには する方法 ください 教えて
    できますか できます できる でしょうか ですか ますか します すれば したい される されて して
    する です ます とは には では から まで なぜ どこ どの どう いつ いい よい 何が 何を 何です
    어떻게 무엇 합니까 하나요 하려면 인가요 입니까 하는 에서 으로
    อย่างไร ยังไง อะไร ทำไม ที่ไหน ไหม วิธี"""
ASKING: Final = re.compile("|".join(sorted(_ASKING.split(), key=len, reverse=True)))
# These are small only when left over, since they also occur within words.
PARTICLES: Final = frozenset(
    "的了吗嗎呢吧是在和与與或把被我你要能有请請从從到中上何用方을를이가은는에의와과로"
)
HIRAGANA_PARTICLES: Final = "のをにはがでとへもやか"
