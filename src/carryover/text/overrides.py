"""Whether a fix only went round the check that stopped a command.

The user may have allowed that once. Told as a fix, it would be done in every later session.
"""

import re

_SWITCH = re.compile(
    r"""(?<![^\s"'])(?:
    # Rebuilding, and emptying a cache, override nothing.
    (?<!clean\ )--force(?!-re)[\w-]*
    |--(?:admin|insecure|trusted-host|break-system-packages|accept-data-loss|privileged)
    |--?auto-approve|-Dskip\w+|-lock=false
    |--(?:dangerous|unsafe|bypass|override)[\w-]*
    |--allow-(?:dirty|root|unauthenticated|insecure|unrelated)[\w-]*
    |--(?:no|skip|ignore|disable|insecure)-(?:\w+-)*
        (?:verif|validat|check|hook|test|gpg|sign|ssl|tls|cert|sandbox|strict|audit|preserve)[\w-]*
    |HUSKY=0|LEFTHOOK=0|NODE_TLS_REJECT_UNAUTHORIZED=0|\w*(?:SKIP|NO_VERIFY|INSECURE)\w*=\S+
    |(?i:core\.hooksPath|(?:http\.sslVerify|(?:--)?strict-ssl|--verify|--validate)[=\ ]false)
    |(?:-o)?StrictHostKeyChecking=no
    )(?![\w-])""",
    re.VERBOSE,
)
# A letter means something else to each program.
_LETTER = re.compile(
    r"\b(?:(?:git|gh|npm)\b[^;&|]* -[fD]|git commit\b[^;&|]* -n|curl\b[^;&|]* -[a-zA-Z]*k)\b"
)


def goes_round_a_check(fix: str) -> bool:
    """Of a fix as it is captured: the command that failed, its error, and what was run then."""
    failed = re.match(r"`(.+?)` failed with: .*\nFix: ", fix)
    if not failed:
        return False
    before = _switches(failed[1], is_retry=True)
    steps = re.findall(r"\bran( it as)? `([^`]+)`", fix[failed.end() :])
    return any(_switches(command, is_retry=bool(again)) - before for again, command in steps)


def _switches(command: str, *, is_retry: bool) -> set[str]:
    found = {*_SWITCH.findall(command), *(one[-1] for one in _LETTER.findall(command))}
    # Installing what was missing often takes sudo, and goes round nothing.
    return found | ({"sudo", "doas"}.intersection(command.split()) if is_retry else set())
