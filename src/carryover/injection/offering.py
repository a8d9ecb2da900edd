"""What to inject on an occasion. It changes nothing, so an offer that comes too late is free."""

from carryover.entries.context import Context
from carryover.injection.occasions import Occasion, Offer


def offer_for(context: Context, occasion: Occasion) -> Offer:
    if occasion.kind == "prompt":
        from carryover.injection.facts import offer
    elif occasion.kind == "failure":
        from carryover.injection.fixes import offer
    else:
        from carryover.injection.briefings import offer

    with context.read() as work:
        if work.place.mode == "off":
            return Offer()
        return offer(work, occasion)._replace(project=work.project_id)
