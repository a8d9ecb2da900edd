"""Openers, and the signs that a sentence is not one to keep."""

import re

from carryover.conversations.phrases import PAUSE, REPO, anywhere, either, opener, opening

FILLER = opener(rf"""
    ok(?:ay)?, alright, all right, so, and, but, also, oh, ah, hey, hmm+, um+, ugh, well, please,
    pls, plz, yes, yeah, yep, thanks, thank you, btw, by the way, fyi, heads[ -]up, then, dude,
    one (?:more |last )?thing, another thing, last thing, just so you know, for the record,
    to be clear, sounds good, looks good, lgtm, seriously, honestly, personally, makes sense,
    got it, note that, in general, generally, just a heads[ -]up, for what it is worth, anyway,
    (?:right|sure|great|cool|perfect|fine|good|nice|agreed|important|note|look|nit|ps){PAUSE}
""")
OBJECTION = opener(rf"""
    no+(?={PAUSE}| (?:no|use|we|it|do|not|that|never|always)\b), nope, nah, not quite, actually,
    (?:wrong(?: \w+){{0,2}}|incorrect|correction|wait|stop|again|hold on|careful){PAUSE},
    (?:that|this|it) is (?:wrong|incorrect|not (?:right|correct|it|how we do it(?: here)?)){PAUSE},
    you are wrong, i (?:have )?(?:already |just )?(?:told you|said)(?: before| already| to| that)*,
    (?:as|like) i said, i keep telling you(?: to)?, for the \w+ time, not like that,
    you (?:keep|used|ran) [^,.;]{{1,40}}(?:again)?{PAUSE}
""")

# An instruction in the shape of a question. These are matched against the text as it was typed.
POLITELY = re.compile(
    r"""(?ix) (?:can|could|would|will)\ you\ (?:
        please\ (?=always\ |never\ |stop\ \w+ing\ )
        | (?=.*\b(?:from\ now\ on|going\ forward)\b)(?!tell|explain|see|remember\b) )"""
)
ASKING_ASSENT = re.compile(r"(?i), (?:ok(?:ay)?|alright|got it|understood|please)\?$")

