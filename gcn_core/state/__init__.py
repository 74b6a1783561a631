"""The user's state: scenes, decks and links, the library that stores them, and what each tab has open."""
