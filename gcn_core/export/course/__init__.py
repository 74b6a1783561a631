"""A course as one web page that needs neither Python nor a network. ``assets/js/course.js`` runs it."""
