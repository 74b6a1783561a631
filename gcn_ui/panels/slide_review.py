"""Tells the lecturer, on each scene's card, what its slides leave out and what cannot be read on them."""

from typing import Any

from gcn_core.export.slides.review import Review
from gcn_core.export.slides.thumbnails import review_key
from gcn_core.learning.user_models.model_files import current_version
from gcn_core.text.translation import _, join_sentences, join_with_commas, ngettext
from gcn_ui.panels import job_progress
from gcn_ui.session import Session


def add_to_cards(session: Session, cards: list[dict[str, Any]]) -> None:
    """Have the scenes reviewed in the background, and add the reviews that are ready to their cards."""
    decks = session.tab_state.decks
    scenes = decks.deck.scenes
    keys = [review_key(scene) + current_version(scene.settings.model) for scene in scenes]
    selected_first = sorted(range(len(scenes)), key=lambda index: index != decks.selected)
    thumbnails = session.thumbnails
    thumbnails.request_reviews({keys[index]: scenes[index] for index in selected_first})

    def has_news() -> bool:
        """Return whether a review with something to say has come in, or the job has ended without one."""
        arrived = [thumbnails.reviews.get(key) for key in pending]
        return any(review and any(review) for review in arrived) or (None in arrived and not thumbnails.busy)

    was_busy = thumbnails.busy
    known = dict(thumbnails.reviews)
    pending = [key for key in keys if key not in known]
    reviews = [known.get(key, Review()) for key in keys]
    if pending and was_busy:
        job_progress.rerun_when(has_news, delay=0.3)

    warned = [index for index, review in enumerate(reviews) if review.warnings]
    for card in cards:
        review = reviews[card["index"]]
        others = [str(index + 1) for index in warned if index != card["index"]]
        notes = [join_sentences(*review.omissions), _describe_others(others)]
        card["warnings"] = [_("On the slide: {problem}", problem=text) for text in review.warnings]
        card["notes"] = [note for note in notes if note]


def _describe_others(numbers: list[str]) -> str:
    if not numbers:
        return ""
    return ngettext(
        "Scene {numbers} will be hard to read as a slide. Select it to see why.",
        "Scenes {numbers} will be hard to read as slides. Select one to see why.",
        len(numbers),
        numbers=join_with_commas(numbers),
    )
