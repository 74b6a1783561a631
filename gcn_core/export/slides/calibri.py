"""The width of text in Calibri, the font of PowerPoint's theme, which is narrower than the app's own."""

from gcn_core.text.metrics import text_width

#: The width of each character from the space to the tilde, in thousandths of an em. They are those of the
#: free font Carlito, which was made to have the same widths.
_REGULAR = """
    226 326 401 498 507 715 682 221 303 303 498 498 250 306 252 386 507 507 507 507 507 507 507 507 507
    507 268 268 498 498 498 463 894 579 544 533 615 488 459 631 623 252 319 520 420 855 646 662 517 673
    543 459 487 642 567 890 519 487 468 307 386 307 498 498 291 479 525 423 525 498 305 471 525 230 239
    455 230 799 525 527 525 525 349 391 335 525 452 715 433 453 395 314 460 314 498
"""
_BOLD = """
    226 326 438 498 507 729 705 233 312 312 498 498 258 306 267 430 507 507 507 507 507 507 507 507 507
    507 276 276 498 498 498 463 898 606 561 529 630 488 459 637 631 267 331 547 423 874 659 676 532 686
    563 473 495 653 591 906 551 520 478 325 430 325 498 498 300 494 537 418 537 503 316 474 537 246 255
    480 246 813 537 538 537 537 355 399 347 537 473 745 459 474 397 344 475 344 498
"""


def _widths_by_character(table: str) -> dict[str, float]:
    return {chr(code): int(width) / 1000 for code, width in enumerate(table.split(), ord(" "))}


_WIDTHS = {False: _widths_by_character(_REGULAR), True: _widths_by_character(_BOLD)}


def calibri_width(text: str, bold: bool = False) -> float:
    """Return the width of a line of text in ems. A character beyond ASCII is measured in the app's font.

    >>> calibri_width("Which node?", bold=True) < text_width("Which node?", bold=True)
    True
    """
    return sum(_WIDTHS[bold].get(character) or text_width(character, bold) for character in text)
