"""The signs of a standing instruction, a correction or a decision."""

from carryover.conversations.phrases import PAUSE, REPO, anywhere, either, opener, opening

_USE = either("""
    use, prefer, stick (?:to|with), run, put, keep, write, name, call, import, place, store, format,
    indent, target, deploy, install, go through, follow, log, return, pin, branch, base, prefix
""")
_DO = either(f"""
    {_USE}, add, ask, answer, reply, respond, be, make, check, commit, push, create, include, give,
    show, tell, explain, avoid, do, update, test, lint, squash, rebase, merge, sign, open, start,
    end, wrap, mention, link, bump, regenerate, rebuild, restart, skip, leave, treat, default, set,
    document, validate, sort, tag, let, remove, delete, send, pass, export, mock, read, clear
""")
_CLAUSE = r"(?:^|(?<=[,:;—–] )|(?<=—)|(?<= - ))(?:(?:and|but|so|just|please) )*"
_MUST = "(?:should|must|shall|(?:have|has|need|needs|ought|is|are) to)"
_ADOPT = either(r"""
    go (?:with|for), use, stick (?:with|to), stay (?:with|on), adopt, standardi[sz]e on, settle on,
    (?:switch|migrate)(?: \S+){0,3} to, be using
""")

# A statement that says of itself that it lasts.
STANDING = anywhere(rf"""
    from now on, from here on(?: out)?, from this point (?:on|forward), (?:going|moving) forwards?,
    henceforth, in (?:the )?future(?={PAUSE}| (?:please|always|never|{_DO})\b), ever again,
    (?:for|in) (?:all )?future \w+, as a (?:general )?rule, rule of thumb, by convention,
    (?:house|ground|golden|hard|standing|team|project|general) (?:rule|instruction),
    (?:our|the|my|team) (?:rule|convention|policy|preference|standard)(?: here)? is, ^new rule,
    ^next time, make it a (?:habit|rule), no exceptions, de ahora en adelante, désormais, vanaf nu,
    a partir de (?:ahora|agora), ab (?:jetzt|sofort), dorénavant, à partir de maintenant,
    de agora em diante, d'ora in poi
""")
REMEMBER = opener(r"""
    (?:remember(?: this| that)?(?! (?:to|when|how|what|the time|me)\b)|(?:keep|bear) in mind
    (?: that)?|do not forget(?: that|(?=:))|for future reference|(?:make a )?note for (?:later
    |the future)|(?:rule|convention|policy|preference|reminder)(?=:))(?=\W+\w)
""")
REMEMBER_THE_LAST = anywhere(rf"""
    {_CLAUSE}(?:remember (?:that|this|it)|(?:keep|bear) (?:that|this) in mind|do not forget (?:that
    |this|it))(?: for (?:later|next time|the future)| please)?\W*$
""")
ALWAYS = anywhere(rf"""
    {_CLAUSE}(?:always|never(?: ever)?|under no circumstances|do not ever)[,]?[ ]
    (?!\w+(?:[^su]s|[^e]ed)\b|(?:the|an?|on|in)\b)\S+, {_MUST} (?:always|never|not ever),
    (?:always|never) {_MUST}, (?:you to|sure (?:to|you|we)|remember to|try to) (?:always|never),
    (?:important|essential|critical|vital) (?:that )?(?:you|we|to) (?:always|never),
    (?:this|our) {REPO} (?:always|never),
    we (?:always|never|only ever|do not ever) (?!\w+[^e]ed\b)\w+,
    i (?:always|never|do not ever) (?:want|use|prefer|like|write|run|work),
    (?:is|are) (?:strictly )?(?:not allowed|forbidden|banned|off[- ]limits|mandatory),
    you (?:must not|may not|are (?:not|never) (?:allowed )?to), (?:should|must) only
""")

