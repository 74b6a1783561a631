"""What a user has made or chosen: scenes, decks and links, and the workbench."""
