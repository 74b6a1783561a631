"""Read graphs from files and from pasted text.

``dispatch`` is the way in. It recognises the format and calls its reader, which returns a ``ParsedGraph``.
``assemble`` then turns that into a ``Graph``, by the same rules for every format. Each guess on the way is
recorded in a ``ReadLog``, and can be overruled through ``Options``.

This package imports nothing, so that ``options`` can be used without loading pandas and the parsers.
"""