# Rules that hold only if the sentence is about things in general.
HABITUAL = opening(rf"""
    (?:whenever|(?:every|each|any) ?time|when(?= \w+ing| you(?! are| have| finish)| i (?:say|ask)
    | in doubt)|by default|if (?:you (?:ever |need to )?\w+|an?|any)(?= (?!the|this|it\b))
    |(?:before|after)(?= (?:\w+ing|every|each|any|you)\b))\b.*[ ,]
    (?<!you )(?<!\bi )(?<!the )(?<!\bto )(?<!\bit )(?<!\bwe ){_DO}(?= ),
    (?:(?:make sure|be sure|remember|do not forget) (?:to |you )?)?{_DO}\b.*\b(?:whenever you
    |(?:every|each|any) ?time(?: you|\W*$)|(?:before|after) (?:every|each|any)|at all times
    |before (?:you )?(?:commit|push|merg|open|deploy|say|call|declar)\w*|always\W*$|by default\W*$)
""")
PROHIBITION = opening(r"""
    do not(?! forget)(?= \S+ \S), avoid, (?:stop|quit) \w+ing, no more, you should not,
    i do not want, no(?= [\w`.-]+(?: [\w-]+)? (?:in|on|anywhere|allowed|please|ever)\b)
""")
CHOICE_OF_TOOL = opening("""
    (?:(?:just|only|you (?:should|need to|have to|must)|i want you to) )?
    (?:use|prefer|favou?r|stick (?:to|with)|default to|indent with)(?! (?:an?|your?|whatever) )
""")
INSTRUCTION = opening(f"(?:just |only |you (?:should|need to|have to|must) )?{_USE}")
BY_MEANS_OF = opening(r"(?:run|install|build|deploy|test|format|lint) .*\b(?:with|via|using)")
# A way of doing a whole class of things: "write comments in English".
STYLE = opening(rf"""
    (?:keep|write|name|put|place|store|format|prefix|sort|wrap|indent) (?:all )?
    (?!(?:the|this|some) )(?:\S+ )?\w+[^s\W]s (?:in|under|with|as|at|to|below|next|after|like
    |short|small|\w+ly),
    {_USE} .* for (?:all|every|any), you (?:must|have to) {_USE}
""")
WISH = opening("i (?:want|need|expect|would like) (?:all|every|each)(?! (?:of|the) )")
CONVENTION = anywhere(rf"""
    {_CLAUSE}(?:(?:here|(?:in|on) (?:this|our) {REPO})[,]? )?(?:we|(?:this|our|the) {REPO})[ ]
    (?:only |all |generally |usually |do not |does not |no longer )?(?:{_USE}|require|support|allow
    |ship|release|squash|rebase|commit|host|track|mock|manage|enforce|build|test|version|avoid
    |standardi[sz]e)s?(?! into| out),
    ^(?:we are|(?:this|our) {REPO} is) (?:on|using),
    {_CLAUSE}(?:we are|this is|(?:this|our) {REPO} is) an? \S+ (?:{REPO}|shop)
""")
# A subject with no article is a whole class of things: "Commit messages must ...".
CLASS_RULE = opening(r"""
    (?:(?:all|every|each|any|new) (?!of\b|the\b)(?:\S+ ){1,4}|(?!(?:the|this|that|these|those|it
    |there|i|you|we|my|users|things|now|an?|both|its)\b)(?:\S+ ){0,2}(?:\w+[^s\W]s|code|data
    |logic|config) )(?:must|should|(?:have|has|need) to|needs?|requires?
    |(?:go|goes|live|lives|belong|belongs) (?:in|under|next|through))
""")
TASTE = opening("""
    i (?:really |much |strongly |generally |usually |just |do )?(?:prefer|hate|dislike|can not stand
    |(?:do not )?like(?! (?:how|what|where|your?)\\b)|am (?:not )?a (?:big )?fan of
    |would (?:much )?(?:rather|prefer)(?!(?: that)? you \\w+ed )), (?:call|address) me, my preferred
""")
MANNER = opening("""
    (?:keep|make) (?:your |all )?(?:answers|replies|responses|explanations|summaries|comments
    |commits|commit messages|functions|prs), (?:ask|check with|confirm with)(?: me)? before,
    (?:answer|reply|respond|talk|speak)(?: to me)? in,
    be (?:more |less )?(?:concise|brief|terse|verbose|direct)
""")

