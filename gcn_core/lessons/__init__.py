"""What each page shows, as figures and sentences. The app lays these out, and the exporter writes them."""
