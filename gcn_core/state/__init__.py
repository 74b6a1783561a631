"""What a user has made or chosen: settings, scenes, decks and links, and the workbench."""