DECISION = anywhere(rf"""
    i(?: have)? decided (?:on|against|that|we|(?:not )?to (?:{_ADOPT}|{_USE}|drop|move|build|make)),
    (?:we|team|i(?!(?: have)? decided))(?: have| has| had)?(?: all| finally| just| already| now)?[ ]
    (?:decided|agreed(?! with)|settled on|opted|chose|chosen|picked(?! up)|went with|landed on
    |ruled out|standardi[sz]ed on),
    (?:we|team)(?: have)? (?:(?:switched|migrated)(?: \S+){{0,3}}|moved) (?:to|from|off),
    ^(?:the|our) plan is to {_ADOPT}, we (?:will|are going to) (?:not )?{_ADOPT},
    ^(?:(?:final|the|our|my) )?(?:decision|verdict|call)(?: made)?(?: is|:| -| —),
    ^(?:decided|agreed on|settled on|going with|sticking with|go with), ^it is (?:decided|settled),
    {_CLAUSE}(?:let us|i will) (?:just |not )?{_ADOPT},
    {_CLAUSE}we (?:will|are going to) (?:not )?(?:keep|store|drop|support|host|deploy),
    (?:we are|i am) (?:not )?(?:going with|sticking (?:with|to)|staying (?:with|on)|dropping
    |adopting|standardi[sz]ing on|(?:switching|moving|migrating)(?: \S+){{0,3}} (?:to|off|from)),
    ^(?!(?:there|here|so|that)\b)\S+ it is(?={PAUSE})
""")
ASSERTION = opening(r"""
    (?!(?:i|you|that|this|there|these|those)\b)(?:\S+ ){1,6}
    (?:is|are|lives?|runs?|uses?|goes|go|listens?|comes? from|belongs?|deploys?|requires?)
""")

NEGATIVE = anywhere("never, must not, do not, not allowed, forbidden, banned, off.limits, avoid")
CONTRAST = anywhere(r"""
    (?<!\S)\S*[,;—–-] ?(?:and )?(?:not|never), instead of, rather than, ^not \S+[,]
""")
HERE = anywhere(f"""
    here(?! is| are), (?:this|our|the whole) {REPO}, (?:project|repo)-wide, anywhere, everywhere
""")
EVERY_PROJECT = anywhere(f"""
    (?:all|any|every)(?: of)?(?: my| our)? (?:projects?|repos?|repositor(?:y|ies)|codebases?),
    globally, across projects, (?:whatever|whichever|regardless of(?: the)?|no matter the) {REPO}
""")
PLACE_FIRST = opener(
    f"(?:in|for|on|across) (?:this|our|all|any|every)(?: of)?(?: my| our)? {REPO}s?"
)
# What makes a rule of an instruction about one thing: "don't edit the lockfile by hand".
MANNER_OF_WORK = anywhere("^stop, ^quit, directly, by hand, manually, without, unless, ever")
KIND_OF_PLACE = anywhere(r"(?:in|for|from|inside) (?!(?:the|this|that|my|an?) )(?:\S+ )?\w+[^s\W]s")
REPEATED = anywhere("whenever, every, each, any, every ?time, any ?time")
COMPARED = anywhere("over, when, than")
# "No, the button is blue" describes the screen. A name, a path or a number is to be kept.
SPECIFIC = anywhere(r"""
    (?<!\S)\S*?(?:[\d/_`]|\w\.\w)\S*+,
    called, named, lives?, uses?, runs? on, (?:branch|database|db|port
    |version|command|runner|manager|host|region|framework|library|provider|directory|folder|package
    |language|format|endpoint|url|target|entry ?point|source of truth|timezone) (?:here )?(?:is|are)
""")
WAY_OF_DOING = opening(r"(?:\S+ ){1,4}(?:is|are|gets?) (?:always |never |only )?\w+(?:ed|en|pt|lt)")
