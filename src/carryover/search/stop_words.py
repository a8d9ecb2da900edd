"""Words that say nothing about a subject, spelled in lower case and without accents."""

from collections.abc import Iterable

_WORDS = {
    "en": """
        a about after again all also am an and any anything are as at be because been before being
        both but by ca can could did do does doing during each for from had has have having he her
        here hers herself him himself his how i if in into is it its itself just let me might more
        most much my myself no nor not of on or other our ours please shall she should so some
        something such than that the their theirs them themselves then there these they this those
        through to too us very was we were what when where which while who whom whose why will with
        wo would you your yours
    """,
    "es": """
        a al algo como con cual cuales cuando cuanta cuantas cuanto cuantos de del desde donde el
        ella ellos en entre era es esa ese eso esta estan estas este esto estos fue ha hace han hay
        la las le les lo los mas me mi mis muy no nos nuestra nuestro o para pero por porque que
        quien se ser si sin sobre son su sus tenemos tiene tu un una uno unos y ya yo
    """,
    "de": """
        aber als am an auch auf aus bei bis das dass dem den der des die diese dieser dieses du ein
        eine einem einen einer eines er es fur gibt habe haben hat ich ihr im in ist kann man mein
        meine mit nach nicht noch nur oder sein sich sie sind soll uber um und uns unser unsere vom
        von vor wann war warum was welche welchem welchen welcher welches wer werden wie wir wird wo
        wurde zu zum zur
    """,
    "fr": """
        a au aux avec ce ces cette comment d dans de des du elle en est et il je l la le les mais ne
        nous on ou par pas pour pourquoi qu quand que quel quelle qui se sont sur un une vous
    """,
    "it": """
        a al alla che chi come con cosa da dal dalla degli dei del della delle di dove e gli ha il
        in la le lo ma nei nel nella noi non o ogni per perche piu quale quali quando quanto questa
        questo si sono su sul sulla un una uno viene
    """,
    "nl": """
        aan als bij dat de deze die dit door een elke en er hebben heeft het hoe ik in is maar met
        naar niet of om ons onze ook op te uit van voor waar waarom wanneer wat we welke wie wij
        worden wordt zijn
    """,
    "pt": """
        a ao aos as com como da das de do dos e ela ele em esta este eu foi mais mas na nao nas no
        nos nossa nosso o onde os ou para pela pelo por porque quais qual quando que quem sao se sem
        ser sobre tem um uma
    """,
    "ru": """
        а бы был была были было в во вы где да для до его ее если есть же за зачем и из или их к как
        какая какие каким какое какои каком какую когда кто ли мне мы на нам нас наш наша не но о об
        он она они от по почему при с сколько со так то ты у чем что чтобы это этот я
    """,
}
_BY_LANGUAGE = {language: frozenset(words.split()) for language, words in _WORDS.items()}

# Those that share English's letters, so that only the words around a word tell how to stem it.
LATIN_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")

# Searchable like any word, but a question of nothing else has no subject.
_EMPTY_TALK = """
    ahead alright back carry continue cool done fine go going good great happen happened hello hey
    hi hmm hold keep later mind moment morning never next nice now ok okay one perfect proceed rest
    right second soon sorry sounds still stop sure thank thanks think try wait well work worked yeah
    yep yes
"""
# "Yes", "thanks" and "go on" in other languages, as `query_words` splits them.
_OTHER_EMPTY_TALK = """
    bedankt continua continuar continuez danke gracias grazie merci obrigada obrigado oui sigue
    weiter продолжаи спасибо хорошо 好 谢谢 謝謝 继续 繼續 请继 請繼 続け けて 계속 속해
"""
_NO_SUBJECT = _BY_LANGUAGE["en"].union(_EMPTY_TALK.split(), _OTHER_EMPTY_TALK.split())

# Any request may have these. In a small store they are rare, and two would pass for a subject.
_EVERYDAY = """
    able actually add added adding already always another anyone around ask asked asking away bad
    best better big bit build change changed changes changing check code come create currently
    different double easy else enough even ever every everything explain far fast few find first fix
    fixed fixing get gets getting give go going good got happen happens help here idea ideas
    implement instead keep kind know last least less let like little long longer look looks lot lots
    make makes making many may maybe mean means mind must near need needed needs never new next now
    often old once one ones only out over own part per pretty probably put quick quickly quite
    rather ready real really right same say says second see seem seems show shows simple simply
    since small someone start still sure take takes taking tell thing things think three time today
    together try trying two until up use used uses using want wanted wants way well whether without
    work working works write writing written wrong yet
"""
EVERYDAY_WORDS = frozenset(_EVERYDAY.split())

# Chinese and Japanese have no spaces, so these are cut out of a question wherever they stand.
UNSPACED_STOP_WORDS = (
    "为什么|什么时候|什么|怎么样|怎么|如何|哪里|哪个|哪些|多少|我们|你们|是否|[的了吗呢是在和]|"
    "について|ください|ですか|ますか|でした|ました|します|される|して|する|いる|ある|です|ます|"
    "どこ|いつ|なぜ|どう|どの|から|まで|[何のはをがにでともかへ]"
)


def is_empty_talk(word: str) -> bool:
    return word.lower() in _NO_SUBJECT and not (len(word) > 2 and word.isupper())


def language_of(words: Iterable[str]) -> str:
    """The language whose stop words these mostly are. It takes two to outweigh English."""
    return next(iter(other_languages(words, 2)), "en")


def other_languages(words: Iterable[str], fewest: int) -> list[str]:
    """Those with the most stop words here, if that is at least `fewest` and more than English."""
    distinct = set(words)
    counts = {language: len(known & distinct) for language, known in _BY_LANGUAGE.items()}
    most = max(*counts.values(), counts["en"] + 1, fewest)
    return [language for language, count in counts.items() if count == most]


def shows_english(words: Iterable[str]) -> bool:
    """Whether English is the only language that these stop words fit best."""
    distinct = set(words)
    english = len(_BY_LANGUAGE["en"] & distinct)
    return all(english > len(_BY_LANGUAGE[other] & distinct) for other in LATIN_LANGUAGES)


def stop_words_among(words: Iterable[str]) -> frozenset[str]:
    """The stop words to drop from a text. Its language matters: "die" and "son" are English too."""
    return _BY_LANGUAGE[language_of(words)] | _BY_LANGUAGE["en"] | _BY_LANGUAGE["ru"]
