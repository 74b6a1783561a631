"""Views, decks and worksheets as files. Nothing here runs until it is asked for."""