_WORK = either("""
    task, pr, commit, run, session, chat, conversation, change, fix, test, demo, experiment, case,
    step, file, function, ticket, bug, script, reply, answer, message, branch, spike, prototype,
    release, migration, one, part, refactor, patch, build, call, request, example, hotfix, round,
    pass
""")
QUESTION = anywhere(r"""
    (?<!\S)\S*\?[\s!)"']*+$, (?<!\S)\S*？,
    ^(?:what|why|how|which|who|whose|any ideas?|wdyt|thoughts)(?! (?:i|we) ),
    ^(?:when|where) (?:do|does|did|is|are|should|can|will|would),
    ^(?:do|does|did|is|are|was|were|should|shall|can|could|would|will|have|has)
    (?: not(?= (?:you|we|i) ))? (?:you|we|i|it|there|this|that|they|the|our|my),
    ^(?:tell me|explain|check|find out|figure out|see|let me know|remind me|ask \w+)
    (?: again)? (?:why|if|whether|what|how)
""")
TEMPORARY = anywhere(rf"""
    this (?:once|time|one), just once, for now, right now, (?:for|at) the moment, today, tonight,
    for the time being, tomorrow, this (?:morning|afternoon|evening|week), temporar(?:y|ily), yet,
    one[- ]off, (?:as|make) an exception, for a (?:sec|second|minute|moment|bit|while), just for,
    (?:for|in|on|during) (?:just )?(?:this|the rest of (?:this|the)|the current) (?:\w+ )?{_WORK},
    (?:use|using) (?:an?|the) \S+(?: \S+)? (?:here\W*$|to (?:look|inspect|step)),
    until (?:i|we|then), while (?:i|we) (?:am|are|debug|test|look), in the meantime, only here,
    to (?:see|check|debug|find out|confirm) (?:what|if|whether|why|where|it),
    one time, just here, just now, for the demo
""")
UNSURE = anywhere(r"""
    maybe, perhaps, might, possibly, probably, not sure, unsure, wonder(?:ing)?, what if, i guess,
    thinking (?:about|of), considering, suppose, imagine, hypothetically, could (?:use|go|try),
    (?:have|has|did) not (?:decided?|chosen|agreed?), undecided, whether, need to decide, kidding,
    used to, i wish, if we (?:decide|go|chose|choose|ever|had|were), let us (?:try|see|say), lol,
    leaning, tempted, curious, pretend
""")
REPORTED = anywhere(r"""
    “…”, (?<!\bi )(?<!\bwe )(?:says|said|claims|suggests|suggested|recommends|thinks|wrote|told me),
    according to, ^(?:he|she|they|someone|people|some people), apparently, i (?:read|heard)
""")
IDIOM = anywhere("""
    never ?mind, (?:do not|never) (?:worry|bother|care|know|think|understand|see|get|remember|mind),
    never (?:seen|heard|been|had|thought|knew|tried|used|said|asked|got|saw|noticed|works?|worked),
    always (?:forget|get|wanted|thought|been|wondered|seem|struggle|mix|happy|nice|good|fun),
    as always, better late, (?:i|do you|you) remember, you never know, never again\\W*$, never say,
    do not (?:stop|apologi[sz]e for that|be sorry|panic|sweat|have time), no (?:worries|problem),
    should be (?:able|fine|good|ok|okay|enough|done|working|fixed|easy|ready|there|green),
    (?:go with|use) (?:whatever|whichever), (?:picked|chose|chosen|went with) the wrong,
    should (?:work|pass) now, not always, decided to (?:take|call it|stop|wait|ask)
""")
# How things are going, rather than how they are to be done.
SYMPTOM = anywhere(r"""
    still, fail(?:s|ed|ing), broken, crash(?:es|ed|ing), hangs, throws, times out, wrong, missing,
    (?:does|did|is|are) not work(?:ing)?, errors out, (?:get|getting|see|seeing|got) (?:an?|the),
    not (?:what|loading|showing|running), but (?:it|now), instead it, happens, empty, worse, again
""")
COMPLAINT = anywhere("""
    but (?:it|now|they|sometimes), (?:we|i) (?:always|never) (?:end|run into|hit|have|reach|receive)
""")

# Words that need the conversation to mean anything.
POINTER = anywhere(rf"""
    (?:option|approach|plan|number|variant|solution) (?:[a-d1-9]|one|two|three)(?!\.\d),
    the (?:first|second|third|last|other|former|latter|same|old|new|previous|simpler?|above)
    (?: one| option| approach| way| idea| version| file|\W*$), (?:this|that) (?:one|way|approach),
    your (?:suggestion|idea|approach|plan|proposal|version|recommendation), what you,
    (?:do|doing|use|using|with|like|prefer|change|changing|touch|run|make|keep|put|hate|delete
    |remove|commit|push|call|need|want|on) (?:it(?! when)|that(?! you| we)|them|those|these
    |this(?! {REPO}|\.\w)),
    ^use \d+\W*$, the \w+ (?:above|below)\W*$,
    (?:to|with|for|the|an?|in|on|at|from|about|of|is|use|always|never) \[…\]\W*$
""")
LOCAL = anywhere(r"""
    lines? \d+, (?:this|these|those)\W*$, you just \w+, the other \w+,
    ^do not \w+ any(?:thing| files)
""")
ROLE_PLAY = opening("you are an?, act as, your (?:task|job|role) is")
# About one thing rather than a kind of thing: "don't touch the header".
PARTICULAR = opening(rf"(?:\S+ ){{1,2}}?(?:the|this|that|these|those|my|an?) (?!{REPO})")
TASK = opening("""
    (?:just|only) (?:explain|review|tell|show|read|look|list|answer), add, fix, implement, create,
    write (?:an?|the|some|tests for), refactor, update, remove, delete,
    rename, build, make (?!sure), move, change, investigate, look, find, debug, review, generate,
    convert, port, migrate, bump, clean, extract, split, set up, finish, try, help, can you,
    could you, i need, now, show, rewrite, replace, optimi[sz]e, wire
""")
