"""A prompt as a question for the store."""

# The start and the end of a long prompt are where its request is. The middle is pasted.
_END_CHARS = 500
_LEFT_OUT = (
    ("<private>", "</private>"),
    ("<carryover-", "</carryover-"),
    ("<system-reminder>", "</system-reminder>"),
    ("<task-notification>", "</task-notification>"),
    ("<hook_context>", "</hook_context>"),
)


def question_in(prompt: str) -> str:
    for opening, closing in _LEFT_OUT:
        first, *rest = prompt.split(opening)
        after = (part[part.find(closing) :].partition(">")[2] for part in rest if closing in part)
        prompt = " ".join([first, *after])
    prompt = prompt.strip()
    if len(prompt) > 2 * _END_CHARS:
        return f"{prompt[:_END_CHARS]}\n{prompt[-_END_CHARS:]}"
    return prompt
