"""What a user has made or chosen: scenes, decks and links, the library that keeps them, and their desk."""
