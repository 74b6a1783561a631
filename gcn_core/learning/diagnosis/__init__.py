"""Say why a model does not learn, from measurements alone. The same rules judge a user's model and ours.

``evidence`` has the measurements, ``rules`` draws the findings from them, and ``findings`` has their words.
``references`` trains the small models that a model is held against. The evidence is gathered by
``own_models`` for ours, and by ``user_models/probing.py`` for a user's.
"""
